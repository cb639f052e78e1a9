/* Gather and scatter through a list of offsets, with a loop for each kind of item: single elements,
 * contiguous runs and strided rows. Where the offsets range over more than the cache holds, most
 * loops prefetch the item that comes some steps later.
 *
 * Most loops serve both directions. `scatters` is a constant wherever they are inlined, and so is
 * `width` except for contiguous runs. */
#include "cpu/copy/by_offsets.h"

#include "cpu/copy/rows.h"
#include "cpu/copy/transpose.h"

/* A run of 12 bytes, such as the three floats of a point in space, has a loop of its own. */
enum { POINT_BYTES = 3 * sizeof(float) };

INLINE void gather_elements(const struct listed_items *items, int64_t width) {
    const int64_t prefetched = items->span > GATHER_PREFETCH_SPAN_BYTES
                                   ? items->count - GATHER_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    int64_t i = 0;
    for (; i < prefetched; i++) {
        __builtin_prefetch(base_item(items, i + GATHER_PREFETCH_AHEAD_ELEMENTS));
        copy_bytes(dense_item(items, i), base_item(items, i), width);
    }
    const int64_t lanes = QUAD_BYTES / width;
    const int64_t last = width <= 8 && items->dense.row_stride == width ? items->count - lanes : -1;
#pragma GCC unroll 2
    for (; i <= last; i += lanes) {
        quad got = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; lane++)
            got = quad_with(got, lane, base_item(items, i + lane), (int)width);
        quad_store(items->dense.data + i * width, got);
    }
#pragma GCC unroll 2
    for (; i < items->count; i++)
        copy_bytes(dense_item(items, i), base_item(items, i), width);
}

/* Stores row picked_rows[i] of `dense` as item i, or row i if `picked_rows` is NULL. */
INLINE void store_from(const struct listed_items *items, const char *dense, int64_t step,
                       const int64_t *picked_rows, int64_t width) {
    const int64_t prefetched = items->span > SCATTER_PREFETCH_SPAN_BYTES
                                   ? items->count - SCATTER_PREFETCH_AHEAD_ELEMENTS
                                   : 0;
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i < prefetched; i++) {
        __builtin_prefetch(base_item(items, i + SCATTER_PREFETCH_AHEAD_ELEMENTS), 1);
        copy_bytes(base_item(items, i), dense + (picked_rows ? picked_rows[i] : i) * step, width);
    }
#pragma GCC unroll 4
    for (; i < items->count; i++)
        copy_bytes(base_item(items, i), dense + (picked_rows ? picked_rows[i] : i) * step, width);
}

/* Where all items are one value, it is copied to a local, which stays in a register. Otherwise
 * it would be loaded again after each store, and wait for it, since the store might have changed
 * it. */
INLINE void scatter_elements(const struct listed_items *items, int64_t width) {
    if (items->dense.row_stride == 0) {
        char value[MAX_WIDTH];
        copy_bytes(value, items->dense.data, width);
        store_from(items, value, 0, NULL, width);
    } else if (items->picked_rows) {
        store_from(items, items->dense.data, items->dense.row_stride, items->picked_rows, width);
    } else {
        store_from(items, items->dense.data, items->dense.row_stride, NULL, width);
    }
}

INLINE void move_elements(const struct listed_items *items, bool scatters, int64_t width) {
    if (scatters)
        scatter_elements(items, width);
    else
        gather_elements(items, width);
}

/* Special values of `end_bytes`, which is otherwise at least 2. They ask for a copy of any length,
 * and for a fill with a single element. */
enum { LONG_RUN = 0, FILLED_RUN = 1 };

/* Copies each run as its first and its last `end_bytes`, two moves of a constant size that may
 * overlap. So a run must be from once to twice that long. */
INLINE void move_runs_by(const struct listed_items *items, bool scatters, int width,
                         int64_t end_bytes) {
    const int64_t bytes = items->cols * width;
    const int64_t ahead = runs_ahead(bytes);
    const int64_t least_span = !scatters && bytes <= CACHE_LINE
                                   ? GATHER_SHORT_RUN_PREFETCH_SPAN_BYTES
                                   : MOVE_ROW_PREFETCH_SPAN_BYTES;
    const int64_t prefetched = items->span > least_span ? items->count - ahead : 0;
    for (int64_t i = 0; i < items->count; i++) {
        if (i < prefetched)
            prefetch_run(base_item(items, i + ahead), bytes);
        if (items->picked_rows && end_bytes != FILLED_RUN && i + ahead < items->count)
            prefetch_run(dense_item(items, i + ahead), bytes);
        char *const to = scatters ? base_item(items, i) : dense_item(items, i);
        const char *const from = scatters ? dense_item(items, i) : base_item(items, i);
        if (end_bytes > FILLED_RUN)
            copy_both_ends(to, from, bytes, end_bytes);
        else if (end_bytes == LONG_RUN)
            copy_run(to, from, bytes);
        else
            fill_run(to, vec_repeat(from, width), bytes);
    }
}

/* Chooses the loop for the size of a run: 3 or 4 bytes, 5 to 8, and so on up to 128, or longer. */
INLINE void move_runs(const struct listed_items *items, bool scatters, int width) {
    switch (bit_length((uint64_t)(items->cols * width - 1))) {
    case 2: move_runs_by(items, scatters, width, 2); break;
    case 3: move_runs_by(items, scatters, width, 4); break;
    case 4: move_runs_by(items, scatters, width, 8); break;
    case 5: move_runs_by(items, scatters, width, 16); break;
    case 6: move_runs_by(items, scatters, width, 32); break;
    case 7: move_runs_by(items, scatters, width, 64); break;
    default: move_runs_by(items, scatters, width, LONG_RUN); break;
    }
}

INLINE void move_strided_rows(const struct listed_items *items, bool scatters, int width) {
    const struct plane *const target = scatters ? &items->base : &items->dense;
    const struct plane *const source = scatters ? &items->dense : &items->base;
    const int64_t step = items->base.col_stride;
    const bool prefetches =
        items->span > MOVE_ROW_PREFETCH_SPAN_BYTES && step > 0 && step < CACHE_LINE;
    const int64_t prefetched = prefetches ? items->count - MOVE_PREFETCH_AHEAD_STRIDED_ROWS : 0;
    for (int64_t i = 0; i < items->count; i++) {
        if (i < prefetched)
            prefetch_run(base_item(items, i + MOVE_PREFETCH_AHEAD_STRIDED_ROWS),
                         items->cols * step);
        char *const to = scatters ? base_item(items, i) : dense_item(items, i);
        char *const from = scatters ? dense_item(items, i) : base_item(items, i);
        if (items->cols < MOVE_LONG_ROW_ELEMENTS)
            copy_strided_row(to, target->col_stride, from, source->col_stride, items->cols, width);
        else
            copy_strided(&(struct plane){.data = to, .col_stride = target->col_stride},
                         &(struct plane){.data = from, .col_stride = source->col_stride}, 1,
                         items->cols, width);
    }
}

/* For items that are single elements, or rows that are strided on either side.
 *
 * If each element of a row lies in a cache line of its own, different items are likely to share
 * those lines. So all items go through one band of columns before any goes on to the next. Very
 * short rows are moved a column at a time, as single elements. */
INLINE void move_elements_or_strided_rows(struct listed_items items, bool scatters, int width) {
    const struct plane dense = items.dense, base = items.base;
    const int64_t count = items.count, cols = items.cols;
    const bool is_banded = !items.is_ordered && abs64(base.col_stride) >= CACHE_LINE && count > 1;
    if (cols > 1 && !(is_banded && cols < MOVE_SHORT_ROW_ELEMENTS && count > cols)) {
        const int64_t band = is_banded ? MOVE_BAND_COLS : cols;
        for (int64_t col = 0; col < cols; col += band) {
            items.dense = plane_at(dense, 0, col);
            items.base = plane_at(base, 0, col);
            items.cols = min64(band, cols - col);
            move_strided_rows(&items, scatters, width);
        }
        return;
    }
    const int64_t step = cols > 1 ? MOVE_BY_COLUMNS_ITEMS : count;
    const int64_t *const picked_rows = items.picked_rows;
    for (int64_t first = 0; first < count; first += step, items.offsets += items.count) {
        items.count = min64(step, count - first);
        items.picked_rows = picked_rows ? picked_rows + first : NULL;
        for (int64_t col = 0; col < cols; col++) {
            items.dense = plane_at(dense, picked_rows ? 0 : first, col);
            items.base = plane_at(base, 0, col);
            move_elements(&items, scatters, width);
        }
    }
}

/* `items` is taken by value, so that the compiler knows that no store changes it. */
INLINE void move_items(struct listed_items items, bool scatters) {
    int64_t width = dtype_width(items.base.dtype);
    if (!scatters)
        items.picked_rows = NULL; /* as a constant, which takes its tests out of the loops */
    if (items.cols > 1 && items.base.col_stride == width) {
        const bool is_run = items.dense.col_stride == width;
        if (is_run && is_element_width(items.cols * width)) {
            width *= items.cols;
            items.cols = 1;
        } else if (is_run && items.cols * width == POINT_BYTES) {
            move_elements(&items, scatters, POINT_BYTES);
            return;
        } else if (is_run) {
            move_runs(&items, scatters, (int)width);
            return;
        } else if (scatters && items.dense.col_stride == 0) {
            move_runs_by(&items, true, (int)width, FILLED_RUN);
            return;
        }
    }
    switch (width) {
    case 1: move_elements_or_strided_rows(items, scatters, 1); break;
    case 2: move_elements_or_strided_rows(items, scatters, 2); break;
    case 4: move_elements_or_strided_rows(items, scatters, 4); break;
    case 8: move_elements_or_strided_rows(items, scatters, 8); break;
    default: move_elements_or_strided_rows(items, scatters, 16); break;
    }
}

/* For items that are contiguous in the base and are columns of the dense operand, which makes
 * the gather a transposition. */
OWN_FRAME void gather_transposed(const struct listed_items *items, int width) {
    const char *columns[MOVE_BY_COLUMNS_ITEMS];
    for (int64_t first = 0; first < items->count; first += MOVE_BY_COLUMNS_ITEMS) {
        const int64_t count = min64(MOVE_BY_COLUMNS_ITEMS, items->count - first);
        for (int64_t i = 0; i < count; i++)
            columns[i] = base_item(items, first + i);
        const struct plane to = plane_transposed(plane_at(items->dense, first, 0));
        gather_columns(&to, columns, items->cols, count, width);
    }
}

void gather_by_offsets(const struct listed_items *items) {
    const int width = dtype_width(items->base.dtype);
    if (items->cols > 1 && items->count > 1 && items->base.col_stride == width &&
        items->dense.row_stride == width)
        gather_transposed(items, width);
    else
        move_items(*items, false);
}

void scatter_by_offsets(const struct listed_items *items) {
    move_items(*items, true);
}
