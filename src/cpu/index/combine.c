/* The loops of a scatter that accumulates. For a sum they are
 *
 *     base[offsets[i]] += dense[i]      where an item is an element or a row
 *     base[index[i]] += dense[i]        for elements with an int64 index each
 *
 * Only the cells of one row are combined side by side, so no cell's values change their order. The
 * switches at the end make the operation and the dtype constants in each loop. */
#include "cpu/index/combine.h"

#include "cpu/index/combine_value.h"

/* For items of up to `most_cols` elements, which is a constant. */
INLINE void combine_short_rows(const struct listed_items *items, int64_t most_cols,
                               struct arithmetic how) {
    const int64_t prefetched = items->span > COMBINE_PREFETCH_SPAN_BYTES
                                   ? items->count - SCATTER_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    for (int64_t i = 0; i < items->count; i++) {
        if (i < prefetched)
            __builtin_prefetch(base_item(items, i + SCATTER_PREFETCH_AHEAD_ELEMENTS), 1);
        char *const cells = base_item(items, i);
        const char *const values = dense_item(items, i);
#pragma GCC unroll COMBINE_SHORT_ROW_MOST_ELEMENTS
        for (int64_t col = 0; col < most_cols; col++) {
            combine_lone_value(cells + col * items->base.col_stride,
                               values + col * items->dense.col_stride, how);
            if (col + 1 == items->cols)
                break;
        }
    }
}

/* For elements that need no prefetch, and are rows of `dense` in their order. */
INLINE void combine_near_elements(const struct listed_items *items, struct arithmetic how) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < items->count; i++)
        combine_lone_value(base_item(items, i), items->dense.data + i * items->dense.row_stride,
                           how);
}

/* Unrolled, the scalar ends of these loops would be most of the file's code. */
INLINE void combine_run(char *restrict cells, const char *restrict values, int64_t value_step,
                        int64_t cols, struct arithmetic how) {
#pragma GCC unroll 1
    for (int64_t col = 0; col < cols; col++)
        combine_value(cells + col * cell_width(how), values + col * value_step, how);
}

INLINE void combine_runs(const struct listed_items *items, int64_t value_step,
                         struct arithmetic how) {
    const int64_t bytes = items->cols * cell_width(how), ahead = runs_ahead(bytes);
    const int64_t prefetched = items->span > COMBINE_PREFETCH_SPAN_BYTES ? items->count - ahead : 0;
    for (int64_t i = 0; i < items->count; i++) {
        if (i < prefetched)
            prefetch_run(base_item(items, i + ahead), bytes);
        if (items->picked_rows && value_step > 0 && i + ahead < items->count)
            prefetch_run(dense_item(items, i + ahead), items->cols * value_step);
        combine_run(base_item(items, i), dense_item(items, i), value_step, items->cols, how);
    }
}

INLINE void combine_strided_rows(const struct listed_items *items, struct arithmetic how) {
    for (int64_t i = 0; i < items->count; i++) {
        char *const cells = base_item(items, i);
        const char *const values = dense_item(items, i);
        for (int64_t col = 0; col < items->cols; col++)
            combine_lone_value(cells + col * items->base.col_stride,
                               values + col * items->dense.col_stride, how);
    }
}

/* Rows of one repeated value are what the gradient of a sum consists of. */
INLINE void combine_items(struct listed_items items, struct arithmetic how) {
    const bool is_run = items.base.col_stride == cell_width(how);
    if (items.cols == 1 && !items.picked_rows && items.span <= COMBINE_PREFETCH_SPAN_BYTES)
        combine_near_elements(&items, how);
    else if (items.cols == 1)
        combine_short_rows(&items, 1, how);
    else if (items.cols <= COMBINE_SHORT_ROW_MOST_ELEMENTS)
        combine_short_rows(&items, COMBINE_SHORT_ROW_MOST_ELEMENTS, how);
    else if (is_run && items.dense.col_stride == value_width(how))
        combine_runs(&items, value_width(how), how);
    else if (how.op == COMBINE_ADD && is_run && items.dense.col_stride == 0)
        combine_runs(&items, 0, how);
    else
        combine_strided_rows(&items, how);
}

INLINE bool combine_indexed_rows(struct indexed_elements elements, bool is_plain,
                                 struct arithmetic how) {
    const int64_t prefetched = elements.span > COMBINE_PREFETCH_SPAN_BYTES
                                   ? elements.cols - INDEX_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, is_plain, (int)cell_width(how));
        int64_t i = 0;
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(&row, i), 1);
            combine_lone_value(element_at(&row, i, &is_in_range), row.dense + i * row.dense_step,
                               how);
        }
        for (; is_plain && i + 4 <= elements.cols; i += 4)
#pragma GCC unroll 4
            for (int next = 0; next < 4; next++)
                combine_lone_value(element_at(&row, i + next, &is_in_range),
                                   row.dense + (i + next) * row.dense_step, how);
        for (; i < elements.cols; i++)
            combine_lone_value(element_at(&row, i, &is_in_range), row.dense + i * row.dense_step,
                               how);
    }
    return is_in_range;
}

/* For rows of a few elements, where starting the loops above would cost more than they save. */
INLINE bool combine_short_indexed_rows(struct indexed_elements elements, struct arithmetic how) {
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, false, (int)cell_width(how));
#pragma GCC unroll COMBINE_SHORT_ROW_MOST_ELEMENTS
        for (int64_t i = 0; i < COMBINE_SHORT_ROW_MOST_ELEMENTS; i++) {
            combine_lone_value(element_at(&row, i, &is_in_range), row.dense + i * row.dense_step,
                               how);
            if (i + 1 == elements.cols)
                break;
        }
    }
    return is_in_range;
}

/* Values to combine, in either form. The other pointer is NULL. */
struct combined_values {
    const struct listed_items *items;
    const struct indexed_elements *elements;
    struct combining combining;
};

/* Each of the functions below returns false if an index was out of range. They copy the
 * combination, since the compiler knows that no store changes a copy. */
INLINE bool run_best_loop(const struct combined_values *values, enum combine_op op,
                          opsift_dtype dtype) {
    const struct combination combination = *values->combining.combination;
    const struct arithmetic how = {op, dtype, combination.scale, values->combining.is_crowded};
    if (values->items) {
        combine_items(*values->items, how);
        return true;
    }
    if (op == COMBINE_ADD && values->elements->cols <= COMBINE_SHORT_ROW_MOST_ELEMENTS)
        return combine_short_indexed_rows(*values->elements, how);
    if (is_plain(values->elements, (int)cell_width(how)))
        return combine_indexed_rows(*values->elements, true, how);
    return combine_indexed_rows(*values->elements, false, how);
}

/* The loops above for every operation and dtype would take minutes to compile. So those that
 * programs seldom use get just three plain ones. */
INLINE bool run_plain_loop(const struct combined_values *values, enum combine_op op,
                           opsift_dtype dtype) {
    const struct combination combination = *values->combining.combination;
    const struct arithmetic how = {op, dtype, combination.scale, values->combining.is_crowded};
    if (values->items) {
        const struct listed_items items = *values->items;
        if (items.cols > 1 && items.base.col_stride == cell_width(how) &&
            items.dense.col_stride == value_width(how))
            combine_runs(&items, value_width(how), how);
        else
            combine_strided_rows(&items, how);
        return true;
    }
    const struct indexed_elements elements = *values->elements;
    bool is_in_range = true;
    for (int64_t r = 0; r < elements.rows; r++) {
        const struct indexed_row row = row_of(&elements, r, false, (int)cell_width(how));
        for (int64_t i = 0; i < elements.cols; i++)
            combine_lone_value(element_at(&row, i, &is_in_range), row.dense + i * row.dense_step,
                               how);
    }
    return is_in_range;
}

INLINE bool is_often_combined(opsift_dtype dtype) {
    return dtype == OPSIFT_FLOAT32 || dtype == OPSIFT_FLOAT64 || dtype == OPSIFT_INT32 ||
           dtype == OPSIFT_INT64;
}

INLINE bool run_for_common_dtype(const struct combined_values *values, enum combine_op op,
                                 opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_INT32: return run_best_loop(values, op, OPSIFT_INT32);
    case OPSIFT_INT64: return run_best_loop(values, op, OPSIFT_INT64);
    case OPSIFT_FLOAT32: return run_best_loop(values, op, OPSIFT_FLOAT32);
    default: return run_best_loop(values, op, OPSIFT_FLOAT64);
    }
}

OWN_FRAME bool add_common(const struct combined_values *values, opsift_dtype dtype) {
    return run_for_common_dtype(values, COMBINE_ADD, dtype);
}

OWN_FRAME bool keep_common_maxima(const struct combined_values *values, opsift_dtype dtype) {
    return run_for_common_dtype(values, COMBINE_MAX, dtype);
}

OWN_FRAME bool keep_common_minima(const struct combined_values *values, opsift_dtype dtype) {
    return run_for_common_dtype(values, COMBINE_MIN, dtype);
}

INLINE bool run_extremes(const struct combined_values *values, opsift_dtype dtype) {
    return values->combining.combination->op == COMBINE_MAX
               ? run_plain_loop(values, COMBINE_MAX, dtype)
               : run_plain_loop(values, COMBINE_MIN, dtype);
}

OWN_FRAME bool keep_rare_extremes(const struct combined_values *values, opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_BOOL: return run_extremes(values, OPSIFT_BOOL);
    case OPSIFT_UINT8: return run_extremes(values, OPSIFT_UINT8);
    case OPSIFT_UINT16: return run_extremes(values, OPSIFT_UINT16);
    case OPSIFT_UINT32: return run_extremes(values, OPSIFT_UINT32);
    case OPSIFT_UINT64: return run_extremes(values, OPSIFT_UINT64);
    case OPSIFT_INT8: return run_extremes(values, OPSIFT_INT8);
    case OPSIFT_INT16: return run_extremes(values, OPSIFT_INT16);
    case OPSIFT_FLOAT16: return run_extremes(values, OPSIFT_FLOAT16);
    default: return run_extremes(values, OPSIFT_BFLOAT16);
    }
}

/* Integers wrap, so the signed and the unsigned ones share their loops. */
INLINE bool run_arithmetic(const struct combined_values *values, enum combine_op op,
                           opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_BOOL: return run_plain_loop(values, op, OPSIFT_BOOL);
    case OPSIFT_UINT8:
    case OPSIFT_INT8: return run_plain_loop(values, op, OPSIFT_INT8);
    case OPSIFT_UINT16:
    case OPSIFT_INT16: return run_plain_loop(values, op, OPSIFT_INT16);
    case OPSIFT_UINT32:
    case OPSIFT_INT32: return run_plain_loop(values, op, OPSIFT_INT32);
    case OPSIFT_UINT64:
    case OPSIFT_INT64: return run_plain_loop(values, op, OPSIFT_INT64);
    case OPSIFT_FLOAT16: return run_plain_loop(values, op, OPSIFT_FLOAT16);
    case OPSIFT_BFLOAT16: return run_plain_loop(values, op, OPSIFT_BFLOAT16);
    case OPSIFT_FLOAT32: return run_plain_loop(values, op, OPSIFT_FLOAT32);
    case OPSIFT_FLOAT64: return run_plain_loop(values, op, OPSIFT_FLOAT64);
    case OPSIFT_COMPLEX32: return run_plain_loop(values, op, OPSIFT_COMPLEX32);
    case OPSIFT_COMPLEX64: return run_plain_loop(values, op, OPSIFT_COMPLEX64);
    default: return run_plain_loop(values, op, OPSIFT_COMPLEX128);
    }
}

OWN_FRAME bool add_rare(const struct combined_values *values, opsift_dtype dtype) {
    return run_arithmetic(values, COMBINE_ADD, dtype);
}

OWN_FRAME bool add_scaled(const struct combined_values *values, opsift_dtype dtype) {
    return run_arithmetic(values, COMBINE_ADD_SCALED, dtype);
}

OWN_FRAME bool multiply(const struct combined_values *values, opsift_dtype dtype) {
    return run_arithmetic(values, COMBINE_MULTIPLY, dtype);
}

static bool combine(const struct combined_values *values, opsift_dtype dtype) {
    const bool is_common = is_often_combined(dtype);
    switch (values->combining.combination->op) {
    case COMBINE_ADD: return (is_common ? add_common : add_rare)(values, dtype);
    case COMBINE_MAX: return (is_common ? keep_common_maxima : keep_rare_extremes)(values, dtype);
    case COMBINE_MIN: return (is_common ? keep_common_minima : keep_rare_extremes)(values, dtype);
    case COMBINE_MULTIPLY: return multiply(values, dtype);
    default: return add_scaled(values, dtype);
    }
}

bool combine_by_index(const struct indexed_elements *elements, struct combining combining) {
    return combine(&(struct combined_values){NULL, elements, combining}, elements->dense.dtype);
}

/* If each element of a row lies in a cache line of its own, different items are likely to share
 * those lines. So all items go through one band of columns before any goes on to the next. A row
 * with no step in the base feeds a single cell, and must stay whole. */
void combine_by_offsets(const struct listed_items *items, struct combining combining) {
    const int64_t cell_step = abs64(items->base.col_stride);
    const bool is_banded =
        cell_step > 0 && max64(cell_step, abs64(items->dense.col_stride)) >= CACHE_LINE;
    const int64_t cols = is_banded ? MOVE_BAND_COLS : items->cols;
    struct listed_items band = *items;
    for (int64_t col = 0; col < items->cols; col += cols) {
        band.dense = plane_at(items->dense, 0, col);
        band.base = plane_at(items->base, 0, col);
        band.cols = min64(cols, items->cols - col);
        combine(&(struct combined_values){&band, NULL, combining}, band.dense.dtype);
    }
}
