/* kthvalue: the k-th smallest element of each line, counting from 1, and its index. */
#include "ops/order/lines.h"

static opsift_status kthvalue(struct call *call, const opsift_tensor *input_tensor, int64_t k,
                              int dim, bool keepdim, opsift_tensor *values,
                              opsift_tensor *indices) {
    struct view input;
    TRY(take_ordered(call, input_tensor, &input, &dim));
    TRY(check_lines_not_empty(call, &input, dim));
    TRY(check_k(call, k, 1, &input, dim));
    const struct rank_rule rule = {
        .nans = NAN_IS_LARGEST, .interpolation = OPSIFT_LOWER, .count = 1, .rank = k - 1};
    return select_along(call, &input, dim, keepdim, &rule, values, indices);
}

opsift_status opsift_kthvalue(const opsift_context *context, const opsift_tensor *input, int64_t k,
                              int dim, bool keepdim, opsift_tensor *values,
                              opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "kthvalue");
    return call_end(&call, kthvalue(&call, input, k, dim, keepdim, values, indices));
}
