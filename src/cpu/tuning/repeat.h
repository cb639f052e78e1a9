/* Tuning constants of cpu/index/repeat.c. None affects a result. */
#ifndef OPSIFT_CPU_TUNING_REPEAT_H
#define OPSIFT_CPU_TUNING_REPEAT_H

enum {
    /* A survey keeps one sum for a block of counts, and a worker reads up to a block to find where
     * its share begins. At most 2048, so that the sum of a block cannot overflow. */
    SURVEY_BLOCK_COUNTS = 1024,

    /* A run of elements is begun with a store that covers this many times the mean run, if two
     * vectors can. A run of other small items is stored in groups of so many copies. */
    REPEAT_BLIND_MEAN_RUNS = 3,
    REPEAT_BLIND_COPIES = 8,

    /* Starting a run takes as long as copying this many bytes. */
    REPEAT_RUN_COST_BYTES = 32,

    /* one_hot clears this much at a time, so that it is still in the nearest cache for the ones. */
    ONE_HOT_BLOCK_BYTES = 16384
};

#endif
