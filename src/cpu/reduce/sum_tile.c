/* Each line is added strictly in order, since floats would otherwise round differently. Speed comes
 * from taking many lines at once. */
#include "cpu/reduce/sum_tile.h"

#include "core/convert.h"
#include "cpu/tuning/running_sum.h"

/* The carrier is a constant that chooses one member, and the compiler drops the others. */
struct sum {
    uint64_t integer;
    float single;
    double wide;
};

INLINE struct sum load_term(const char *from, opsift_dtype dtype, opsift_dtype carrier) {
    switch (carrier) {
    case OPSIFT_FLOAT32: return (struct sum){.single = load_as_float(from, dtype)};
    case OPSIFT_FLOAT64: return (struct sum){.wide = load_as_double(from, dtype)};
    default: return (struct sum){.integer = load_unsigned(from, dtype_width(dtype))};
    }
}

INLINE struct sum add(struct sum a, struct sum b) {
    return (struct sum){a.integer + b.integer, a.single + b.single, a.wide + b.wide};
}

INLINE void store_sum(char *to, opsift_dtype dtype, struct sum sum, opsift_dtype carrier) {
    if (dtype == OPSIFT_FLOAT64)
        memcpy(to, &(double){sum.wide}, sizeof(double));
    else if (dtype == OPSIFT_FLOAT32)
        store_float(to, carrier == OPSIFT_FLOAT64 ? (float)sum.wide : sum.single, dtype);
    else
        store_integer(to, (int64_t)sum.integer, dtype_width(dtype));
}

/* Adding and storing are two loops, so that both use vectors even if `out` is `in`. */
INLINE void step_across(char *restrict sums, const char *in, char *out, int64_t lines,
                        opsift_dtype dtype, opsift_dtype carrier) {
    const int64_t width = dtype_width(dtype), sum_width = dtype_width(carrier);
    for (int64_t line = 0; line < lines; line++) {
        char *const sum = sums + line * sum_width;
        store_sum(
            sum, carrier,
            add(load_term(sum, carrier, carrier), load_term(in + line * width, dtype, carrier)),
            carrier);
    }
    for (int64_t line = 0; line < lines; line++)
        store_sum(out + line * width, dtype, load_term(sums + line * sum_width, carrier, carrier),
                  carrier);
}

/* Takes a constant number of lines, from line `first` on. */
INLINE void sum_along(const struct sum_tile *tile, int64_t first, int count, opsift_dtype dtype,
                      opsift_dtype carrier) {
    const struct plane in = tile->in, out = tile->out;
    const int64_t sum_width = dtype_width(carrier);
    const char *from = in.data + first * in.row_stride;
    char *to = out.data + first * out.row_stride;
    char *const stored = tile->sums + first * sum_width;
    struct sum sums[CUMSUM_INTERLEAVED_LINES];
#pragma GCC unroll 4
    for (int line = 0; line < count; line++)
        sums[line] = load_term(stored + line * sum_width, carrier, carrier);
#pragma GCC unroll 2
    for (int64_t left = tile->steps; left > 0; left--) {
#pragma GCC unroll 4
        for (int line = 0; line < count; line++)
            sums[line] = add(sums[line], load_term(from + line * in.row_stride, dtype, carrier));
#pragma GCC unroll 4
        for (int line = 0; line < count; line++)
            store_sum(to + line * out.row_stride, dtype, sums[line], carrier);
        from += in.col_stride;
        to += out.col_stride;
    }
#pragma GCC unroll 4
    for (int line = 0; line < count; line++)
        store_sum(stored + line * sum_width, carrier, sums[line], carrier);
}

INLINE void sum_as(const struct sum_tile *tile, opsift_dtype dtype, opsift_dtype carrier) {
    const int64_t lines = tile->lines;
    if (tile->is_across) {
        for (int64_t step = 0; step < tile->steps; step++)
            step_across(tile->sums, tile->in.data + step * tile->in.col_stride,
                        tile->out.data + step * tile->out.col_stride, lines, dtype, carrier);
        return;
    }
    int64_t line = 0;
    for (; line + CUMSUM_INTERLEAVED_LINES <= lines; line += CUMSUM_INTERLEAVED_LINES)
        sum_along(tile, line, CUMSUM_INTERLEAVED_LINES, dtype, carrier);
    for (; line + 2 <= lines; line += 2)
        sum_along(tile, line, 2, dtype, carrier);
    if (line < lines)
        sum_along(tile, line, 1, dtype, carrier);
}

void sum_tile(const struct sum_tile *tile) {
    switch (tile->carrier) {
    case OPSIFT_INT32: sum_as(tile, OPSIFT_INT32, OPSIFT_INT32); break;
    case OPSIFT_INT64: sum_as(tile, OPSIFT_INT64, OPSIFT_INT64); break;
    case OPSIFT_FLOAT32: sum_as(tile, OPSIFT_FLOAT32, OPSIFT_FLOAT32); break;
    default:
        if (tile->in.dtype == OPSIFT_FLOAT32)
            sum_as(tile, OPSIFT_FLOAT32, OPSIFT_FLOAT64);
        else
            sum_as(tile, OPSIFT_FLOAT64, OPSIFT_FLOAT64);
    }
}
