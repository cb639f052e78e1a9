/* Tuning constants of cpu/reduce/running_sum.c. None affects a result. */
#ifndef OPSIFT_CPU_TUNING_RUNNING_SUM_H
#define OPSIFT_CPU_TUNING_RUNNING_SUM_H

enum {
    /* A tile, and the sums of its lines, each take up to this much. Both stay in the nearest cache,
     * and a row of a tile is still long enough for the processor to prefetch. */
    CUMSUM_TILE_BYTES = 16384,

    /* Neighbouring lines go one to a vector lane if there are this many. The sums of fewer would
     * wait for their own stores, so they stay in registers. */
    CUMSUM_ACROSS_FEWEST_LINES = 16,

    /* Lines that are summed together in registers, to hide the latency of an addition. */
    CUMSUM_INTERLEAVED_LINES = 4,

    /* A tile that is transposed has at least this many elements each way, for whole vectors. */
    CUMSUM_TRANSPOSED_TILE_SIDE = 64,

    /* Neighbouring lines with fewer elements in all do not repay the setting up of a tile. */
    CUMSUM_SMALL_GROUP_ELEMENTS = 64,

    /* One sum takes as long as copying this many bytes, beyond its own. */
    CUMSUM_ELEMENT_COST_BYTES = 4
};

#endif
