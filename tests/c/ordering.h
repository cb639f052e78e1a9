/* Each makes one call of an ordering operator, and holds it to the reference. A `dim` is not
 * negative, unless it is OPSIFT_ALL_DIMS. */
#ifndef TESTS_ORDERING_H
#define TESTS_ORDERING_H

#include "support/ranking.h"
#include "support/suite.h"

void check_kthvalue(trial *t, const operand *input, int64_t k, int dim, bool keepdim);
void check_median(trial *t, const operand *input, int dim, bool skips_nans);
void check_quantile(trial *t, const operand *input, const operand *q, int dim, bool skips_nans);
void check_topk(trial *t, operand *input, int64_t k, int dim, bool largest, bool sorted);
void check_unique(trial *t, const operand *input, int dim, bool consecutive, bool wants_inverse);

#endif
