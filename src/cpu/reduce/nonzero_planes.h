/* Counting the nonzero elements in each row of a plane, on one thread. */
#ifndef OPSIFT_CPU_REDUCE_NONZERO_PLANES_H
#define OPSIFT_CPU_REDUCE_NONZERO_PLANES_H

#include "cpu/copy/plane.h"

/* complex128 is too wide for a lane, so it is cast to bool first. */
INLINE opsift_dtype dtype_as_tested(opsift_dtype dtype) {
    return dtype_width(dtype) == MAX_WIDTH ? OPSIFT_BOOL : dtype;
}

/* Adds the hits in each of `lines` rows of `plane` to its entry of `hits`. A hit is a zero for
 * ALL_NONZERO, and otherwise a nonzero element. Only COUNT_NONZERO gets them all: the others may
 * stop at the first. `lines` elements span at most COUNT_TILE_BYTES, and `staging` has room for
 * them. */
void count_hits(uint32_t *hits, enum nonzero_question question, const struct plane *plane,
                int64_t lines, int64_t length, struct room staging) PER_ISA(count_hits);

#endif
