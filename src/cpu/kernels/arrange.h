/* Chooses the two inner dimensions in which an indexing's loop is taken. */
#ifndef OPSIFT_CPU_KERNELS_ARRANGE_H
#define OPSIFT_CPU_KERNELS_ARRANGE_H

#include "cpu/kernels/plane.h"

INLINE bool indices_vary(const struct loop *loop, int dim) {
    bool vary = false;
    for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++)
        vary |= loop->dims[dim].strides[i] != 0;
    return vary;
}

/* Runs `task` on all of `loop`, which is `indexing`'s or a part of it, in an order that suits the
 * kernels. Positions that may store to the same element keep theirs. */
void run_arranged(const struct indexing *indexing, const struct loop *loop, bool scatters,
                  loop_task *task, void *job) PER_ISA(run_arranged);

#endif
