/* The arithmetic of a scatter that accumulates: one value is combined with one cell. It is written
 * so that loops over it vectorise, and that random data costs no mispredicted branches. */
#ifndef OPSIFT_CPU_INDEX_COMBINE_VALUE_H
#define OPSIFT_CPU_INDEX_COMBINE_VALUE_H

#include "core/convert.h"
#include "device.h"

/* `op` and `dtype` are constants wherever these functions are inlined. */
struct arithmetic {
    enum combine_op op;
    opsift_dtype dtype; /* of the values */
    const char *scale;
    bool is_crowded; /* see `struct combining` */
};

INLINE int64_t value_width(struct arithmetic how) {
    return dtype_width(how.dtype);
}

INLINE int64_t cell_width(struct arithmetic how) {
    return dtype_width(cell_dtype(how.op, how.dtype));
}

INLINE void store_float64(char *to, double value) {
    memcpy(to, &value, sizeof value);
}

INLINE void combine_bool(char *cell, const char *value, struct arithmetic how) {
    const bool old = *cell != 0;
    const bool given = (*value != 0) & (how.op != COMBINE_ADD_SCALED || *how.scale != 0);
    *cell = (char)(how.op == COMBINE_MULTIPLY || how.op == COMBINE_MIN ? old & given : old | given);
}

/* Unsigned arithmetic wraps, and gives the same low bits for signed integers. */
INLINE void combine_integer(char *cell, const char *value, struct arithmetic how) {
    const int width = dtype_width(how.dtype);
    const uint64_t old = load_unsigned(cell, width), given = load_unsigned(value, width);
    const uint64_t result = how.op == COMBINE_ADD ? old + given
                            : how.op == COMBINE_MULTIPLY
                                ? old * given
                                : old + given * load_unsigned(how.scale, width);
    store_integer(cell, (int64_t)result, width);
}

INLINE void combine_float32(char *cell, const char *value, struct arithmetic how) {
    const float old = load_as_float(cell, OPSIFT_FLOAT32), given = load_as_float(value, how.dtype);
    store_float(cell,
                how.op == COMBINE_ADD ? old + given
                : how.op == COMBINE_MULTIPLY
                    ? old * given
                    : __builtin_fmaf(given, load_as_float(how.scale, OPSIFT_FLOAT32), old),
                OPSIFT_FLOAT32);
}

INLINE void combine_float64(char *cell, const char *value, struct arithmetic how) {
    const double old = load_float64(cell), given = load_float64(value);
    store_float64(cell, how.op == COMBINE_ADD ? old + given
                        : how.op == COMBINE_MULTIPLY
                            ? old * given
                            : __builtin_fma(given, load_float64(how.scale), old));
}

INLINE void add_complex(char *cell, const char *value, struct arithmetic how) {
    const struct arithmetic parts = {.op = COMBINE_ADD, .dtype = dtype_real(how.dtype)};
    for (int part = 0; part < 2; part++) {
        if (parts.dtype == OPSIFT_FLOAT64)
            combine_float64(cell + part * cell_width(parts), value + part * value_width(parts),
                            parts);
        else
            combine_float32(cell + part * cell_width(parts), value + part * value_width(parts),
                            parts);
    }
}

/* Multiplies the value by the cell, or by the scale and then adds the cell. Every part is held in a
 * double, and rounded to the cell's dtype when it is stored. It is rare and long, so the loops call
 * it. */
OWN_FRAME void multiply_complex(char *cell, const char *value, struct arithmetic how) {
    const opsift_dtype part = dtype_real(cell_dtype(how.op, how.dtype));
    const int64_t half = dtype_width(part);
    const char *const factor = how.op == COMBINE_MULTIPLY ? cell : how.scale;
    const double a = load_as_double(factor, part), b = load_as_double(factor + half, part);
    const double c = load_as_double(value, dtype_real(how.dtype));
    const double d = load_as_double(value + value_width(how) / 2, dtype_real(how.dtype));
    /* GCC 12 would fuse these with the sums in vectors, even where it is told not to fuse. */
    const volatile double products[] = {a * c, b * d, a * d, b * c};
    double real = products[0] - products[1], imaginary = products[2] + products[3];
    if (how.op != COMBINE_MULTIPLY) {
        real += load_as_double(cell, part);
        imaginary += load_as_double(cell + half, part);
    }
    convert_real(cell, part, &real, OPSIFT_FLOAT64);
    convert_real(cell + half, part, &imaginary, OPSIFT_FLOAT64);
}

/* Whether the value takes the cell's place. A NaN there stays unless another one comes, since no
 * comparison with it holds. */
INLINE bool is_new_extreme(const char *cell, const char *value, struct arithmetic how) {
    const bool is_wide = how.dtype == OPSIFT_FLOAT64;
    const char *const low = how.op == COMBINE_MAX ? cell : value;
    const char *const high = how.op == COMBINE_MAX ? value : cell;
    const bool is_beyond = is_wide ? load_float64(low) < load_float64(high)
                                   : load_as_float(low, how.dtype) < load_as_float(high, how.dtype);
    const bool is_nan = is_wide ? __builtin_isnan(load_float64(value))
                                : __builtin_isnan(load_as_float(value, how.dtype));
    return is_beyond | is_nan;
}

INLINE void keep_extreme_float(char *cell, const char *value, struct arithmetic how) {
    const int width = dtype_width(how.dtype);
    const bool replaces = is_new_extreme(cell, value, how);
    const int64_t old_bits = load_signed(cell, width), bits = load_signed(value, width);
    store_integer(cell,
                  width == 8 ? old_bits ^ ((old_bits ^ bits) & -(int64_t)replaces)
                             : choose_bits(replaces, (uint32_t)bits, (uint32_t)old_bits),
                  width);
}

/* The same for one float32 or float64, in the first lane of a vector. Scalar code would either
 * branch, or move the outcome of each comparison to the integer registers. */
INLINE void keep_extreme_in_lane(char *cell, const char *value, struct arithmetic how) {
    typedef float floats __attribute__((vector_size(16)));
    typedef double doubles __attribute__((vector_size(16)));
    typedef int32_t bits __attribute__((vector_size(16)));
    const bool is_single = how.dtype == OPSIFT_FLOAT32;
    const bits old = is_single ? (bits)(floats){load_as_float(cell, OPSIFT_FLOAT32)}
                               : (bits)(doubles){load_float64(cell)};
    const bits given = is_single ? (bits)(floats){load_as_float(value, OPSIFT_FLOAT32)}
                                 : (bits)(doubles){load_float64(value)};
    const bits low = how.op == COMBINE_MAX ? old : given,
               high = how.op == COMBINE_MAX ? given : old;
    // NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself
    const bits replaces =
        is_single ? (bits)(((floats)low < (floats)high) | ((floats)given != (floats)given))
                  : (bits)(((doubles)low < (doubles)high) | ((doubles)given != (doubles)given));
    // NOLINTEND(misc-redundant-expression)
    const bits result = (given & replaces) | (old & ~replaces);
    copy_bytes(cell, &result, dtype_width(how.dtype));
}

/* Flipping the top bit of a uint64 makes it order as an int64. */
INLINE void keep_extreme_integer(char *cell, const char *value, struct arithmetic how) {
    const int64_t flip = how.dtype == OPSIFT_UINT64 ? INT64_MIN : 0;
    const int64_t old = load_as_integer(cell, how.dtype) ^ flip;
    const int64_t given = load_as_integer(value, how.dtype) ^ flip;
    store_integer(cell, (how.op == COMBINE_MAX ? max64(old, given) : min64(old, given)) ^ flip,
                  dtype_width(how.dtype));
}

INLINE void keep_extreme(char *cell, const char *value, struct arithmetic how) {
    if (dtype_kind(how.dtype) == KIND_FLOAT)
        keep_extreme_float(cell, value, how);
    else
        keep_extreme_integer(cell, value, how);
}

INLINE void combine_value(char *cell, const char *value, struct arithmetic how) {
    if (how.dtype == OPSIFT_BOOL)
        combine_bool(cell, value, how);
    else if (how.op == COMBINE_MAX || how.op == COMBINE_MIN)
        keep_extreme(cell, value, how);
    else if (dtype_kind(how.dtype) == KIND_INTEGER)
        combine_integer(cell, value, how);
    else if (dtype_kind(how.dtype) == KIND_COMPLEX && how.op == COMBINE_ADD)
        add_complex(cell, value, how);
    else if (dtype_kind(how.dtype) == KIND_COMPLEX)
        multiply_complex(cell, value, how);
    else if (how.dtype == OPSIFT_FLOAT64)
        combine_float64(cell, value, how);
    else
        combine_float32(cell, value, how);
}

/* The same, outside of loops that the compiler vectorises. The extreme of a crowded cell seldom
 * changes. A branch is then well predicted, and spares each value the wait for the last one's
 * store. */
INLINE void combine_lone_value(char *cell, const char *value, struct arithmetic how) {
    const bool keeps_extreme_float =
        (how.op == COMBINE_MAX || how.op == COMBINE_MIN) && dtype_kind(how.dtype) == KIND_FLOAT;
    if (keeps_extreme_float && how.is_crowded) {
        if (UNLIKELY(is_new_extreme(cell, value, how)))
            copy_bytes(cell, value, value_width(how));
    } else if (keeps_extreme_float && value_width(how) > 2) {
        keep_extreme_in_lane(cell, value, how);
    } else {
        combine_value(cell, value, how);
    }
}

#endif
