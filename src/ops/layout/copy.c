/* copy, cast, clone and fill. */
#include "ops/shared/common.h"

static opsift_status copy(struct call *call, const opsift_tensor *source_tensor,
                          const opsift_tensor *target_tensor) {
    struct view source, target;
    TRY(call_input(call, "target", target_tensor, &target));
    TRY(call_operand(call, "source", source_tensor, &source));
    TRY(check_castable(call, source.dtype, target.dtype));
    TRY(check_broadcasts_to(call, &source, &target));
    source.may_be_output = source.dtype == target.dtype;
    TRY(check_target(call, &target));
    return source.data == target.data ? OPSIFT_OK : copy_view(call, &target, &source);
}

opsift_status opsift_copy(const opsift_context *context, const opsift_tensor *source,
                          const opsift_tensor *target) {
    struct call call;
    call_begin(&call, context, "copy");
    return call_end(&call, copy(&call, source, target));
}

static opsift_status copy_out(struct call *call, const struct view *input, opsift_dtype dtype,
                              opsift_memory_format format, opsift_tensor *out_tensor) {
    struct view out;
    view_start_like(&out, "out", dtype, input);
    if (format == OPSIFT_PRESERVE_FORMAT)
        layout_like(&out, input);
    else if (format == OPSIFT_CONTIGUOUS_FORMAT)
        layout_row_major(&out);
    else if (format != OPSIFT_CHANNELS_LAST)
        return FAIL(call, PARAMETER, "format is not valid: %d", (int)format);
    else if (input->ndim == 4 || input->ndim == 5)
        layout_channels_last(&out);
    else
        return FAIL(call, VALUE, "channels last needs 4 or 5 dimensions, not %d", input->ndim);
    TRY(call_output(call, out_tensor, &out));
    if (dtype == OPSIFT_BOOL && input->dtype == OPSIFT_BOOL)
        return copy_truth_values(call, &out, input);
    return copy_view(call, &out, input);
}

static opsift_status cast(struct call *call, const opsift_tensor *input_tensor, opsift_dtype dtype,
                          opsift_tensor *out) {
    struct view input;
    TRY(call_input(call, "input", input_tensor, &input));
    if (!dtype_is_valid(dtype))
        return FAIL(call, PARAMETER, "dtype is not valid: %d", (int)dtype);
    TRY(check_castable(call, input.dtype, dtype));
    return copy_out(call, &input, dtype, OPSIFT_PRESERVE_FORMAT, out);
}

opsift_status opsift_cast(const opsift_context *context, const opsift_tensor *input,
                          opsift_dtype dtype, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "cast");
    return call_end(&call, cast(&call, input, dtype, out));
}

static opsift_status clone_as(struct call *call, const opsift_tensor *input_tensor,
                              opsift_memory_format format, opsift_tensor *out) {
    struct view input;
    TRY(call_input(call, "input", input_tensor, &input));
    return copy_out(call, &input, input.dtype, format, out);
}

opsift_status opsift_clone(const opsift_context *context, const opsift_tensor *input,
                           opsift_memory_format format, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "clone");
    return call_end(&call, clone_as(&call, input, format, out));
}

static opsift_status fill(struct call *call, const opsift_tensor *target_tensor,
                          const opsift_tensor *value_tensor) {
    struct view target;
    struct value value;
    TRY(call_input(call, "target", target_tensor, &target));
    TRY(call_value(call, "value", value_tensor, target.dtype, &value));
    return copy_to_target(call, &target, &value.view);
}

opsift_status opsift_fill(const opsift_context *context, const opsift_tensor *target,
                          const opsift_tensor *value) {
    struct call call;
    call_begin(&call, context, "fill");
    return call_end(&call, fill(&call, target, value));
}
