/* What is known about each dtype, and how dtypes promote. */
#ifndef OPSIFT_CORE_DTYPE_H
#define OPSIFT_CORE_DTYPE_H

#include "core/base.h"

/* In order of promotion. */
enum dtype_kind { KIND_BOOL, KIND_INTEGER, KIND_FLOAT, KIND_COMPLEX };

INLINE bool dtype_is_valid(opsift_dtype dtype) {
    return dtype > OPSIFT_NO_DTYPE && dtype < OPSIFT_DTYPE_COUNT;
}

INLINE bool dtype_is_float8(opsift_dtype dtype) {
    return dtype >= OPSIFT_FLOAT8_E4M3FN;
}

INLINE bool dtype_is_unsigned(opsift_dtype dtype) {
    return dtype <= OPSIFT_UINT64;
}

INLINE enum dtype_kind dtype_kind(opsift_dtype dtype) {
    if (dtype <= OPSIFT_INT64)
        return dtype == OPSIFT_BOOL ? KIND_BOOL : KIND_INTEGER;
    return dtype <= OPSIFT_FLOAT64 || dtype_is_float8(dtype) ? KIND_FLOAT : KIND_COMPLEX;
}

INLINE int dtype_width(opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_UINT16:
    case OPSIFT_INT16:
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16: return 2;
    case OPSIFT_UINT32:
    case OPSIFT_INT32:
    case OPSIFT_FLOAT32:
    case OPSIFT_COMPLEX32: return 4;
    case OPSIFT_UINT64:
    case OPSIFT_INT64:
    case OPSIFT_FLOAT64:
    case OPSIFT_COMPLEX64: return 8;
    case OPSIFT_COMPLEX128: return 16;
    default: return 1;
    }
}

/* The dtype of the two parts of a complex number; any other dtype is its own. */
INLINE opsift_dtype dtype_real(opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_COMPLEX32: return OPSIFT_FLOAT16;
    case OPSIFT_COMPLEX64: return OPSIFT_FLOAT32;
    case OPSIFT_COMPLEX128: return OPSIFT_FLOAT64;
    default: return dtype;
    }
}

/* The bits that make a value nonzero: all but its signs. For complex128, those of each part. */
INLINE uint64_t dtype_magnitude_bits(opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16: return 0x7fff;
    case OPSIFT_FLOAT32: return 0x7fffffff;
    case OPSIFT_COMPLEX32: return 0x7fff7fff;
    case OPSIFT_COMPLEX64: return 0x7fffffff7fffffff;
    case OPSIFT_FLOAT64:
    case OPSIFT_COMPLEX128: return 0x7fffffffffffffff;
    default: return UINT64_MAX;
    }
}

/* The bits of +inf; 0 for a dtype that has no order among NaNs and infinities. */
INLINE int64_t dtype_infinity_bits(opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_FLOAT16: return 0x7c00;
    case OPSIFT_BFLOAT16: return 0x7f80;
    case OPSIFT_FLOAT32: return 0x7f800000;
    case OPSIFT_FLOAT64: return 0x7ff0000000000000;
    default: return 0;
    }
}

/* The largest value of an integer dtype. */
INLINE uint64_t dtype_integer_max(opsift_dtype dtype) {
    return low_bits(8L * dtype_width(dtype) - !dtype_is_unsigned(dtype));
}

/* OPSIFT_NO_DTYPE where the two have no common dtype. */
opsift_dtype dtype_promote(opsift_dtype a, opsift_dtype b) PRIVATE(dtype_promote);

/* The running result of promoting operands; start it zeroed. */
struct promotion {
    opsift_dtype dimensioned, zero_dim, number;
    bool failed;
};

void promotion_add(struct promotion *promotion, const opsift_tensor *tensor) PRIVATE(promotion_add);
opsift_dtype promotion_result(const struct promotion *promotion) PRIVATE(promotion_result);

#endif
