/* What all scatters that accumulate share. A cell is where the values for one element meet: the
 * element itself, or its place in a copy of the tensor in scratch. */
#ifndef OPSIFT_OPS_ACCUMULATE_CELLS_H
#define OPSIFT_OPS_ACCUMULATE_CELLS_H

#include "ops/index/indexed.h"

/* Checks that the device accumulates, and that `input` holds numbers to do it with. */
INLINE opsift_status check_accumulates(const struct call *call, const struct view *input) {
    TRY(kernels_for(call)->check_feature(call, FEATURE_ACCUMULATE, input));
    return check_not_float8(call, input);
}

/* The bytes that a check of `index` reads. */
INLINE int64_t stored_bytes(const struct view *index) {
    int64_t bytes = view_width(index);
    for (int dim = 0; dim < index->ndim; dim++)
        bytes *= index->strides[dim] != 0 ? index->shape[dim] : 1;
    return bytes;
}

/* Whether the cells of `tensor` are to be a copy. They must be if they are wider than its elements.
 * A copy also spares the first check of `index_bytes`, since a bad index may spoil it. */
INLINE bool needs_copy(const struct call *call, const struct view *tensor, enum combine_op op,
                       int64_t index_bytes) {
    return cell_dtype(op, tensor->dtype) != tensor->dtype ||
           kernels_for(call)->costs.prefers_copy_to_check(view_count(tensor) * view_width(tensor),
                                                          index_bytes);
}

/* Takes the scratch for that copy. */
INLINE opsift_status scratch_cells(struct call *call, const struct view *tensor, enum combine_op op,
                                   struct view *cells) {
    view_start_like(cells, tensor->name, cell_dtype(op, tensor->dtype), tensor);
    return scratch_view(call, cells);
}

#endif
