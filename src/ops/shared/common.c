#include "ops/shared/common.h"

opsift_status wrap_dim(const struct call *call, int ndim, int *dim) {
    const int count = ndim > 0 ? ndim : 1;
    if (*dim < -count || *dim >= count)
        return FAIL(call, INDEX, "dim %d is out of range [%d, %d]", *dim, -count, count - 1);
    if (*dim < 0)
        *dim += count;
    return OPSIFT_OK;
}

opsift_status check_list(const struct call *call, const opsift_tensor *tensors, int64_t count,
                         int64_t least) {
    if (count < least)
        return FAIL(call, VALUE,
                    "the count of tensors is %" PRId64 ", and must be at least %" PRId64, count,
                    least);
    return tensors || count == 0 ? OPSIFT_OK : FAIL(call, PARAMETER, "the list of tensors is NULL");
}

opsift_status check_dtype(const struct call *call, const struct view *view, opsift_dtype dtype) {
    if (view->dtype != dtype)
        return FAIL(call, TYPE, "%s must be %s, not %s", view->name, opsift_dtype_name(dtype),
                    opsift_dtype_name(view->dtype));
    return OPSIFT_OK;
}

opsift_status check_not_float8(const struct call *call, const struct view *view) {
    if (dtype_is_float8(view->dtype))
        return FAIL(call, TYPE, "%s is %s, which can only be moved", view->name,
                    opsift_dtype_name(view->dtype));
    return OPSIFT_OK;
}

opsift_status check_ordered(const struct call *call, const struct view *view) {
    if (dtype_kind(view->dtype) == KIND_COMPLEX)
        return FAIL(call, TYPE, "%s is %s, which has no order", view->name,
                    opsift_dtype_name(view->dtype));
    return check_not_float8(call, view);
}

opsift_status check_target(const struct call *call, const struct view *target) {
    if (overlaps_itself(target))
        return FAIL(call, VALUE, "%s overlaps itself", target->name);
    return call_check_writable(call, target);
}

opsift_status broadcast_with(const struct call *call, struct view *result,
                             const struct view *other) {
    if (!view_broadcast_with(result, other))
        return FAIL(call, VALUE, "%s has shape %s, which does not broadcast with %s", other->name,
                    SHAPE_OF(other), SHAPE_OF(result));
    return OPSIFT_OK;
}

opsift_status check_broadcasts_to(const struct call *call, const struct view *view,
                                  const struct view *target) {
    if (!view_broadcasts_to(view, target))
        return FAIL(call, VALUE, "%s has shape %s, which does not broadcast to the %s of %s",
                    view->name, SHAPE_OF(view), SHAPE_OF(target), target->name);
    return OPSIFT_OK;
}

void start_result(struct view *result, const char *name, opsift_dtype dtype, int ndim,
                  const int64_t *shape) {
    view_start(result, name, NULL, dtype);
    for (int dim = 0; dim < ndim; dim++)
        view_append(result, shape[dim], 0);
    layout_row_major(result);
}

opsift_status scratch_view(struct call *call, struct view *view) {
    layout_row_major(view);
    view->device = call->device;
    view->data = call_scratch(call, view_count(view), view_width(view));
    return view->data ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

opsift_status copy_to_scratch(struct call *call, const struct view *view, struct view *copy) {
    view_start_like(copy, view->name, view->dtype, view);
    TRY(scratch_view(call, copy));
    return copy_view(call, copy, view);
}

opsift_status flatten(struct call *call, const struct view *view, struct view *flat) {
    int64_t stride;
    if (view_flat_stride(view, 0, view->ndim, &stride)) {
        view_copy(flat, view);
    } else {
        TRY(copy_to_scratch(call, view, flat));
        stride = 1;
    }
    flat->ndim = 0;
    view_append(flat, view_count(view), stride);
    return OPSIFT_OK;
}

opsift_status copy_view(struct call *call, const struct view *to, const struct view *from) {
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, to, from);
    return loop.count > 0 ? kernels_for(call)->copy(call, &loop) : OPSIFT_OK;
}

opsift_status copy_to_target(struct call *call, const struct view *target,
                             const struct view *from) {
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, target, from);
    loop.is_serial = overlaps_itself(target);
    return loop.count > 0 ? kernels_for(call)->copy(call, &loop) : OPSIFT_OK;
}

opsift_status where_view(struct call *call, const struct view *out, const struct view *condition,
                         const struct view *a, const struct view *b) {
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, out, condition, a, b);
    return loop.count > 0 ? kernels_for(call)->where(call, &loop) : OPSIFT_OK;
}

opsift_status copy_truth_values(struct call *call, const struct view *to, const struct view *from) {
    struct value yes, no;
    value_zero(&yes, OPSIFT_BOOL);
    value_zero(&no, OPSIFT_BOOL);
    yes.bytes[0] = 1;
    return where_view(call, to, from, &yes.view, &no.view);
}

const struct view *as_if_cast(const struct view *view, opsift_dtype dtype, struct view *dense) {
    if (view->dtype == dtype)
        return view;
    view_start_like(dense, view->name, dtype, view);
    layout_like(dense, view);
    return dense;
}
