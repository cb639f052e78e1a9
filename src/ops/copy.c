/* copy, cast and fill. */
#include "ops/common.h"

static opsift_status copy(struct call *call, const opsift_tensor *source_tensor,
                          const opsift_tensor *target_tensor) {
    struct view source, target;
    TRY(call_input(call, "target", target_tensor, &target));
    TRY(call_operand(call, "source", source_tensor, &source));
    TRY(check_castable(call, source.dtype, target.dtype));
    TRY(check_broadcasts_to(call, &source, &target));
    if (overlaps_itself(&target))
        return FAIL(call, VALUE, "target overlaps itself");
    if (source.dtype == target.dtype && find_overlap(&source, &target) == OPSIFT_IDENTICAL)
        return OPSIFT_OK;
    TRY(call_check_writable(call, &target));
    return copy_view(call, &target, &source);
}

opsift_status opsift_copy(const opsift_context *context, const opsift_tensor *source,
                          const opsift_tensor *target) {
    struct call call;
    call_begin(&call, context, "copy");
    return call_end(&call, copy(&call, source, target));
}

static opsift_status cast(struct call *call, const opsift_tensor *input_tensor, opsift_dtype dtype,
                          opsift_tensor *out_tensor) {
    struct view input, out;
    TRY(call_input(call, "input", input_tensor, &input));
    if (!dtype_is_valid(dtype))
        return FAIL(call, PARAMETER, "dtype is not valid: %d", (int)dtype);
    TRY(check_castable(call, input.dtype, dtype));
    view_start_like(&out, "out", dtype, &input);
    layout_like(&out, &input);
    TRY(call_output(call, out_tensor, &out));
    return copy_view(call, &out, &input);
}

opsift_status opsift_cast(const opsift_context *context, const opsift_tensor *input,
                          opsift_dtype dtype, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "cast");
    return call_end(&call, cast(&call, input, dtype, out));
}

static opsift_status fill(struct call *call, const opsift_tensor *target_tensor,
                          const opsift_tensor *value_tensor) {
    struct view target;
    struct value value;
    TRY(call_input(call, "target", target_tensor, &target));
    TRY(call_value(call, "value", value_tensor, target.dtype, &value));
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, &target, &value.view);
    loop.is_serial = overlaps_itself(&target);
    return loop.count > 0 ? kernels_for(call)->copy(call, &loop) : OPSIFT_OK;
}

opsift_status opsift_fill(const opsift_context *context, const opsift_tensor *target,
                          const opsift_tensor *value) {
    struct call call;
    call_begin(&call, context, "fill");
    return call_end(&call, fill(&call, target, value));
}
