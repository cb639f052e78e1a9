/* Moves between evenly spaced items and items at listed places, in either direction. */
#ifndef OPSIFT_CPU_COPY_MOVE_H
#define OPSIFT_CPU_COPY_MOVE_H

#include "cpu/copy/plane.h"

/* What a core's own cache holds, and what its share of the last one may. */
#define NEAR_BYTES (1 * MIB)
#define CACHED_BYTES (16 * MIB)

/* Item i is row i of `dense`, and row 0 of `base` displaced by offsets[i]. */
struct move {
    struct plane dense, base;
    const int64_t *offsets;
    int64_t count;
    int64_t cols;    /* elements in an item */
    int64_t reach;   /* the bytes that the offsets range over; 0 if no prefetch would help */
    bool is_ordered; /* different items may share elements, so each is stored whole in its turn */
    int64_t *spare;  /* spare_bytes_for(count) bytes */
};

/* Room for the offsets and the numbers of the owned items, which are stored in whole vectors. */
INLINE int64_t spare_bytes_for(int64_t count) {
    return 2 * (count * (int64_t)sizeof(int64_t) + CACHE_LINE);
}

void gather_items(const struct move *move) PER_ISA(gather_items);

/* Stores in order, and only the items whose offset is within `owned`. Unless that is ALL_OFFSETS,
 * the move needs its `spare`. */
void scatter_items(const struct move *move, struct range owned) PER_ISA(scatter_items);

#define ALL_OFFSETS ((struct range){INT64_MIN, INT64_MAX})

/* The commonest case needs no offsets: each element of up to 8 bytes has one int64 index. */
struct direct_move {
    struct plane dense, base, index;
    int64_t rows, cols;
    struct axis axis;
    int64_t reach;  /* as in a move */
    bool is_shared; /* other threads store the same value, perhaps to the same aligned element */
};

/* These return false if an index was out of range; it acts as 0. */
bool gather_directly(const struct direct_move *move) PER_ISA(gather_directly);
bool scatter_directly(const struct direct_move *move) PER_ISA(scatter_directly);

enum { ELEMENTS_AHEAD = 128, SHORT_ROW = 8 };

#endif
