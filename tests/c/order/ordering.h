/* Each function makes one call of an ordering operator, and compares the result with the reference.
 * `dim` is not negative, unless it is OPSIFT_ALL_DIMS. */
#ifndef TESTS_ORDERING_H
#define TESTS_ORDERING_H

#include "order/ranking.h"
#include "support/suite.h"

void check_kthvalue(trial *t, const operand *input, int64_t k, int dim, bool keepdim);
void check_median(trial *t, const operand *input, int dim, bool skips_nans);
void check_quantile(trial *t, const operand *input, const operand *q, int dim, bool skips_nans);
void check_any_sort(trial *t, operand *input, int dim); /* with options of its own choice */
void check_topk(trial *t, operand *input, int64_t k, int dim, bool largest, bool sorted);
void check_unique(trial *t, const operand *input, int dim, bool consecutive, bool wants_inverse);
void check_unique_outputs(trial *t, const operand *input, int dim, bool consecutive,
                          bool wants_inverse, bool wants_counts);

/* Ready-made arguments for calls that must be rejected. */
typedef struct arguments {
    opsift_tensor *row;              /* int64: 4, 7, 1 */
    opsift_tensor *no_rows;          /* of shape (0, 3) */
    opsift_tensor *unordered;        /* complex64 */
    opsift_tensor *values, *indices; /* not allocated */
} arguments;

static inline arguments ordering_arguments(trial *t) {
    return (arguments){
        &VECTOR(t, OPSIFT_INT64, 4, 7, 1)->view, &zeros(t, OPSIFT_FLOAT32, SHAPE(0, 3))->view,
        &zeros(t, OPSIFT_COMPLEX64, SHAPE(3))->view, &unallocated(t)->view, &unallocated(t)->view};
}

#endif
