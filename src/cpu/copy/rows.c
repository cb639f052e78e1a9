/* Copies planes row by row, with a loop for each width of element and each class of row length. */
#include "cpu/copy/rows.h"

INLINE void copy_elements(struct plane to, struct plane from, int64_t rows, int64_t cols,
                          int64_t width) {
    for (int64_t row = 0; row < rows; row++) {
        char *restrict const out = to.data + row * to.row_stride;
        const char *restrict const in = from.data + row * from.row_stride;
        /* For every second element and for a reversed row, the source stride is written as a
         * constant, so that the compiler can turn the loop into shuffles. */
        const bool shuffles = to.col_stride == width &&
                              cols * width >= (int64_t)COPY_SHUFFLED_ROW_LEAST_VECTORS * VEC_BYTES;
        if (shuffles && from.col_stride == 2 * width) {
            for (int64_t col = 0; col < cols; col++)
                copy_bytes(out + col * width, in + col * 2 * width, width);
        } else if (shuffles && from.col_stride == -width) {
            for (int64_t col = 0; col < cols; col++)
                copy_bytes(out + col * width, in - col * width, width);
        } else if (from.col_stride == 0) {
            char value[MAX_WIDTH];
            copy_bytes(value, in, width);
            copy_strided_row(out, to.col_stride, value, 0, cols, (int)width);
        } else {
            copy_strided_row(out, to.col_stride, in, from.col_stride, cols, (int)width);
        }
    }
}

void copy_strided(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                  int64_t width) {
    switch (width) {
    case 1: copy_elements(*to, *from, rows, cols, 1); break;
    case 2: copy_elements(*to, *from, rows, cols, 2); break;
    case 4: copy_elements(*to, *from, rows, cols, 4); break;
    case 8: copy_elements(*to, *from, rows, cols, 8); break;
    default: copy_elements(*to, *from, rows, cols, 16); break;
    }
}

/* For rows of once to twice `end_bytes`. Each is copied as its first and its last `end_bytes`, two
 * moves of a constant size that may overlap. */
INLINE void copy_short_rows(struct plane to, struct plane from, int64_t rows, int64_t bytes,
                            int64_t end_bytes) {
#pragma GCC unroll 2
    for (int64_t row = 0; row < rows; row++)
        copy_both_ends(to.data + row * to.row_stride, from.data + row * from.row_stride, bytes,
                       end_bytes);
}

/* The processor prefetches neither far across a gap nor ahead of a short run. */
INLINE void copy_long_rows(struct plane to, struct plane from, int64_t rows, int64_t bytes) {
    const bool prefetches = bytes <= COPY_PREFETCHED_ROW_MOST_BYTES &&
                            abs64(from.row_stride) > COPY_PREFETCHED_ROW_STRIDE_FACTOR * bytes;
    const int64_t ahead = prefetches ? ceil_div(COPY_PREFETCH_AHEAD_BYTES, bytes) : rows;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t at = 0; row + ahead < rows && at < bytes; at += CACHE_LINE)
            __builtin_prefetch(from.data + (row + ahead) * from.row_stride + at);
        copy_run(to.data + row * to.row_stride, from.data + row * from.row_stride, bytes);
    }
}

void copy_rows(const struct plane *to_plane, const struct plane *from_plane, int64_t rows,
               int64_t bytes) {
    const struct plane to = load_plane(to_plane), from = load_plane(from_plane);
    if (rows == 1) {
        copy_run(to.data, from.data, bytes);
    } else if (is_element_width(bytes)) {
        const struct plane out = plane_transposed(to), in = plane_transposed(from);
        copy_strided(&out, &in, 1, rows, bytes);
    } else {
        switch (bit_length((uint64_t)bytes - 1)) {
        case 2: copy_short_rows(to, from, rows, bytes, 2); break;
        case 3: copy_short_rows(to, from, rows, bytes, 4); break;
        case 4: copy_short_rows(to, from, rows, bytes, 8); break;
        case 5: copy_short_rows(to, from, rows, bytes, 16); break;
        case 6: copy_short_rows(to, from, rows, bytes, 32); break;
        case 7: copy_short_rows(to, from, rows, bytes, 64); break;
        default: copy_long_rows(to, from, rows, bytes); break;
        }
    }
}
