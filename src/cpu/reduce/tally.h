/* Counting in a small table. An increment waits for the last one of the same slot, so a run of
 * equal entries would be counted at a fraction of the speed. Neighbours therefore go to different
 * copies of the table, which are summed at the end. The copies lie `copy_stride` slots apart, and
 * with a stride of 0 there is only one. */
#ifndef OPSIFT_CPU_REDUCE_TALLY_H
#define OPSIFT_CPU_REDUCE_TALLY_H

#include "cpu/tuning/count.h"

/* Adds 1 to the count of each entry. */
INLINE void tally(uint32_t *counts, int64_t copy_stride, const uint32_t *entries, int64_t count) {
    int64_t i = 0;
    for (; i + TALLY_COPIES <= count; i += TALLY_COPIES)
#pragma GCC unroll 4
        for (int64_t copy = 0; copy < TALLY_COPIES; copy++)
            (counts + copy * copy_stride)[entries[i + copy]]++;
    for (; i < count; i++)
        counts[entries[i]]++;
}

/* Adds the first `size` counts of the other copies to those of the first. */
INLINE void sum_copies(uint32_t *counts, int64_t size, int64_t copy_stride) {
    for (int64_t copy = 1; copy < TALLY_COPIES; copy++)
        for (int64_t i = 0; i < size; i++)
            counts[i] += counts[copy * copy_stride + i];
}

#endif
