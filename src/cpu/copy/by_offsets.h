/* Gather and scatter through a list of byte offsets. An item is one element or a row of them,
 * and to move it is to copy it in either direction:
 *
 *     gather:   dense[i] = base[offsets[i]]
 *     scatter:  base[offsets[i]] = dense[i] */
#ifndef OPSIFT_CPU_COPY_BY_OFFSETS_H
#define OPSIFT_CPU_COPY_BY_OFFSETS_H

#include "cpu/copy/geometry.h"
#include "cpu/simd/vector.h"
#include "cpu/tuning/copy.h"

/* Item i is row i of `dense`, and row 0 of `base` displaced by offsets[i]. */
struct listed_items {
    struct plane dense, base;
    const int64_t *offsets;
    int64_t count;
    int64_t cols;    /* elements in an item */
    int64_t span;    /* the bytes that the offsets range over; 0 if no prefetch would help */
    bool is_ordered; /* different items may share elements, so each is stored whole in its turn */
    /* For a scatter of some of the rows of `dense`: item i is then row picked_rows[i]. Or NULL. */
    const int64_t *picked_rows;
};

INLINE char *base_item(const struct listed_items *items, int64_t i) {
    return items->base.data + items->offsets[i];
}

INLINE char *dense_item(const struct listed_items *items, int64_t i) {
    return items->dense.data +
           (items->picked_rows ? items->picked_rows[i] : i) * items->dense.row_stride;
}

INLINE void prefetch_run(const char *run, int64_t bytes) {
    for (int64_t at = 0; at < min64(bytes, MOVE_PREFETCHED_ROW_MOST_BYTES); at += CACHE_LINE)
        __builtin_prefetch(run + at);
    __builtin_prefetch(run + min64(bytes, MOVE_PREFETCHED_ROW_MOST_BYTES) - 1);
}

/* How many items ahead to prefetch runs of `bytes` each. */
INLINE int64_t runs_ahead(int64_t bytes) {
    return clamp64(MOVE_PREFETCH_AHEAD_BYTES / bytes, MOVE_PREFETCH_AHEAD_LEAST_ROWS,
                   MOVE_PREFETCH_AHEAD_MOST_ROWS);
}

/* Copies from `base` to `dense`. */
void gather_by_offsets(const struct listed_items *items) PER_ISA(gather_by_offsets);

/* Copies from `dense` to `base` in order, so the last of equal offsets wins. */
void scatter_by_offsets(const struct listed_items *items) PER_ISA(scatter_by_offsets);

#endif
