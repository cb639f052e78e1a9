/* Chooses the order in which a gather or a scatter goes through its loop. */
#ifndef OPSIFT_CPU_INDEX_LOOP_ORDER_H
#define OPSIFT_CPU_INDEX_LOOP_ORDER_H

#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"
#include "cpu/tuning/index.h"
#include "device.h"

/* Whether a step along `dim` leads to other indices. */
INLINE bool indices_vary(const struct loop *loop, int dim) {
    bool vary = false;
    for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++)
        vary |= loop->dims[dim].strides[i] != 0;
    return vary;
}

/* Whether all rows have the same indices, and there are so many rows that turning the indices into
 * offsets once is quicker than reading them for each row. */
INLINE bool offsets_repeat(const struct loop *loop) {
    return loop->count >= INDEX_REUSED_OFFSETS_LEAST_ELEMENTS &&
           loop->dims[1].size >= INDEX_REUSED_OFFSETS_LEAST_ROWS &&
           loop->dims[0].size <= INDEX_FULL_TILE_ITEMS && !indices_vary(loop, 1) &&
           loop_rows_continue(loop, INDEXING_DENSE);
}

/* Runs `task` on all of `loop`, which is `indexing`'s or a part of it, in an order that suits
 * the kernels. Positions that may store to the same element stay in their order, so the last
 * still wins. */
void run_in_best_order(const struct indexing *indexing, struct loop *loop, bool scatters,
                       loop_task *task, void *argument, struct room room)
    PER_ISA(run_in_best_order);

#endif
