/* What the operators that order elements along a dimension share. A line is the vector of elements
 * along that dimension. */
#ifndef OPSIFT_OPS_ORDER_LINES_H
#define OPSIFT_OPS_ORDER_LINES_H

#include "ops/shared/common.h"

/* Takes an input whose dtype has an order, and a dimension of it unless `dim` is NULL. */
opsift_status take_ordered(struct call *call, const opsift_tensor *tensor, struct view *input,
                           int *dim) PRIVATE(take_ordered);

/* The lines along `dim`. The outputs have the input's rank, or are 0-d; `indices` may be NULL. */
void plan_lines(struct lines *lines, int dim, const struct view *input, const struct view *values,
                const struct view *indices) PRIVATE(plan_lines);

/* Takes an output with one element for each line along `dim` or OPSIFT_ALL_DIMS. `result` leaves as
 * plan_lines() wants it. */
opsift_status take_reduced_output(struct call *call, opsift_tensor *tensor, const char *name,
                                  opsift_dtype dtype, const struct view *input, int dim,
                                  bool keepdim, struct view *result) PRIVATE(take_reduced_output);

/* Stores the one element of each line that `rule` asks for, and its index. */
opsift_status select_along(struct call *call, const struct view *input, int dim, bool keepdim,
                           const struct rank_rule *rule, opsift_tensor *values,
                           opsift_tensor *indices) PRIVATE(select_along);

/* The elements of `input` as one line, in any order. */
opsift_status as_one_line(struct call *call, const struct view *input, struct view *line)
    PRIVATE(as_one_line);

opsift_status check_k(const struct call *call, int64_t k, int least, const struct view *input,
                      int dim) PRIVATE(check_k);

opsift_status check_lines_not_empty(const struct call *call, const struct view *input, int dim)
    PRIVATE(check_lines_not_empty);

#endif
