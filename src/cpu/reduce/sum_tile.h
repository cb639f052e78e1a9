/* The additions of cumsum, on a tile of a few lines by a few steps along them. */
#ifndef OPSIFT_CPU_REDUCE_SUM_TILE_H
#define OPSIFT_CPU_REDUCE_SUM_TILE_H

#include "cpu/simd/vector.h"
#include "device.h"

/* The planes have a row for each line, and may be the same. Their dtype is int32, int64, float32
 * or float64. */
struct sum_tile {
    struct plane in, out;
    int64_t lines, steps;
    bool is_across;       /* the lines are neighbours in both planes, and go one to a lane */
    opsift_dtype carrier; /* the planes' dtype, or float64 for float32 */
    char *sums;           /* of each line so far, in that dtype */
};

void sum_tile(const struct sum_tile *tile) PER_ISA(sum_tile);

#endif
