/* cummax and cummin: the extreme of each line up to each position, and its index. */
#include "ops/order/lines.h"

static opsift_status running_extremes(struct call *call, enum extreme extreme,
                                      const opsift_tensor *input_tensor, int dim,
                                      opsift_tensor *values_tensor, opsift_tensor *indices_tensor) {
    struct view input, values, indices;
    TRY(take_ordered(call, input_tensor, &input, &dim));
    TRY(kernels_for(call)->check_feature(call, FEATURE_EXTREMES, &input));
    start_result(&values, "values", input.dtype, input.ndim, input.shape);
    start_result(&indices, "indices", OPSIFT_INT64, input.ndim, input.shape);
    TRY(call_output(call, values_tensor, &values));
    TRY(call_output(call, indices_tensor, &indices));
    if (view_count(&input) == 0)
        return OPSIFT_OK;
    struct lines lines;
    plan_lines(&lines, dim, &input, &values, &indices);
    TRY(kernels_for(call)->order.running_extremes(call, &lines, extreme));
    return normalize_bools(call, &values);
}

opsift_status opsift_cummax(const opsift_context *context, const opsift_tensor *input, int dim,
                            opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "cummax");
    return call_end(&call, running_extremes(&call, LARGEST, input, dim, values, indices));
}

opsift_status opsift_cummin(const opsift_context *context, const opsift_tensor *input, int dim,
                            opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "cummin");
    return call_end(&call, running_extremes(&call, SMALLEST, input, dim, values, indices));
}
