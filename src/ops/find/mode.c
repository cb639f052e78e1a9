/* mode: the most frequent element of each line, and its last index. */
#include "ops/order/lines.h"

static opsift_status mode(struct call *call, const opsift_tensor *input_tensor, int dim,
                          bool keepdim, opsift_tensor *values_tensor,
                          opsift_tensor *indices_tensor) {
    struct view input, values, indices;
    TRY(take_ordered(call, input_tensor, &input, &dim));
    TRY(kernels_for(call)->check_feature(call, FEATURE_MODE, &input));
    TRY(check_lines_not_empty(call, &input, dim));
    TRY(take_reduced_output(call, values_tensor, "values", input.dtype, &input, dim, keepdim,
                            &values));
    TRY(take_reduced_output(call, indices_tensor, "indices", OPSIFT_INT64, &input, dim, keepdim,
                            &indices));
    if (view_count(&input) == 0)
        return OPSIFT_OK;
    struct lines lines;
    plan_lines(&lines, dim, &input, &values, &indices);
    TRY(kernels_for(call)->order.mode(call, &lines));
    return normalize_bools(call, &values);
}

opsift_status opsift_mode(const opsift_context *context, const opsift_tensor *input, int dim,
                          bool keepdim, opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "mode");
    return call_end(&call, mode(&call, input, dim, keepdim, values, indices));
}
