/* median and nanmedian. */
#include "ops/order/lines.h"

#include <math.h>

/* PyTorch's median of an empty tensor is NaN, cast to the dtype as x86 does it: to the lowest value
 * of int32 and int64, and to 0 in other integers. */
static opsift_status store_median_of_empty(struct call *call, const struct view *out) {
    const bool is_wide_integer = out->dtype == OPSIFT_INT32 || out->dtype == OPSIFT_INT64;
    const double answer = is_wide_integer ? -INFINITY : out->dtype == OPSIFT_BOOL ? 0 : NAN;
    struct value value;
    value_zero(&value, out->dtype);
    convert(value.bytes, out->dtype, &answer, OPSIFT_FLOAT64);
    return copy_view(call, out, &value.view);
}

OWN_FRAME opsift_status median_of_all(struct call *call, const struct view *input,
                                      const struct rank_rule *rule, opsift_tensor *out_tensor) {
    struct view out, line;
    view_start(&out, "values", NULL, input->dtype);
    TRY(call_output(call, out_tensor, &out));
    if (view_count(input) == 0)
        return store_median_of_empty(call, &out);
    TRY(as_one_line(call, input, &line));
    struct lines lines;
    plan_lines(&lines, 0, &line, &out, NULL);
    return kernels_for(call)->order.select(call, &lines, rule);
}

static opsift_status median(struct call *call, enum nan_rule nans,
                            const opsift_tensor *input_tensor, int dim, bool keepdim,
                            opsift_tensor *values, opsift_tensor *indices) {
    static const double half = 0.5;
    const struct rank_rule rule = {
        .nans = nans, .interpolation = OPSIFT_LOWER, .count = 1, .fractions = &half};
    struct view input;
    TRY(take_ordered(call, input_tensor, &input, dim == OPSIFT_ALL_DIMS ? NULL : &dim));
    if (dim == OPSIFT_ALL_DIMS) {
        if (indices)
            return FAIL(call, PARAMETER, "indices must be NULL for the whole tensor");
        return median_of_all(call, &input, &rule, values);
    }
    TRY(check_lines_not_empty(call, &input, dim));
    return select_along(call, &input, dim, keepdim, &rule, values, indices);
}

opsift_status opsift_median(const opsift_context *context, const opsift_tensor *input, int dim,
                            bool keepdim, opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "median");
    return call_end(&call, median(&call, NAN_WINS, input, dim, keepdim, values, indices));
}

opsift_status opsift_nanmedian(const opsift_context *context, const opsift_tensor *input, int dim,
                               bool keepdim, opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "nanmedian");
    return call_end(&call, median(&call, NAN_IS_SKIPPED, input, dim, keepdim, values, indices));
}
