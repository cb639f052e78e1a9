/* max, min, argmax, argmin and aminmax: the first extreme of each line, or of the whole tensor. */
#include "ops/order/lines.h"

/* One or two results, as the caller and the kernel know them. */
struct results {
    int count;
    const char *names[2];
    opsift_tensor *tensors[2];
    struct extreme_output outputs[2];
};

/* Makes `input` a single line. An index counts in row-major order, but values take any order. */
OWN_FRAME opsift_status make_one_line(struct call *call, const struct results *results,
                                      struct view *input) {
    struct view line;
    TRY((results->outputs[results->count - 1].is_index ? flatten : as_one_line)(call, input,
                                                                                &line));
    view_copy(input, &line);
    return OPSIFT_OK;
}

static opsift_status extremes(struct call *call, const opsift_tensor *input_tensor, int dim,
                              bool keepdim, const struct results *results) {
    const bool is_whole = dim == OPSIFT_ALL_DIMS;
    struct view input, outputs[2];
    TRY(take_ordered(call, input_tensor, &input, is_whole ? NULL : &dim));
    TRY(kernels_for(call)->check_feature(call, FEATURE_EXTREMES, &input));
    if (!is_whole)
        TRY(check_lines_not_empty(call, &input, dim));
    else if (view_count(&input) == 0)
        return FAIL(call, INDEX, "input is empty: it has shape %s", SHAPE_OF(&input));
    for (int i = 0; i < results->count; i++)
        TRY(take_reduced_output(call, results->tensors[i], results->names[i],
                                results->outputs[i].is_index ? OPSIFT_INT64 : input.dtype, &input,
                                dim, keepdim, &outputs[i]));
    if (view_count(&input) == 0)
        return OPSIFT_OK;
    if (is_whole)
        TRY(make_one_line(call, results, &input));

    struct lines lines;
    plan_lines(&lines, is_whole ? 0 : dim, &input, &outputs[0],
               results->count > 1 ? &outputs[1] : NULL);
    TRY(kernels_for(call)->order.extremes(call, &lines, results->outputs));
    for (int i = 0; i < results->count; i++)
        TRY(normalize_bools(call, &outputs[i]));
    return OPSIFT_OK;
}

static opsift_status call_extremes(const opsift_context *context, const char *name,
                                   const opsift_tensor *input, int dim, bool keepdim,
                                   struct results results) {
    struct call call;
    call_begin(&call, context, name);
    return call_end(&call, extremes(&call, input, dim, keepdim, &results));
}

static struct results values_and_indices(enum extreme extreme, opsift_tensor *values,
                                         opsift_tensor *indices) {
    return (struct results){indices ? 2 : 1,
                            {"values", "indices"},
                            {values, indices},
                            {{extreme, false}, {extreme, true}}};
}

static struct results indices_alone(enum extreme extreme, opsift_tensor *indices) {
    return (struct results){1, {"indices"}, {indices}, {{extreme, true}}};
}

opsift_status opsift_max(const opsift_context *context, const opsift_tensor *input, int dim,
                         bool keepdim, opsift_tensor *values, opsift_tensor *indices) {
    return call_extremes(context, "max", input, dim, keepdim,
                         values_and_indices(LARGEST, values, indices));
}

opsift_status opsift_min(const opsift_context *context, const opsift_tensor *input, int dim,
                         bool keepdim, opsift_tensor *values, opsift_tensor *indices) {
    return call_extremes(context, "min", input, dim, keepdim,
                         values_and_indices(SMALLEST, values, indices));
}

opsift_status opsift_argmax(const opsift_context *context, const opsift_tensor *input, int dim,
                            bool keepdim, opsift_tensor *indices) {
    return call_extremes(context, "argmax", input, dim, keepdim, indices_alone(LARGEST, indices));
}

opsift_status opsift_argmin(const opsift_context *context, const opsift_tensor *input, int dim,
                            bool keepdim, opsift_tensor *indices) {
    return call_extremes(context, "argmin", input, dim, keepdim, indices_alone(SMALLEST, indices));
}

opsift_status opsift_aminmax(const opsift_context *context, const opsift_tensor *input, int dim,
                             bool keepdim, opsift_tensor *min, opsift_tensor *max) {
    const struct results both = {
        2, {"min", "max"}, {min, max}, {{SMALLEST, false}, {LARGEST, false}}};
    return call_extremes(context, "aminmax", input, dim, keepdim, both);
}
