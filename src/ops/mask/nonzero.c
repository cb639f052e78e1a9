/* nonzero and count_nonzero. */
#include "ops/mask/mask.h"

static opsift_status nonzero(struct call *call, const opsift_tensor *input_tensor,
                             opsift_tensor *out_tensor) {
    struct view input, out;
    struct mask_snapshot snapshot;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(check_not_float8(call, &input));
    TRY(snapshot_mask_view(call, &input, &snapshot));
    view_start(&out, "out", NULL, OPSIFT_INT64);
    view_append(&out, snapshot.count, 1);
    view_append(&out, input.ndim, snapshot.count);
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&out) == 0)
        return OPSIFT_OK;
    const struct plane coordinates = {out.data, view_byte_stride(&out, 0),
                                      view_byte_stride(&out, 1), OPSIFT_INT64};
    return kernels_for(call)->nonzero(call, &snapshot, &input, &coordinates);
}

opsift_status opsift_nonzero(const opsift_context *context, const opsift_tensor *input,
                             opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "nonzero");
    return call_end(&call, nonzero(&call, input, out));
}

static opsift_status count_nonzero(struct call *call, const opsift_tensor *input_tensor,
                                   opsift_tensor *out_tensor) {
    struct view input, out;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(check_not_float8(call, &input));
    view_start(&out, "out", NULL, OPSIFT_INT64);
    TRY(call_output(call, out_tensor, &out));
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, &input);
    if (loop.count > 0)
        return kernels_for(call)->count_nonzero(call, &loop, out.data);
    struct value zero;
    value_zero(&zero, OPSIFT_INT64);
    return copy_view(call, &out, &zero.view);
}

opsift_status opsift_count_nonzero(const opsift_context *context, const opsift_tensor *input,
                                   opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "count_nonzero");
    return call_end(&call, count_nonzero(&call, input, out));
}
