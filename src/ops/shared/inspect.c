/* The public building blocks that touch no element. */
#include "ops/shared/common.h"

const char *opsift_version(void) {
    return OPSIFT_VERSION;
}

opsift_status opsift_synchronize(const opsift_context *context, opsift_device device) {
    struct call call;
    call_begin(&call, context, "synchronize");
    if (!is_valid_device(device))
        return FAIL(&call, PARAMETER, "device is not valid: %d", (int)device.type);
    call.device = device;
    return kernels_for(&call)->synchronize(&call);
}

opsift_status opsift_broadcast_shape(const opsift_tensor *tensors, int64_t count, int *ndim,
                                     int64_t *shape) {
    struct call call;
    call_begin(&call, NULL, "broadcast_shape");
    TRY(check_list(&call, tensors, count, 0));
    if (!ndim || !shape)
        return FAIL(&call, PARAMETER, "%s is NULL", ndim ? "shape" : "ndim");
    struct view result, tensor;
    view_start(&result, "the result", NULL, OPSIFT_BOOL);
    for (int64_t i = 0; i < count; i++) {
        TRY(call_item_view(&call, "tensor", tensors, i, &tensor));
        TRY(broadcast_with(&call, &result, &tensor));
    }
    *ndim = result.ndim;
    memcpy(shape, result.shape, (size_t)result.ndim * sizeof *shape);
    return OPSIFT_OK;
}

opsift_status opsift_result_type(const opsift_tensor *tensors, int64_t count, opsift_dtype *dtype) {
    struct call call;
    call_begin(&call, NULL, "result_type");
    TRY(check_list(&call, tensors, count, 1));
    if (!dtype)
        return FAIL(&call, PARAMETER, "dtype is NULL");
    struct promotion promotion = {0};
    for (int64_t i = 0; i < count; i++) {
        struct view tensor;
        TRY(call_item_view(&call, "tensor", tensors, i, &tensor));
        promotion_add(&promotion, &tensors[i]);
    }
    const opsift_dtype result = promotion_result(&promotion);
    if (!result)
        return FAIL(&call, TYPE, "the tensors have no common dtype; the first is %s, the last %s",
                    opsift_dtype_name(tensors[0].dtype),
                    opsift_dtype_name(tensors[count - 1].dtype));
    *dtype = result;
    return OPSIFT_OK;
}

opsift_status opsift_find_overlap(const opsift_tensor *a, const opsift_tensor *b,
                                  opsift_overlap *overlap) {
    struct call call;
    struct view first, second;
    call_begin(&call, NULL, "find_overlap");
    TRY(call_view(&call, "a", a, &first));
    TRY(call_view(&call, "b", b, &second));
    if (!overlap)
        return FAIL(&call, PARAMETER, "overlap is NULL");
    *overlap = find_overlap(&first, &second);
    return OPSIFT_OK;
}

static opsift_status prepare_output(struct call *call, const opsift_tensor *like,
                                    opsift_tensor *out) {
    if (!like)
        return FAIL(call, PARAMETER, "like is NULL");
    opsift_tensor described = *like;
    described.data = &described; /* never read, but a view must have some */
    described.strides = NULL;
    struct view result;
    TRY(call_view(call, "like", &described, &result));
    result.data = NULL;
    TRY(call_use_device(call, &result));
    result.name = "out";
    return call_output(call, out, &result);
}

opsift_status opsift_prepare_output(const opsift_context *context, const opsift_tensor *like,
                                    opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "prepare_output");
    return call_end(&call, prepare_output(&call, like, out));
}
