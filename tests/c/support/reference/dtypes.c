#include "support/reference/dtypes.h"

const dtype_facts DTYPES[OPSIFT_DTYPE_COUNT] = {
    [OPSIFT_BOOL] = {.name = "bool", .width = 1, .kind = KIND_BOOL},
    [OPSIFT_UINT8] = {.name = "uint8", .width = 1, .kind = KIND_UNSIGNED},
    [OPSIFT_UINT16] = {.name = "uint16", .width = 2, .kind = KIND_UNSIGNED},
    [OPSIFT_UINT32] = {.name = "uint32", .width = 4, .kind = KIND_UNSIGNED},
    [OPSIFT_UINT64] = {.name = "uint64", .width = 8, .kind = KIND_UNSIGNED},
    [OPSIFT_INT8] = {.name = "int8", .width = 1, .kind = KIND_SIGNED},
    [OPSIFT_INT16] = {.name = "int16", .width = 2, .kind = KIND_SIGNED},
    [OPSIFT_INT32] = {.name = "int32", .width = 4, .kind = KIND_SIGNED},
    [OPSIFT_INT64] = {.name = "int64", .width = 8, .kind = KIND_SIGNED},
    [OPSIFT_FLOAT16] = {.name = "float16", .width = 2, .kind = KIND_FLOAT, .fraction_bits = 10},
    [OPSIFT_BFLOAT16] = {.name = "bfloat16", .width = 2, .kind = KIND_FLOAT, .fraction_bits = 7},
    [OPSIFT_FLOAT32] = {.name = "float32", .width = 4, .kind = KIND_FLOAT, .fraction_bits = 23},
    [OPSIFT_FLOAT64] = {.name = "float64", .width = 8, .kind = KIND_FLOAT, .fraction_bits = 52},
    [OPSIFT_COMPLEX32] = {"complex32", 4, KIND_COMPLEX, .component = OPSIFT_FLOAT16},
    [OPSIFT_COMPLEX64] = {"complex64", 8, KIND_COMPLEX, .component = OPSIFT_FLOAT32},
    [OPSIFT_COMPLEX128] = {"complex128", 16, KIND_COMPLEX, .component = OPSIFT_FLOAT64},
    [OPSIFT_FLOAT8_E4M3FN] = {.name = "float8_e4m3fn", .width = 1, .kind = KIND_FLOAT8},
    [OPSIFT_FLOAT8_E4M3FNUZ] = {.name = "float8_e4m3fnuz", .width = 1, .kind = KIND_FLOAT8},
    [OPSIFT_FLOAT8_E5M2] = {.name = "float8_e5m2", .width = 1, .kind = KIND_FLOAT8},
    [OPSIFT_FLOAT8_E5M2FNUZ] = {.name = "float8_e5m2fnuz", .width = 1, .kind = KIND_FLOAT8},
    [OPSIFT_FLOAT8_E8M0FNU] = {.name = "float8_e8m0fnu", .width = 1, .kind = KIND_FLOAT8},
};

int dtype_category(opsift_dtype dtype) {
    if (is_kind(dtype, KIND_COMPLEX))
        return 3;
    return is_kind(dtype, KIND_FLOAT | KIND_FLOAT8) ? 2 : is_kind(dtype, KINDS_INTEGER);
}

opsift_dtype choose_dtype(choices *source, int kinds) {
    opsift_dtype candidates[2 * OPSIFT_DTYPE_COUNT] = {OPSIFT_NO_DTYPE};
    int count = 0;
    for (opsift_dtype dtype = OPSIFT_BOOL; dtype < OPSIFT_DTYPE_COUNT; dtype++) {
        if (is_kind(dtype, kinds))
            candidates[count++] = dtype;
        if (is_kind(dtype, kinds & KIND_FLOAT)) /* listed twice: floats have the most edge cases */
            candidates[count++] = dtype;
    }
    return candidates[choose_below(source, count)];
}

static opsift_dtype complex_of(opsift_dtype component) {
    if (component == OPSIFT_FLOAT16)
        return OPSIFT_COMPLEX32;
    return component == OPSIFT_FLOAT64 ? OPSIFT_COMPLEX128 : OPSIFT_COMPLEX64;
}

static opsift_dtype real_of(opsift_dtype dtype) {
    return is_kind(dtype, KIND_COMPLEX) ? DTYPES[dtype].component : dtype;
}

static opsift_dtype promote_reals(opsift_dtype a, opsift_dtype b) {
    if (dtype_category(a) != dtype_category(b))
        return dtype_category(a) > dtype_category(b) ? a : b;
    if (a != b && DTYPES[a].width == DTYPES[b].width)
        return is_kind(a, KIND_FLOAT) ? OPSIFT_FLOAT32 : OPSIFT_INT16;
    return DTYPES[a].width > DTYPES[b].width ? a : b;
}

static bool is_wide_unsigned(opsift_dtype dtype) {
    return is_kind(dtype, KIND_UNSIGNED) && dtype != OPSIFT_UINT8;
}

opsift_dtype promote(opsift_dtype a, opsift_dtype b) {
    if (a == b)
        return a;
    int kinds = DTYPES[a].kind | DTYPES[b].kind;
    bool has_wide_unsigned = is_wide_unsigned(a) || is_wide_unsigned(b);
    if ((kinds & KIND_FLOAT8) || (has_wide_unsigned && !(kinds & KIND_FLOAT)))
        return OPSIFT_NO_DTYPE;
    opsift_dtype real = promote_reals(real_of(a), real_of(b));
    return kinds & KIND_COMPLEX ? complex_of(real) : real;
}

opsift_dtype promote_with_0d(opsift_dtype dimensioned, opsift_dtype zero_d) {
    if (dtype_category(zero_d) <= dtype_category(dimensioned))
        return dimensioned;
    if (!is_kind(zero_d, KIND_COMPLEX))
        return promote(dimensioned, zero_d);
    if (dimensioned == OPSIFT_BFLOAT16 || is_kind(dimensioned, KIND_FLOAT8))
        return OPSIFT_NO_DTYPE; /* opsift has no complex dtype of these */
    return is_kind(dimensioned, KIND_FLOAT) ? complex_of(dimensioned) : zero_d;
}
