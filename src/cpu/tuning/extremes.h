/* Tuning constants of order/extremes/ and order/mode/. None affects a result. tuning/order.h says
 * what a name that ends in COST_BYTES means. */
#ifndef OPSIFT_CPU_TUNING_EXTREMES_H
#define OPSIFT_CPU_TUNING_EXTREMES_H

#include "cpu/tuning/order.h"

/* ---- Reading lines: extremes/scan.c ---------------------------------------------------------- */

enum {
    /* A line that is searched alone ends in a reduction over the lanes and a second look at it.
     * Transposing costs less than that, up to this many elements for each lane that has a line. */
    SCAN_TRANSPOSED_ELEMENTS_PER_LANE = 8,

    /* The same for a running extreme, whose results must be transposed back. */
    SCAN_RUNNING_TRANSPOSED_ELEMENTS_PER_LANE = 4,

    /* A tile of the input. It shares the first-level cache with the group's leaders, and in a
     * running extreme with tiles of the outputs, for which it is made smaller. */
    SCAN_TILE_BYTES = 16 << 10,
    SCAN_RUNNING_TILE_BYTES = KEY_BYTES << 11,

    /* The most lines in a group. Longer stretches of a row are easier for the processor to
     * prefetch, but the leaders must stay in the first-level cache. A multiple of VEC_BYTES. */
    SCAN_GROUP_MOST_LINES = KEY_BITS == 64 ? 512 : 1024,

    /* Lines that run across memory are read at this many positions at once. More positions spare
     * loads and stores of the leaders, but rows at a power-of-two stride then evict each other. */
    SCAN_ACROSS_TILE_POSITIONS = 4,

    /* Short lines are transposed this many positions at a time. At most 255, since positions within
     * a tile are counted in lanes, which may be bytes. */
    SCAN_TRANSPOSED_TILE_POSITIONS = 64,

    /* Workers divide lines that run across memory only while each gets this much of every row.
     * Beyond that they divide the rows, so that each reads whole runs of cache lines. */
    SCAN_SHARE_LEAST_ROW_BYTES = 1024,

    /* What a line costs beside its elements, alone and in a lane. */
    SCAN_LINE_COST_BYTES = 256,
    SCAN_LANE_COST_BYTES = 16
};

/* ---- Searching a contiguous line: extremes/along.c ------------------------------------------- */

/* Each block ends in a reduction over the lanes, and one block is read twice. Blocks grow with the
 * distance from the start, between these numbers of vectors, which keeps both costs small. The
 * fewest are at most 64. */
enum { EXTREME_BLOCK_FEWEST_VECTORS = 16, EXTREME_BLOCK_MOST_VECTORS = 256 };

/* ---- mode/ ----------------------------------------------------------------------------------- */

enum {
    /* Counting in lanes takes the square of a line's length, shared among the lanes. It beats a
     * sort up to this many elements for each lane that has a line. */
    MODE_COUNTED_ELEMENTS_PER_LANE = 8,

    /* At most 126, since counts and one more must fit in signed bytes. */
    MODE_COUNTED_MOST_ELEMENTS = 126,

    /* This many elements are counted at once, to hide the latency of each count. */
    MODE_BATCH_ELEMENTS = 4
};

#endif
