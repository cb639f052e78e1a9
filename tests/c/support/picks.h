/* The reference for every operator that takes a mask or an index. A case only works out the picks:
 * the row-major positions in the tensor that the operator addresses, as an int64 array with the
 * shape of the addressed part. For x[:, [2, 0]], where x has the shape (2, 3), they are
 *
 *     2 0
 *     5 3
 *
 * A gather is then read_picks(), and a scatter is write_picks(). */
#ifndef TESTS_PICKS_H
#define TESTS_PICKS_H

#include "support/trial/draw.h"

array *read_picks(trial *t, const array *input, const array *picks);

/* A copy of `target` with `values`, broadcast to the shape of `picks`, stored at the picks. Where a
 * pick repeats, the last value stays. */
array *write_picks(trial *t, const array *target, const array *picks, const array *values);

/* The same, but through the strides of `target`, so that elements which share an address change
 * together. */
array *write_picks_in_place(trial *t, const operand *target, const array *picks,
                            const array *values);

/* The picks of index_select: those slices along the middle dimension of `rows` whose numbers are in
 * `slices`. The result has the shape `of`. */
array *pick_slices(trial *t, split rows, const array *slices, shape of);

/* The picks of gather and scatter. For each element of `index`, take its coordinates, replace the
 * one along `dim` by its value, and find that position in `whole`. A negative `dim` replaces
 * none. */
array *pick_elements(trial *t, shape whole, int dim, const array *index);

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
    const array *positions;     /* int64, within [0, size) */
    const char *expected_error; /* NULL, unless an entry of `tensor` is out of bounds */
} drawn_index;

opsift_dtype draw_index_dtype(trial *t);

/* A few indices, or up to twice as many as there are places. */
int64_t draw_index_count(trial *t, int64_t size);

/* An index whose entries are scattered, consecutive or heavily repeated. If `may_be_bad`, a random
 * case that injects no faults now and then gets one entry out of bounds. If the axis has size 0,
 * `of` must have no elements. */
drawn_index draw_indices(trial *t, opsift_dtype dtype, shape of, axis along, bool may_be_bad);

/* An index for a gather or scatter along `dim` of `whole`. It may be bad. */
drawn_index draw_index_within(trial *t, shape whole, int dim);

/* RUN() if `expected_error` is NULL. Otherwise the call must fail with that message, and change
 * nothing. */
#define RUN_OR_REJECT(t, expected_error, call)                                                     \
    do {                                                                                           \
        (t)->allocations_before = (t)->ledger.live_count;                                          \
        if (expected_error)                                                                        \
            REJECTS((t), call, OPSIFT_ERROR_INDEX, (expected_error));                              \
        else                                                                                       \
            RUN((t), call);                                                                        \
    } while (false)

#endif
