/* How a call takes its inputs and outputs. */
#include "core/call.h"
#include "core/layout.h"
#include "core/overlap.h"

#include <stdio.h>

/* Sums of a few byte offsets below this limit cannot overflow. */
#define MAX_BYTES ((int64_t)1 << 60)

opsift_status call_check_size(const struct call *call, const struct view *view) {
    int64_t bytes = view_width(view);
    for (int dim = 0; dim < view->ndim; dim++)
        if (__builtin_mul_overflow(bytes, max64(view->shape[dim], 1), &bytes) || bytes > MAX_BYTES)
            return FAIL(call, PARAMETER, "the size of %s overflows: its shape is %s", view->name,
                        SHAPE_OF(view));
    return OPSIFT_OK;
}

static opsift_status read_strides(const struct call *call, const int64_t *strides,
                                  struct view *view) {
    const int64_t width = view_width(view);
    int64_t span = 0;
    for (int dim = 0; dim < view->ndim; dim++) {
        const int64_t stride = strides[dim];
        int64_t extent;
        const bool fits =
            !__builtin_mul_overflow(stride, max64(view->shape[dim] - 1, 1) * width, &extent) &&
            extent >= span - MAX_BYTES && extent <= MAX_BYTES - span;
        if (!fits && view->shape[dim] > 1)
            return FAIL(call, PARAMETER, "the extent of %s overflows: stride %d is %" PRId64,
                        view->name, dim, stride);
        view->strides[dim] = fits ? stride : 0;
        span += view->shape[dim] > 1 ? abs64(extent) : 0;
    }
    return OPSIFT_OK;
}

/* The fast path for reading a shape and strides. Nothing can overflow while the count, the sizes
 * and the strides are all small and not negative. Returns false if one is not. */
INLINE bool read_if_small(const opsift_tensor *tensor, struct view *view) {
    const uint64_t limit = (uint64_t)1 << 27;
    uint64_t count = 1, bits = 0;
    for (int dim = 0; dim < tensor->ndim; dim++) {
        view->shape[dim] = tensor->shape[dim];
        view->strides[dim] = tensor->strides[dim];
        count *= (uint64_t)max64(view->shape[dim], 1);
        bits |= (uint64_t)view->shape[dim] | (uint64_t)view->strides[dim] | count;
    }
    view->ndim = bits < limit ? tensor->ndim : 0;
    return bits < limit;
}

opsift_status call_view(const struct call *call, const char *name, const opsift_tensor *tensor,
                        struct view *view) {
    if (!tensor)
        return FAIL(call, PARAMETER, "%s is NULL", name);
    if (!dtype_is_valid(tensor->dtype))
        return FAIL(call, PARAMETER, "%s has no valid dtype: %d", name, (int)tensor->dtype);
    if (tensor->ndim < 0 || tensor->ndim > (tensor->is_number ? 0 : OPSIFT_MAX_DIMS))
        return FAIL(call, PARAMETER, "%s has %d dimensions, and the limit is %d", name,
                    tensor->ndim, tensor->is_number ? 0 : OPSIFT_MAX_DIMS);
    if (tensor->ndim > 0 && !tensor->shape)
        return FAIL(call, PARAMETER, "the shape of %s is NULL", name);
    if (!is_valid_device(tensor->device))
        return FAIL(call, PARAMETER, "%s has no valid device: %d", name, (int)tensor->device.type);

    view_start(view, name, tensor->data, tensor->dtype);
    view->device = tensor->device;
    view->is_number = tensor->is_number;
    if (tensor->data && (tensor->strides || tensor->ndim == 0) && read_if_small(tensor, view))
        return OPSIFT_OK;
    for (int dim = 0; dim < tensor->ndim; dim++) {
        if (tensor->shape[dim] < 0)
            return FAIL(call, PARAMETER, "%s has a negative size: its shape is %s", name,
                        SHAPE_OF(tensor));
        view_append(view, tensor->shape[dim], 0);
    }
    TRY(call_check_size(call, view));
    if (!tensor->data && view_count(view) > 0)
        return FAIL(call, PARAMETER, "the data of %s is NULL", name);
    if (tensor->strides)
        return read_strides(call, tensor->strides, view);
    layout_row_major(view);
    return OPSIFT_OK;
}

opsift_status call_item_view(const struct call *call, const char *noun,
                             const opsift_tensor *tensors, int64_t i, struct view *view) {
    const opsift_status status = call_view(call, noun, &tensors[i], view);
    /* Formatting the number is slow, so only a failed check is repeated with it. */
    if (UNLIKELY(status != OPSIFT_OK)) {
        char name[64];
        (void)snprintf(name, sizeof name, "%s %" PRId64, noun, i);
        struct view unused;
        (void)call_view(call, name, &tensors[i], &unused);
    }
    return status;
}

INLINE opsift_status check_on_accelerator(const struct call *call, const struct view *view) {
    return UNLIKELY(!is_host(view->device)) ? call->accelerator->check_view(call, view) : OPSIFT_OK;
}

opsift_status call_use_device(struct call *call, const struct view *view) {
    if (!call->device_source) {
        call->device = view->device;
        call->device_source = view->name;
    } else if (!is_same_device(call->device, view->device)) {
        return FAIL(call, DEVICE, "%s is not on the same device as %s", view->name,
                    call->device_source);
    }
    return check_on_accelerator(call, view);
}

static opsift_status take_input(struct call *call, const char *name, const opsift_tensor *tensor,
                                struct view *view) {
    TRY(call_view(call, name, tensor, view));
    call->views[call->view_count++] = view;
    return OPSIFT_OK;
}

opsift_status call_input(struct call *call, const char *name, const opsift_tensor *tensor,
                         struct view *view) {
    TRY(take_input(call, name, tensor, view));
    return call_use_device(call, view);
}

opsift_status call_operand(struct call *call, const char *name, const opsift_tensor *tensor,
                           struct view *view) {
    TRY(take_input(call, name, tensor, view));
    if (view->ndim == 0 && is_host(view->device))
        return OPSIFT_OK;
    return call_use_device(call, view);
}

opsift_status call_host_input(struct call *call, const char *name, const opsift_tensor *tensor,
                              struct view *view) {
    TRY(take_input(call, name, tensor, view));
    if (!is_host(view->device))
        return FAIL(call, DEVICE, "%s must be on the CPU", name);
    return OPSIFT_OK;
}

opsift_status call_check_apart(const struct call *call, const struct view *written,
                               const struct view *other) {
    const opsift_overlap overlap = find_overlap(written, other);
    if (overlap == OPSIFT_DISJOINT || (overlap == OPSIFT_IDENTICAL && other->may_be_output))
        return OPSIFT_OK;
    return FAIL(call, VALUE, "%s overlaps %s", written->name, other->name);
}

opsift_status call_check_writable(const struct call *call, const struct view *written) {
    for (int i = 0; i < call->view_count; i++)
        if (call->views[i] != written)
            TRY(call_check_apart(call, written, call->views[i]));
    return OPSIFT_OK;
}

static opsift_status create_output(struct call *call, opsift_tensor *argument,
                                   struct view *result) {
    const opsift_factory *const factory = &call->context->outputs;
    const int64_t bytes = view_count(result) * view_width(result);
    opsift_tensor *const tensor = &call->created[call->created_count].tensor;
    *tensor = (opsift_tensor){.dtype = result->dtype,
                              .ndim = result->ndim,
                              .shape = result->shape,
                              .strides = result->strides,
                              .device = result->device,
                              .owner = argument->owner};
    if (!(factory->create
              ? factory->create(factory->user, tensor)
              : owned_tensor_create(&call->context->memory, call->accelerator, tensor, bytes)))
        return FAIL(call, MEMORY, "no memory for %s, of shape %s and %" PRId64 " bytes",
                    result->name, SHAPE_OF(result), bytes);
    call->created[call->created_count++].argument = argument;
    result->data = tensor->data;
    return OPSIFT_OK;
}

static opsift_status use_given_output(struct call *call, opsift_tensor *argument,
                                      struct view *result) {
    struct view given;
    TRY(call_view(call, result->name, argument, &given));
    if (given.dtype != result->dtype)
        return FAIL(call, TYPE, "%s must be %s, not %s", result->name,
                    opsift_dtype_name(result->dtype), opsift_dtype_name(given.dtype));
    if (!is_same_device(given.device, result->device))
        return FAIL(call, DEVICE, "%s is on the wrong device", result->name);
    if (!view_has_shape(&given, result->ndim, result->shape)) {
        if (call->context->outputs.create ? argument->owner != NULL : is_owned_tensor(argument))
            return create_output(call, argument, result);
        return FAIL(call, VALUE, "%s has shape %s, but the result has shape %s", result->name,
                    SHAPE_OF(&given), SHAPE_OF(result));
    }
    if (overlaps_itself(&given))
        return FAIL(call, VALUE, "%s overlaps itself", result->name);
    view_copy(result, &given);
    return call_check_writable(call, result);
}

static opsift_status take_output(struct call *call, opsift_tensor *argument, struct view *result) {
    if (!argument)
        return FAIL(call, PARAMETER, "%s is NULL", result->name);
    for (int i = 0; i < call->created_count; i++)
        if (call->created[i].argument == argument)
            return FAIL(call, VALUE, "%s overlaps another output", result->name);
    TRY(call_check_size(call, result));
    TRY(argument->dtype ? use_given_output(call, argument, result)
                        : create_output(call, argument, result));
    call->views[call->view_count++] = result;
    return check_on_accelerator(call, result);
}

opsift_status call_output(struct call *call, opsift_tensor *argument, struct view *result) {
    result->device = call->device;
    return take_output(call, argument, result);
}

opsift_status call_host_output(struct call *call, opsift_tensor *argument, struct view *result) {
    result->device = (opsift_device){OPSIFT_CPU, 0};
    return take_output(call, argument, result);
}

/* A factory may resize a given output in place, so only one that was not given is private. */
bool call_is_private(const struct call *call, const struct view *result) {
    for (int i = 0; i < call->created_count; i++)
        if (call->created[i].tensor.data == result->data)
            return !call->created[i].argument->dtype;
    return false;
}
