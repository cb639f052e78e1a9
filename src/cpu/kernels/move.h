/* Moves between evenly spaced items and items at listed offsets, in either direction. */
#ifndef OPSIFT_CPU_KERNELS_MOVE_H
#define OPSIFT_CPU_KERNELS_MOVE_H

#include "cpu/kernels/plane.h"

/* What a core's own cache holds. */
#define NEAR_BYTES (1 * MIB)

/* Item i is row i of `dense`, and row i of `base` displaced by offsets[i]. */
struct move {
    struct plane dense, base;
    const int64_t *offsets;
    int64_t count;
    int64_t cols;    /* elements in an item */
    bool is_distant; /* the offsets range beyond the cache */
};

void gather_items(const struct move *move) PER_ISA(gather_items);

/* Stores in order, and only the items whose offset is within `owned`. */
void scatter_items(const struct move *move, struct range owned) PER_ISA(scatter_items);

#define ALL_OFFSETS ((struct range){INT64_MIN, INT64_MAX})

#endif
