#include "core/dtype.h"

size_t opsift_dtype_size(opsift_dtype dtype) {
    return dtype_is_valid(dtype) ? (size_t)dtype_width(dtype) : 0;
}

const char *opsift_dtype_name(opsift_dtype dtype) {
    static const char *const names[OPSIFT_DTYPE_COUNT] = {
        [OPSIFT_BOOL] = "bool",
        [OPSIFT_UINT8] = "uint8",
        [OPSIFT_UINT16] = "uint16",
        [OPSIFT_UINT32] = "uint32",
        [OPSIFT_UINT64] = "uint64",
        [OPSIFT_INT8] = "int8",
        [OPSIFT_INT16] = "int16",
        [OPSIFT_INT32] = "int32",
        [OPSIFT_INT64] = "int64",
        [OPSIFT_FLOAT16] = "float16",
        [OPSIFT_BFLOAT16] = "bfloat16",
        [OPSIFT_FLOAT32] = "float32",
        [OPSIFT_FLOAT64] = "float64",
        [OPSIFT_COMPLEX32] = "complex32",
        [OPSIFT_COMPLEX64] = "complex64",
        [OPSIFT_COMPLEX128] = "complex128",
        [OPSIFT_FLOAT8_E4M3FN] = "float8_e4m3fn",
        [OPSIFT_FLOAT8_E4M3FNUZ] = "float8_e4m3fnuz",
        [OPSIFT_FLOAT8_E5M2] = "float8_e5m2",
        [OPSIFT_FLOAT8_E5M2FNUZ] = "float8_e5m2fnuz",
        [OPSIFT_FLOAT8_E8M0FNU] = "float8_e8m0fnu",
    };
    return dtype_is_valid(dtype) ? names[dtype] : "no dtype";
}

static bool is_wide_unsigned(opsift_dtype dtype) {
    return dtype >= OPSIFT_UINT16 && dtype <= OPSIFT_UINT64;
}

/* PyTorch pairs bfloat16 with a complex dtype that opsift lacks. */
static opsift_dtype complex_of(opsift_dtype real) {
    switch (real) {
    case OPSIFT_FLOAT16: return OPSIFT_COMPLEX32;
    case OPSIFT_FLOAT32: return OPSIFT_COMPLEX64;
    case OPSIFT_FLOAT64: return OPSIFT_COMPLEX128;
    default: return OPSIFT_NO_DTYPE;
    }
}

/* The enumeration rises by kind and then by width, so the later dtype nearly always wins. */
static opsift_dtype promote_real(opsift_dtype a, opsift_dtype b) {
    const opsift_dtype low = a < b ? a : b, high = a < b ? b : a;
    if (low == OPSIFT_UINT8 && high == OPSIFT_INT8)
        return OPSIFT_INT16;
    if (low == OPSIFT_FLOAT16 && high == OPSIFT_BFLOAT16)
        return OPSIFT_FLOAT32;
    return high;
}

opsift_dtype dtype_promote(opsift_dtype a, opsift_dtype b) {
    if (a == b)
        return a;
    if (dtype_is_float8(a) || dtype_is_float8(b))
        return OPSIFT_NO_DTYPE;
    if ((is_wide_unsigned(a) && dtype_kind(b) != KIND_FLOAT) ||
        (is_wide_unsigned(b) && dtype_kind(a) != KIND_FLOAT))
        return OPSIFT_NO_DTYPE;
    const opsift_dtype real = promote_real(dtype_real(a), dtype_real(b));
    return dtype_kind(a) == KIND_COMPLEX || dtype_kind(b) == KIND_COMPLEX ? complex_of(real) : real;
}

/* A number has a kind but no width of its own. uint64 holds those that int64 cannot. */
static opsift_dtype dtype_of_number(opsift_dtype dtype) {
    switch (dtype_kind(dtype)) {
    case KIND_BOOL: return dtype;
    case KIND_FLOAT: return OPSIFT_FLOAT32;
    case KIND_COMPLEX: return OPSIFT_COMPLEX64;
    default: return dtype == OPSIFT_UINT64 ? dtype : OPSIFT_INT64;
    }
}

void promotion_add(struct promotion *promotion, const opsift_tensor *tensor) {
    opsift_dtype dtype = tensor->dtype;
    opsift_dtype *so_far = tensor->ndim > 0 ? &promotion->dimensioned : &promotion->zero_dim;
    if (tensor->is_number) {
        so_far = &promotion->number;
        dtype = dtype_of_number(dtype);
    }
    *so_far = *so_far ? dtype_promote(*so_far, dtype) : dtype;
    promotion->failed |= !*so_far;
}

/* Tensors with dimensions are stronger than 0-d ones, and those than numbers. The weaker operand
 * counts only if it is of a higher kind, as a float beside integers. */
static opsift_dtype promote_ranked(opsift_dtype strong, opsift_dtype weak) {
    if (!strong || !weak)
        return strong ? strong : weak;
    if (dtype_kind(weak) <= dtype_kind(strong))
        return strong;
    if (dtype_kind(weak) == KIND_COMPLEX)
        return dtype_kind(strong) == KIND_FLOAT ? complex_of(strong) : weak;
    return dtype_promote(strong, weak);
}

opsift_dtype promotion_result(const struct promotion *promotion) {
    const opsift_dtype weak = promote_ranked(promotion->zero_dim, promotion->number);
    if (promotion->failed || (promotion->zero_dim && !weak))
        return OPSIFT_NO_DTYPE;
    return promote_ranked(promotion->dimensioned, weak);
}
