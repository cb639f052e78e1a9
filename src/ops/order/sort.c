/* sort, argsort and topk: all or the first k entries of a stable sort. */
#include "ops/order/lines.h"

/* `values` arrives with the shape and layout of both outputs. */
static opsift_status sort_along(struct call *call, struct view *input, int dim,
                                const struct sorting *sorting, struct view *values,
                                opsift_tensor *values_tensor, opsift_tensor *indices_tensor) {
    struct view indices, original;
    view_start_like(&indices, "indices", OPSIFT_INT64, values);
    input->may_be_output = true;
    if (!sorting->skips_values)
        TRY(call_output(call, values_tensor, values));
    input->may_be_output = false;
    if (!sorting->skips_indices)
        TRY(call_output(call, indices_tensor, &indices));
    if (view_count(values) == 0)
        return OPSIFT_OK;
    if (values->data == input->data) {
        TRY(copy_to_scratch(call, input, &original));
        input = &original;
    }
    struct lines lines;
    plan_lines(&lines, dim, input, sorting->skips_values ? &indices : values,
               sorting->skips_indices ? NULL : &indices);
    TRY(kernels_for(call)->order.sort(call, &lines, sorting));
    return sorting->skips_values ? OPSIFT_OK : normalize_bools(call, values);
}

static opsift_status sort(struct call *call, const opsift_tensor *input_tensor, int dim,
                          struct sorting sorting, opsift_tensor *values_tensor,
                          opsift_tensor *indices_tensor) {
    struct view input, values;
    TRY(take_ordered(call, input_tensor, &input, &dim));
    sorting.k = size_along(&input, dim);
    view_start_like(&values, "values", input.dtype, &input);
    layout_like(&values, &input);
    return sort_along(call, &input, dim, &sorting, &values, values_tensor, indices_tensor);
}

opsift_status opsift_sort(const opsift_context *context, const opsift_tensor *input, int dim,
                          bool descending, opsift_tensor *values, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "sort");
    const struct sorting sorting = {.descending = descending, .skips_indices = !indices};
    return call_end(&call, sort(&call, input, dim, sorting, values, indices));
}

opsift_status opsift_argsort(const opsift_context *context, const opsift_tensor *input, int dim,
                             bool descending, opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "argsort");
    const struct sorting sorting = {.descending = descending, .skips_values = true};
    return call_end(&call, sort(&call, input, dim, sorting, NULL, indices));
}

static opsift_status topk(struct call *call, const opsift_tensor *input_tensor, int dim,
                          struct sorting sorting, opsift_tensor *values_tensor,
                          opsift_tensor *indices_tensor) {
    struct view input, values;
    TRY(take_ordered(call, input_tensor, &input, &dim));
    TRY(check_k(call, sorting.k, 0, &input, dim));
    view_start_like(&values, "values", input.dtype, &input);
    values.shape[dim] = sorting.k;
    layout_row_major(&values);
    /* A 0-d input gives a 0-d result, even for k = 0. */
    if (input.ndim == 0)
        sorting.k = 1;
    return sort_along(call, &input, dim, &sorting, &values, values_tensor, indices_tensor);
}

opsift_status opsift_topk(const opsift_context *context, const opsift_tensor *input, int64_t k,
                          int dim, bool largest, bool sorted, opsift_tensor *values,
                          opsift_tensor *indices) {
    struct call call;
    call_begin(&call, context, "topk");
    const struct sorting sorting = {
        .k = k, .descending = largest, .in_input_order = !sorted && k > OPSIFT_TOPK_ALWAYS_SORTED};
    return call_end(&call, topk(&call, input, dim, sorting, values, indices));
}
