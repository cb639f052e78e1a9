#include "core/exact.h"

#include "core/convert.h"

#include <math.h>

bool dtype_holds(opsift_dtype wide, opsift_dtype narrow) {
    if (wide == narrow || narrow == OPSIFT_BOOL)
        return true;
    return dtype_width(wide) > dtype_width(narrow) && dtype_kind(wide) >= dtype_kind(narrow) &&
           (dtype_is_unsigned(narrow) || !dtype_is_unsigned(wide));
}

/* An integer near some value, and how that value ranks against it. */
struct neighbour {
    int64_t integer; /* a uint64 wraps */
    int order;
};

static uint64_t largest_of(opsift_dtype dtype) {
    return dtype == OPSIFT_BOOL ? 1 : dtype_integer_max(dtype);
}

static struct neighbour neighbour_of_float(double value, opsift_dtype dtype) {
    const uint64_t max = largest_of(dtype);
    if (isnan(value) || value >= (double)max + 1)
        return (struct neighbour){(int64_t)max, 1};
    const int64_t integer = saturate(value, max, dtype_is_unsigned(dtype));
    const double whole = dtype_is_unsigned(dtype) ? (double)(uint64_t)integer : (double)integer;
    return (struct neighbour){integer, (value > whole) - (value < whole)};
}

static struct neighbour neighbour_of_integer(int64_t value, bool is_signed, opsift_dtype dtype) {
    const uint64_t max = largest_of(dtype);
    if (is_signed && value < 0) {
        const int64_t min = dtype_is_unsigned(dtype) ? 0 : -(int64_t)max - 1;
        return (struct neighbour){max64(value, min), -(value < min)};
    }
    return (uint64_t)value > max ? (struct neighbour){(int64_t)max, 1}
                                 : (struct neighbour){value, 0};
}

/* A double cannot hold every integer, so the two are compared as integers. */
static int rank_against_float(int64_t integer, opsift_dtype dtype, double real) {
    const struct neighbour near = neighbour_of_float(real, dtype);
    if (integer == near.integer)
        return -near.order;
    const bool is_above = dtype_is_unsigned(dtype) ? (uint64_t)integer > (uint64_t)near.integer
                                                   : integer > near.integer;
    return is_above ? 1 : -1;
}

int cast_to_neighbour(void *to, opsift_dtype to_dtype, const void *from, opsift_dtype from_dtype) {
    const bool is_float = dtype_kind(from_dtype) == KIND_FLOAT;
    const double real = is_float ? load_as_double(from, from_dtype) : 0;
    const int64_t integer = is_float ? 0 : load_as_integer(from, from_dtype);
    if (dtype_kind(to_dtype) == KIND_FLOAT) {
        convert_real(to, to_dtype, from, from_dtype);
        const double cast = load_as_double(to, to_dtype);
        return is_float ? (real > cast) - (real < cast)
                        : rank_against_float(integer, from_dtype, cast);
    }
    const struct neighbour near =
        is_float ? neighbour_of_float(real, to_dtype)
                 : neighbour_of_integer(integer, !dtype_is_unsigned(from_dtype), to_dtype);
    store_integer(to, near.integer, dtype_width(to_dtype));
    return near.order;
}
