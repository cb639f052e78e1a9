/* Gather and scatter through a list of byte offsets. An item is one element or a row of them,
 * and to move it is to copy it in either direction:
 *
 *     gather:   dense[i] = base[offsets[i]]
 *     scatter:  base[offsets[i]] = dense[i] */
#ifndef OPSIFT_CPU_COPY_BY_OFFSETS_H
#define OPSIFT_CPU_COPY_BY_OFFSETS_H

#include "cpu/copy/geometry.h"
#include "cpu/simd/vector.h"

/* Item i is row i of `dense`, and row 0 of `base` displaced by offsets[i]. */
struct listed_items {
    struct plane dense, base;
    const int64_t *offsets;
    int64_t count;
    int64_t cols;    /* elements in an item */
    int64_t span;    /* the bytes that the offsets range over; 0 if no prefetch would help */
    bool is_ordered; /* different items may share elements, so each is stored whole in its turn */
    int64_t *spare;  /* temporary space for a scatter, of spare_bytes_for(count) */
};

/* A scatter that owns only some items first lists their offsets and their numbers. Each list has
 * a cache line to spare, since it is stored in whole vectors. */
INLINE int64_t spare_bytes_for(int64_t count) {
    return 2 * (count * (int64_t)sizeof(int64_t) + CACHE_LINE);
}

/* Copies from `base` to `dense`. */
void gather_by_offsets(const struct listed_items *items) PER_ISA(gather_by_offsets);

/* Copies from `dense` to `base` in order, so the last of equal offsets wins. It skips the items
 * whose offset is outside `owned`, which lets threads divide the target among them. `spare` is
 * needed unless `owned` is ALL_OFFSETS. */
void scatter_by_offsets(const struct listed_items *items, struct range owned)
    PER_ISA(scatter_by_offsets);

#define ALL_OFFSETS ((struct range){INT64_MIN, INT64_MAX})

#endif
