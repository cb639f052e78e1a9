/* Chooses the two inner dimensions in which an indexing's loop is taken. */
#ifndef OPSIFT_CPU_INDEX_ARRANGE_H
#define OPSIFT_CPU_INDEX_ARRANGE_H

#include "cpu/index/offsets.h"

INLINE bool indices_vary(const struct loop *loop, int dim) {
    bool vary = false;
    for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++)
        vary |= loop->dims[dim].strides[i] != 0;
    return vary;
}

/* Whether one block of offsets would serve often enough to pay for itself. */
INLINE bool offsets_repeat(const struct loop *loop) {
    return loop->count >= 8L * OFFSET_BLOCK && loop->dims[1].size >= 8 &&
           loop->dims[0].size <= OFFSET_BLOCK && !indices_vary(loop, 1) &&
           loop_rows_continue(loop, INDEXING_DENSE);
}

/* Runs `task` on all of `loop`, which is `indexing`'s or a part of it, in an order that suits the
 * kernels. Positions that may store to the same element keep theirs. */
void run_arranged(const struct indexing *indexing, struct loop *loop, bool scatters,
                  loop_task *task, void *job, struct room room) PER_ISA(run_arranged);

#endif
