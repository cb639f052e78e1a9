/* Gathers and scatters that read, check and use each index in one pass:
 *
 *     gather:   dense[i] = base[index[i]]
 *     scatter:  base[index[i]] = dense[i]
 *
 * Where the indices range over more than the cache holds, the element of a later index is
 * prefetched. */
#include "cpu/index/by_index.h"

#include "cpu/simd/quad.h"
#include "cpu/tuning/copy.h"

/* A row is prefetched up to its last few elements, or not at all. What remains is collected 16
 * bytes (a quad) at a time if the target is contiguous, which saves stores, and then singly. */
INLINE bool gather_rows(struct indexed_elements elements, bool is_plain, int width) {
    const int64_t prefetched = elements.span > GATHER_PREFETCH_SPAN_BYTES
                                   ? elements.cols - INDEX_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    const int lanes = QUAD_BYTES / width;
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, is_plain, width);
        const int64_t step = is_plain ? width : row.dense_step;
        int64_t i = 0;
#pragma GCC unroll 2
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(&row, i));
            copy_bytes(row.dense + i * step, element_at(&row, i, &is_in_range), width);
        }
#pragma GCC unroll 2
        for (const int64_t last = step == width ? elements.cols - lanes : -1; i <= last;
             i += lanes) {
            quad got = {0};
#pragma GCC unroll 16
            for (int lane = 0; lane < lanes; lane++)
                got = quad_with(got, lane, element_at(&row, i + lane, &is_in_range), width);
            quad_store(row.dense + i * step, got);
        }
        for (; i < elements.cols; i++)
            copy_bytes(row.dense + i * step, element_at(&row, i, &is_in_range), width);
    }
    return is_in_range;
}

/* For rows of a few elements, where starting the prefetching and vector loops would cost more
 * than they save. */
INLINE bool move_short_rows(struct indexed_elements elements, bool scatters, int width) {
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, false, width);
#pragma GCC unroll MOVE_SHORT_ROW_ELEMENTS
        for (int64_t i = 0; i < MOVE_SHORT_ROW_ELEMENTS - 1; i++) {
            char *const dense = row.dense + i * row.dense_step;
            char *const element = element_at(&row, i, &is_in_range);
            copy_bytes(scatters ? element : dense, scatters ? dense : element, width);
            if (i + 1 == elements.cols)
                break;
        }
    }
    return is_in_range;
}

INLINE bool gather_of_width(const struct indexed_elements *elements, int width) {
    if (elements->cols < MOVE_SHORT_ROW_ELEMENTS)
        return move_short_rows(*elements, false, width);
    return is_plain(elements, width) && elements->dense.col_stride == width
               ? gather_rows(*elements, true, width)
               : gather_rows(*elements, false, width);
}

bool gather_by_index(const struct indexed_elements *elements) {
    switch (dtype_width(elements->base.dtype)) {
    case 1: return gather_of_width(elements, 1);
    case 2: return gather_of_width(elements, 2);
    case 4: return gather_of_width(elements, 4);
    default: return gather_of_width(elements, 8);
    }
}

/* A relaxed atomic store compiles to a plain one, but two threads may make it to one element
 * without a data race. */
// NOLINTNEXTLINE(readability-non-const-parameter): the built-ins store through it
INLINE void store_shared(void *to, int64_t value, int width) {
    switch (width) {
    case 1: __atomic_store_n((int8_t *)to, (int8_t)value, __ATOMIC_RELAXED); break;
    case 2: __atomic_store_n((int16_t *)to, (int16_t)value, __ATOMIC_RELAXED); break;
    case 4: __atomic_store_n((int32_t *)to, (int32_t)value, __ATOMIC_RELAXED); break;
    default: __atomic_store_n((int64_t *)to, value, __ATOMIC_RELAXED); break;
    }
}

/* A fill stores one value, which it keeps in a register. FILLING_TOGETHER is a fill that other
 * threads take part in. */
enum store_kind { COPYING, FILLING, FILLING_TOGETHER };

INLINE void store_element(const struct indexed_row *row, int64_t i, enum store_kind kind,
                          int64_t value, bool *is_in_range, int width) {
    if (kind == COPYING)
        value = load_signed(row->dense + i * row->dense_step, width);
    if (kind == FILLING_TOGETHER)
        store_shared(element_at(row, i, is_in_range), value, width);
    else
        store_integer(element_at(row, i, is_in_range), value, width);
}

INLINE bool scatter_rows(struct indexed_elements elements, bool is_plain, enum store_kind kind,
                         int width) {
    const int64_t prefetched = elements.span > SCATTER_PREFETCH_SPAN_BYTES
                                   ? elements.cols - INDEX_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, is_plain, width);
        const int64_t value = load_signed(row.dense, width);
        int64_t i = 0;
#pragma GCC unroll 4
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(&row, i), 1);
            store_element(&row, i, kind, value, &is_in_range, width);
        }
        for (; is_plain && i + 4 <= elements.cols; i += 4)
#pragma GCC unroll 4
            for (int next = 0; next < 4; next++)
                store_element(&row, i + next, kind, value, &is_in_range, width);
        for (; i < elements.cols; i++)
            store_element(&row, i, kind, value, &is_in_range, width);
    }
    return is_in_range;
}

INLINE bool scatter_of_width(const struct indexed_elements *elements, int width) {
    if (elements->is_shared)
        return is_plain(elements, width) ? scatter_rows(*elements, true, FILLING_TOGETHER, width)
                                         : scatter_rows(*elements, false, FILLING_TOGETHER, width);
    if (elements->cols < MOVE_SHORT_ROW_ELEMENTS)
        return move_short_rows(*elements, true, width);
    if (!is_plain(elements, width))
        return scatter_rows(*elements, false, COPYING, width);
    return elements->dense.col_stride == 0 ? scatter_rows(*elements, true, FILLING, width)
                                           : scatter_rows(*elements, true, COPYING, width);
}

bool scatter_by_index(const struct indexed_elements *elements) {
    switch (dtype_width(elements->base.dtype)) {
    case 1: return scatter_of_width(elements, 1);
    case 2: return scatter_of_width(elements, 2);
    case 4: return scatter_of_width(elements, 4);
    default: return scatter_of_width(elements, 8);
    }
}
