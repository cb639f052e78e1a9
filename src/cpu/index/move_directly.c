#include "cpu/copy/move.h"

/* One row of a move, with strides in bytes. Those that are constants specialise the loops. */
struct row {
    char *dense, *base;
    const char *indices;
    int64_t dense_step, base_step, index_step;
    struct axis axis;
};

INLINE struct row row_of(const struct direct_move *move, int64_t row, bool is_plain, int width) {
    return (struct row){plane_at(move->dense, row, 0).data,
                        plane_at(move->base, row, 0).data,
                        plane_at(move->index, row, 0).data,
                        move->dense.col_stride,
                        is_plain ? 0 : move->base.col_stride,
                        is_plain ? 8 : move->index.col_stride,
                        {move->axis.lowest, move->axis.size, is_plain ? width : move->axis.stride}};
}

/* Contiguous indices choose among contiguous elements. */
INLINE bool is_plain(const struct direct_move *move, int width) {
    return move->index.col_stride == 8 && move->base.col_stride == 0 && move->axis.stride == width;
}

/* Each index is read once, so that what is used is what was checked. */
INLINE char *element_at(const struct row *row, int64_t i, bool *is_in_range) {
    int64_t index = load_signed(row->indices + i * row->index_step, 8);
    if (UNLIKELY((uint64_t)index >= (uint64_t)row->axis.size)) {
        const bool wraps = index < 0 && index >= row->axis.lowest;
        index = wraps ? index + row->axis.size : 0;
        *is_in_range &= wraps;
    }
    return row->base + i * row->base_step + index * row->axis.stride;
}

/* A prefetch cannot fault, so its index needs no check. */
INLINE const void *element_ahead(const struct row *row, int64_t i) {
    i += ELEMENTS_AHEAD;
    const uint64_t index = load_unsigned(row->indices + i * row->index_step, 8);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, it might not be valid
    return (const void *)((uintptr_t)(row->base + i * row->base_step) +
                          index * (uint64_t)row->axis.stride);
}

INLINE bool gather_rows(struct direct_move move, bool is_plain, int width) {
    const int64_t prefetched = move.reach > CACHED_BYTES ? move.cols - ELEMENTS_AHEAD : 0;
    const int lanes = QUAD_BYTES / width;
    bool is_in_range = true;
    for (int64_t r = 0; r < move.rows; r++) {
        const struct row row = row_of(&move, r, is_plain, width);
        const int64_t step = is_plain ? width : row.dense_step;
        int64_t i = 0;
#pragma GCC unroll 2
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(&row, i));
            copy_bytes(row.dense + i * step, element_at(&row, i, &is_in_range), width);
        }
#pragma GCC unroll 2
        for (const int64_t last = step == width ? move.cols - lanes : -1; i <= last; i += lanes) {
            quad got = {0};
#pragma GCC unroll 16
            for (int lane = 0; lane < lanes; lane++)
                got = quad_with(got, lane, element_at(&row, i + lane, &is_in_range), width);
            quad_store(row.dense + i * step, got);
        }
        for (; i < move.cols; i++)
            copy_bytes(row.dense + i * step, element_at(&row, i, &is_in_range), width);
    }
    return is_in_range;
}

/* A row of a few elements has no room for the choices that a long one makes. */
INLINE bool move_short_rows(struct direct_move move, bool scatters, int width) {
    bool is_in_range = true;
    for (int64_t r = 0; r < move.rows; r++) {
        const struct row row = row_of(&move, r, false, width);
#pragma GCC unroll 8
        for (int64_t i = 0; i < SHORT_ROW - 1; i++) {
            char *const dense = row.dense + i * row.dense_step;
            char *const element = element_at(&row, i, &is_in_range);
            copy_bytes(scatters ? element : dense, scatters ? dense : element, width);
            if (i + 1 == move.cols)
                break;
        }
    }
    return is_in_range;
}

INLINE bool gather_of_width(const struct direct_move *move, int width) {
    if (move->cols < SHORT_ROW)
        return move_short_rows(*move, false, width);
    return is_plain(move, width) && move->dense.col_stride == width
               ? gather_rows(*move, true, width)
               : gather_rows(*move, false, width);
}

bool gather_directly(const struct direct_move *move) {
    switch (dtype_width(move->base.dtype)) {
    case 1: return gather_of_width(move, 1);
    case 2: return gather_of_width(move, 2);
    case 4: return gather_of_width(move, 4);
    default: return gather_of_width(move, 8);
    }
}

/* Relaxed atomics are plain stores that may legally meet. */
// NOLINTNEXTLINE(readability-non-const-parameter): the built-ins store through it
INLINE void store_shared(void *to, int64_t value, int width) {
    switch (width) {
    case 1: __atomic_store_n((int8_t *)to, (int8_t)value, __ATOMIC_RELAXED); break;
    case 2: __atomic_store_n((int16_t *)to, (int16_t)value, __ATOMIC_RELAXED); break;
    case 4: __atomic_store_n((int32_t *)to, (int32_t)value, __ATOMIC_RELAXED); break;
    default: __atomic_store_n((int64_t *)to, value, __ATOMIC_RELAXED); break;
    }
}

/* A fill keeps its value in a register. */
enum storing { COPYING, FILLING, FILLING_TOGETHER };

INLINE void store_element(const struct row *row, int64_t i, enum storing storing, int64_t value,
                          bool *is_in_range, int width) {
    if (storing == COPYING)
        value = load_signed(row->dense + i * row->dense_step, width);
    if (storing == FILLING_TOGETHER)
        store_shared(element_at(row, i, is_in_range), value, width);
    else
        store_integer(element_at(row, i, is_in_range), value, width);
}

INLINE bool scatter_rows(struct direct_move move, bool is_plain, enum storing storing, int width) {
    const int64_t prefetched = move.reach > 2 * NEAR_BYTES ? move.cols - ELEMENTS_AHEAD : 0;
    bool is_in_range = true;
    for (int64_t r = 0; r < move.rows; r++) {
        const struct row row = row_of(&move, r, is_plain, width);
        const int64_t value = load_signed(row.dense, width);
        int64_t i = 0;
#pragma GCC unroll 4
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(&row, i), 1);
            store_element(&row, i, storing, value, &is_in_range, width);
        }
        for (; is_plain && i + 4 <= move.cols; i += 4)
#pragma GCC unroll 4
            for (int next = 0; next < 4; next++)
                store_element(&row, i + next, storing, value, &is_in_range, width);
        for (; i < move.cols; i++)
            store_element(&row, i, storing, value, &is_in_range, width);
    }
    return is_in_range;
}

INLINE bool scatter_of_width(const struct direct_move *move, int width) {
    if (move->is_shared)
        return is_plain(move, width) ? scatter_rows(*move, true, FILLING_TOGETHER, width)
                                     : scatter_rows(*move, false, FILLING_TOGETHER, width);
    if (move->cols < SHORT_ROW)
        return move_short_rows(*move, true, width);
    if (!is_plain(move, width))
        return scatter_rows(*move, false, COPYING, width);
    return move->dense.col_stride == 0 ? scatter_rows(*move, true, FILLING, width)
                                       : scatter_rows(*move, true, COPYING, width);
}

bool scatter_directly(const struct direct_move *move) {
    switch (dtype_width(move->base.dtype)) {
    case 1: return scatter_of_width(move, 1);
    case 2: return scatter_of_width(move, 2);
    case 4: return scatter_of_width(move, 4);
    default: return scatter_of_width(move, 8);
    }
}
