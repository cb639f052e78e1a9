/* Casts of single values, free of branches so that loops over them vectorise. */
#ifndef OPSIFT_CORE_CONVERT_H
#define OPSIFT_CORE_CONVERT_H

#include "core/dtype.h"

INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE uint32_t choose_bits(bool first, uint32_t a, uint32_t b) {
    return b ^ ((a ^ b) & (0U - first));
}

INLINE float float_from_half(uint32_t half) {
    const uint32_t magnitude = half & 0x7fff;
    const uint32_t normal = (magnitude << 13) + ((127U - 15) << 23);
    const uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24F);
    const uint32_t special = normal | 0x7f800000 | choose_bits(magnitude > 0x7c00, 0x400000, 0);
    const uint32_t finite = choose_bits(magnitude < 0x400, subnormal, normal);
    return float_from_bits((half & 0x8000) << 16 |
                           choose_bits(magnitude < 0x7c00, finite, special));
}

/* Drops `count` low bits, rounding to nearest even. */
INLINE uint32_t round_bits_off(uint32_t bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

INLINE uint32_t half_from_float(float value) {
    const uint32_t magnitude = float_bits(value) & 0x7fffffff;
    const uint32_t normal = round_bits_off(magnitude - ((127U - 15) << 23), 13);
    /* The last place of 0.5F is the unit of a subnormal half, so the addition does the rounding. */
    const uint32_t subnormal = float_bits(float_from_bits(magnitude) + 0.5F) - float_bits(0.5F);
    const uint32_t nan = 0x7e00 | (magnitude >> 13 & 0x3ff);
    const uint32_t finite = choose_bits(magnitude < float_bits(0x1p-14F), subnormal, normal);
    const uint32_t special = choose_bits(magnitude > 0x7f800000, nan, 0x7c00);
    return (float_bits(value) >> 16 & 0x8000) |
           choose_bits(magnitude < float_bits(0x1p16F), finite, special);
}

INLINE uint32_t bfloat_from_float(float value) {
    const uint32_t bits = float_bits(value);
    return choose_bits((bits & 0x7fffffff) > 0x7f800000, 0x7fc0, round_bits_off(bits, 16));
}

/* From bool or an integer dtype; uint64 wraps. */
INLINE int64_t load_as_integer(const void *from, opsift_dtype dtype) {
    if (dtype == OPSIFT_BOOL)
        return load_signed(from, 1) != 0;
    return dtype_is_unsigned(dtype) ? (int64_t)load_unsigned(from, dtype_width(dtype))
                                    : load_signed(from, dtype_width(dtype));
}

/* From bool or an integer dtype of 1 or 2 bytes. Most vector units turn only int32 into floats. */
INLINE int32_t load_as_int32(const void *from, opsift_dtype dtype) {
    return (int32_t)load_as_integer(from, dtype);
}

INLINE double load_float64(const void *from) {
    double value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* From any real dtype, rounding at most once. */
INLINE float load_as_float(const void *from, opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_FLOAT16: return float_from_half((uint32_t)load_unsigned(from, 2));
    case OPSIFT_BFLOAT16: return float_from_bits((uint32_t)load_unsigned(from, 2) << 16);
    case OPSIFT_FLOAT32: return float_from_bits((uint32_t)load_unsigned(from, 4));
    case OPSIFT_FLOAT64: return (float)load_float64(from);
    case OPSIFT_BOOL:
    case OPSIFT_UINT8:
    case OPSIFT_UINT16: return (float)load_as_int32(from, dtype);
    case OPSIFT_UINT64: return (float)load_unsigned(from, 8);
    default: return (float)load_as_integer(from, dtype);
    }
}

INLINE double load_as_double(const void *from, opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16:
    case OPSIFT_FLOAT32: return load_as_float(from, dtype);
    case OPSIFT_FLOAT64: return load_float64(from);
    case OPSIFT_BOOL:
    case OPSIFT_UINT8:
    case OPSIFT_UINT16: return load_as_int32(from, dtype);
    case OPSIFT_UINT64: return (double)load_unsigned(from, 8);
    default: return (double)load_as_integer(from, dtype);
    }
}

/* To float16, bfloat16 or float32. As in PyTorch, wider values reach these by way of a float. */
INLINE void store_float(void *to, float value, opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT32)
        memcpy(to, &value, sizeof value);
    else
        store_integer(
            to, dtype == OPSIFT_FLOAT16 ? half_from_float(value) : bfloat_from_float(value), 2);
}

/* Truncates to an integer dtype whose largest value is `max`. NaN gives 0. */
INLINE int64_t saturate(double value, uint64_t max, bool is_unsigned) {
    const int64_t min = is_unsigned ? 0 : -(int64_t)max - 1;
    if (value >= (double)max)
        return (int64_t)max;
    if (value >= 0x1p63)
        return (int64_t)(uint64_t)value;
    if (value > (double)min)
        return (int64_t)value;
    return value <= (double)min ? min : 0;
}

/* For any dtype but the 8-bit floats. */
INLINE bool is_nonzero(const void *from, opsift_dtype dtype) {
    /* The mask below would make a loop over integers work in 64-bit lanes. */
    if (dtype_kind(dtype) < KIND_FLOAT)
        return load_signed(from, dtype_width(dtype)) != 0;
    const uint64_t bits = dtype == OPSIFT_COMPLEX128
                              ? load_unsigned(from, 8) | load_unsigned((const char *)from + 8, 8)
                              : load_unsigned(from, dtype_width(dtype));
    return (bits & dtype_magnitude_bits(dtype)) != 0;
}

/* Between real dtypes, to any but bool. */
INLINE void convert_real(void *to, opsift_dtype to_dtype, const void *from,
                         opsift_dtype from_dtype) {
    if (to_dtype == OPSIFT_FLOAT64) {
        const double value = load_as_double(from, from_dtype);
        memcpy(to, &value, sizeof value);
    } else if (dtype_kind(to_dtype) == KIND_FLOAT) {
        store_float(to, load_as_float(from, from_dtype), to_dtype);
    } else {
        const int64_t value =
            dtype_kind(from_dtype) == KIND_FLOAT
                ? saturate(load_as_double(from, from_dtype), dtype_integer_max(to_dtype),
                           dtype_is_unsigned(to_dtype))
                : load_as_integer(from, from_dtype);
        store_integer(to, value, dtype_width(to_dtype));
    }
}

/* Between any two dtypes that are the same or are not 8-bit floats. */
INLINE void convert(void *to, opsift_dtype to_dtype, const void *from, opsift_dtype from_dtype) {
    const opsift_dtype to_part = dtype_real(to_dtype), from_part = dtype_real(from_dtype);
    if (to_dtype == OPSIFT_BOOL) {
        store_integer(to, is_nonzero(from, from_dtype), 1);
    } else if (to_dtype == from_dtype) {
        copy_bytes(to, from, dtype_width(to_dtype));
    } else {
        convert_real(to, to_part, from, from_part);
        char *const imaginary = (char *)to + dtype_width(to_part);
        if (to_part != to_dtype && from_part != from_dtype)
            convert_real(imaginary, to_part, (const char *)from + dtype_width(from_part),
                         from_part);
        else if (to_part != to_dtype)
            store_integer(imaginary, 0, dtype_width(to_part));
    }
}

#endif
