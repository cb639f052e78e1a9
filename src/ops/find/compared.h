/* What the operators that look for one tensor's values in another share. */
#ifndef OPSIFT_OPS_FIND_COMPARED_H
#define OPSIFT_OPS_FIND_COMPARED_H

#include "ops/shared/dense.h"

/* Takes an input or a number whose dtype has an order. */
opsift_status take_compared(struct call *call, const char *name, const opsift_tensor *tensor,
                            struct view *view) PRIVATE(take_compared);

/* Gives a 0-d `view` the dtype of `other`, if that holds its value or PyTorch would round it to
 * that. `bytes` is room for the new element. Call it once the outputs are taken. */
void adopt_dtype(struct view *view, const struct view *other, char bytes[MAX_WIDTH])
    PRIVATE(adopt_dtype);

#endif
