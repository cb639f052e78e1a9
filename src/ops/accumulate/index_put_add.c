/* x[indices] += values, where an index that repeats adds each of its values. It is the backward of
 * x[indices]. */
#include "ops/accumulate/cells.h"
#include "ops/index/subscript.h"

/* Adds to the subscript's tensor, which unless `is_copy` is the caller's. */
OWN_FRAME opsift_status add_values(struct call *call, struct subscript *subscript,
                                   const struct view *values, bool is_copy) {
    struct indexed indexed;
    TRY(index_by_subscript(call, subscript, &indexed));
    indexed.base.name = "the selection";
    TRY(check_broadcasts_to(call, values, &indexed.base));
    if (!is_copy)
        TRY(check_indices(call, &indexed));
    /* Numbers alone leave no index for the kernel, so it gets one that leads nowhere else. */
    int64_t zero = 0;
    if (subscript->count == 0) {
        view_start(subscript->indices, "index", &zero, OPSIFT_INT64);
        indexed.indices[0] = subscript->indices;
        indexed.axes[0] = (struct axis){.size = 1};
        indexed.index_count = 1;
    }
    indexed.combination = &(struct combination){.op = COMBINE_ADD};
    return write_indexed(call, &indexed, values);
}

OWN_FRAME opsift_status add_to_copy(struct call *call, struct subscript *subscript,
                                    const struct view *values) {
    struct view target, *const cells = &subscript->tensor;
    view_copy(&target, &subscript->tensor);
    TRY(scratch_cells(call, &target, COMBINE_ADD, cells));
    TRY(copy_view(call, cells, &target));
    TRY(add_values(call, subscript, values, true));
    return copy_view(call, &target, cells);
}

static opsift_status index_put_add(struct call *call, const opsift_tensor *target, int dim,
                                   const opsift_tensor *indices, int count,
                                   const opsift_tensor *values_tensor) {
    struct subscript subscript;
    struct value values;
    TRY(take_subscript(call, &subscript, "target", target, dim, indices, count, LONE_MASK_EXPANDS));
    TRY(check_accumulates(call, &subscript.tensor));
    TRY(take_source(call, "values", values_tensor, subscript.tensor.dtype, &values));
    TRY(check_target(call, &subscript.tensor));
    int64_t index_bytes = 0;
    for (int i = 0; i < subscript.count; i++)
        index_bytes += stored_bytes(&subscript.indices[i]);
    return needs_copy(call, &subscript.tensor, COMBINE_ADD, index_bytes)
               ? add_to_copy(call, &subscript, &values.view)
               : add_values(call, &subscript, &values.view, false);
}

opsift_status opsift_index_put_add_(const opsift_context *context, const opsift_tensor *target,
                                    int dim, const opsift_tensor *indices, int count,
                                    const opsift_tensor *values) {
    struct call call;
    call_begin(&call, context, "index_put_add_");
    return call_end(&call, index_put_add(&call, target, dim, indices, count, values));
}
