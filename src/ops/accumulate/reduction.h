/* The steps of scatter_reduce that follow the check of its arguments. scatter_add, index_add and
 * index_reduce are the same operator in other forms. */
#ifndef OPSIFT_OPS_ACCUMULATE_REDUCTION_H
#define OPSIFT_OPS_ACCUMULATE_REDUCTION_H

#include "ops/index/scatter.h"

struct scatter_rule {
    opsift_reduction reduction;
    bool include_self;
    const opsift_tensor *alpha; /* a factor for the values of a sum, or NULL */
    bool in_place;
};

/* Unless it works in place, it takes a row-major output, which may be the input. */
opsift_status reduce_scattered(struct call *call, struct scatter *scatter, struct scatter_rule rule,
                               opsift_tensor *out_tensor) PRIVATE(reduce_scattered);

INLINE const char *name_of_input(struct scatter_rule rule) {
    return rule.in_place ? "target" : "input";
}

#endif
