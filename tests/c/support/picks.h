/* The reference for every operator that takes a mask or an index. A case works out the picks: an
 * int64 array with the shape of the selection, which holds row-major positions in the tensor. */
#ifndef TESTS_PICKS_H
#define TESTS_PICKS_H

#include "support/trial/draw.h"

array *read_picks(trial *t, const array *input, const array *picks);

/* A copy of `target` in which `values` are stored in order. They broadcast to `picks`. */
array *write_picks(trial *t, const array *target, const array *picks, const array *values);

/* The same through the strides of `target`, so that elements which coincide change together. */
array *write_picks_in_place(trial *t, const operand *target, const array *picks,
                            const array *values);

/* The picks of the `slices` along the middle of `rows`, which are to have the shape `of`. */
array *pick_slices(trial *t, split rows, const array *slices, shape of);

/* The row-major positions of the true elements. */
array *true_positions(trial *t, const array *mask);

/* One dimension of a tensor, as an index may address it. */
typedef struct axis {
    int dim;
    int64_t size;
    bool takes_negatives;
} axis;

typedef struct drawn_index {
    const operand *tensor;
    const array *positions; /* int64, within [0, size) */
    const char *complaint;  /* the message, if one entry of `tensor` is out of bounds */
} drawn_index;

opsift_dtype draw_index_dtype(trial *t);

/* Scattered, consecutive or heavily repeated entries. If `may_be_bad`, a random case without an
 * ordeal now and then gets one bad entry. `of` must be empty if the axis is. */
drawn_index draw_indices(trial *t, opsift_dtype dtype, shape of, axis along, bool may_be_bad);

/* RUN(), unless there is a `complaint`: then the call must fail with it, and change nothing. */
#define RUN_UNLESS(t, complaint, call)                                                             \
    do {                                                                                           \
        (t)->allocations_before = (t)->ledger.live_count;                                          \
        if (complaint)                                                                             \
            REJECTS((t), call, OPSIFT_ERROR_INDEX, (complaint));                                   \
        else                                                                                       \
            RUN((t), call);                                                                        \
    } while (false)

#endif
