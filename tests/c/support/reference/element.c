#include "support/reference/element.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference needs a long double that holds any int64");

static int exponent_bias(int fraction_bits) {
    return (1 << (14 - fraction_bits)) - 1;
}

static double decode_16_bit_float(uint64_t bits, int fraction_bits) {
    int bias = exponent_bias(fraction_bits);
    int exponent = (int)(bits & 0x7fff) >> fraction_bits;
    int fraction = (int)bits & ((1 << fraction_bits) - 1);
    double magnitude = 0;
    if (exponent == 2 * bias + 1)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexp(fraction, 1 - bias - fraction_bits);
    else
        magnitude = ldexp(fraction + (1 << fraction_bits), exponent - bias - fraction_bits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

/* It takes a float, since PyTorch rounds to float32 before it rounds to 16 bits. */
static uint64_t encode_16_bit_float(float value, int fraction_bits) {
    int bias = exponent_bias(fraction_bits);
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction_bits;
    if (!isfinite(value))
        return sign | (isnan(value) ? 0x7fff : infinity);
    int exponent = value == 0 || ilogbf(value) < 1 - bias ? 1 - bias : ilogbf(value);
    /* The leading one, and any carry from rounding, add into the exponent field. */
    uint64_t significand = (uint64_t)rint(ldexp(fabsf(value), fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) + significand;
    return sign | (magnitude < infinity ? magnitude : infinity);
}

static long double load_real(opsift_dtype dtype, const void *element) {
    size_t width = DTYPES[dtype].width;
    union {
        uint64_t bits;
        float float32;
        double float64;
    } raw = {load_bits(element, width)};
    switch (dtype) {
    case OPSIFT_BOOL: return raw.bits != 0;
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16: return decode_16_bit_float(raw.bits, DTYPES[dtype].fraction_bits);
    case OPSIFT_FLOAT32: return raw.float32;
    case OPSIFT_FLOAT64: return raw.float64;
    default: break;
    }
    size_t unused_bits = 64 - 8 * width;
    if (is_kind(dtype, KIND_SIGNED))
        return (int64_t)(raw.bits << unused_bits) >> unused_bits;
    return raw.bits;
}

static long double saturate(opsift_dtype dtype, long double value) {
    uint64_t all_ones = UINT64_MAX >> (64 - 8 * DTYPES[dtype].width);
    long double highest = is_kind(dtype, KIND_SIGNED) ? all_ones >> 1 : all_ones;
    long double lowest = is_kind(dtype, KIND_SIGNED) ? -highest - 1 : 0;
    if (isnan(value))
        return 0;
    return value < lowest ? lowest : value > highest ? highest : value;
}

static void store_real(opsift_dtype dtype, void *element, long double value) {
    switch (dtype) {
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16:
        store_bits(element, 2, encode_16_bit_float((float)value, DTYPES[dtype].fraction_bits));
        break;
    case OPSIFT_FLOAT32: memcpy(element, &(float){(float)value}, sizeof(float)); break;
    case OPSIFT_FLOAT64: memcpy(element, &(double){(double)value}, sizeof(double)); break;
    default:
        store_bits(element, DTYPES[dtype].width,
                   value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
    }
}

number load_number(opsift_dtype dtype, const void *element) {
    opsift_dtype component = DTYPES[dtype].component;
    if (component) {
        const uint8_t *imaginary = (const uint8_t *)element + DTYPES[component].width;
        return (number){load_real(component, element), load_real(component, imaginary), false};
    }
    return (number){load_real(dtype, element), 0, !is_kind(dtype, KIND_FLOAT)};
}

void store_number(opsift_dtype dtype, void *element, number value) {
    opsift_dtype component = DTYPES[dtype].component;
    if (component) {
        store_real(component, element, value.real);
        store_real(component, (uint8_t *)element + DTYPES[component].width, value.imaginary);
    } else if (dtype == OPSIFT_BOOL) {
        store_bits(element, 1, value.real != 0 || value.imaginary != 0);
    } else if (is_kind(dtype, KINDS_INTEGER) && !value.is_integer) {
        store_real(dtype, element, saturate(dtype, value.real));
    } else {
        store_real(dtype, element, value.real);
    }
}

bool is_nonzero(opsift_dtype dtype, const void *element) {
    number value = load_number(dtype, element);
    return value.real != 0 || value.imaginary != 0;
}

bool has_nan(opsift_dtype dtype, const void *element) {
    if (!is_kind(dtype, KIND_FLOAT | KIND_COMPLEX))
        return false;
    number value = load_number(dtype, element);
    return isnan(value.real) || isnan(value.imaginary);
}

static bool same_real(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

bool same_value(opsift_dtype dtype, const void *a, const void *b) {
    if (is_kind(dtype, KIND_FLOAT8))
        return load_bits(a, 1) == load_bits(b, 1);
    number first = load_number(dtype, a);
    number second = load_number(dtype, b);
    return same_real(first.real, second.real) && same_real(first.imaginary, second.imaginary);
}

bool ranks_below(long double a, long double b) {
    return a < b || (isnan(b) && !isnan(a));
}
