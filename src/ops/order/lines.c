#include "ops/order/lines.h"

opsift_status take_ordered(struct call *call, const opsift_tensor *tensor, struct view *input,
                           int *dim) {
    TRY(call_input(call, "input", tensor, input));
    TRY(check_ordered(call, input));
    return dim ? wrap_dim(call, input->ndim, dim) : OPSIFT_OK;
}

opsift_status check_k(const struct call *call, int64_t k, int least, const struct view *input,
                      int dim) {
    if (k < least || k > size_along(input, dim))
        return FAIL(call, VALUE, "k is %" PRId64 ", outside the range [%d, %" PRId64 "] of dim %d",
                    k, least, size_along(input, dim), dim);
    return OPSIFT_OK;
}

opsift_status check_lines_not_empty(const struct call *call, const struct view *input, int dim) {
    if (size_along(input, dim) == 0)
        return FAIL(call, INDEX, "dim %d is empty: input has shape %s", dim, SHAPE_OF(input));
    return OPSIFT_OK;
}

void plan_lines(struct lines *lines, int dim, const struct view *input, const struct view *values,
                const struct view *indices) {
    struct view starts;
    view_copy(&starts, input);
    const struct view *const operands[] = {&starts, values, indices};
    const int count = indices ? 3 : 2;
    lines->length = size_along(input, dim);
    for (int i = 0; i < count; i++)
        lines->strides[i] = operands[i]->ndim > 0 ? view_byte_stride(operands[i], dim) : 0;
    starts.shape[dim] = 1;
    loop_over(&lines->starts, MEMORY_ORDER, operands, count);
}

/* The same elements in memory order, in as few dimensions as their strides allow. */
OWN_FRAME void merge_dims_in_memory_order(struct view *merged, const struct view *input) {
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, input);
    view_copy(merged, input);
    merged->ndim = 0;
    for (int dim = loop.ndim - 1; dim >= 0; dim--)
        view_append(merged, loop.dims[dim].size, loop.dims[dim].strides[0] / view_width(input));
}

opsift_status as_one_line(struct call *call, const struct view *input, struct view *line) {
    struct view merged;
    merge_dims_in_memory_order(&merged, input);
    return flatten(call, &merged, line);
}

/* The one element is 0-d for the kernel, whatever shape the caller sees. */
static opsift_status take_single_output(struct call *call, opsift_tensor *tensor, const char *name,
                                        opsift_dtype dtype, int ndim, struct view *result) {
    view_start(result, name, NULL, dtype);
    while (result->ndim < ndim)
        view_append(result, 1, 1);
    TRY(call_output(call, tensor, result));
    result->ndim = 0;
    return OPSIFT_OK;
}

opsift_status take_reduced_output(struct call *call, opsift_tensor *tensor, const char *name,
                                  opsift_dtype dtype, const struct view *input, int dim,
                                  bool keepdim, struct view *result) {
    if (dim == OPSIFT_ALL_DIMS)
        return take_single_output(call, tensor, name, dtype, keepdim ? input->ndim : 0, result);
    const bool drops_dim = input->ndim > 0 && !keepdim;
    view_start_like(result, name, dtype, input);
    result->shape[dim] = 1;
    if (drops_dim)
        view_remove(result, dim);
    layout_row_major(result);
    TRY(call_output(call, tensor, result));
    if (drops_dim)
        view_insert(result, dim, 1, 0);
    return OPSIFT_OK;
}

opsift_status select_along(struct call *call, const struct view *input, int dim, bool keepdim,
                           const struct rank_rule *rule, opsift_tensor *values_tensor,
                           opsift_tensor *indices_tensor) {
    struct view values, indices;
    TRY(take_reduced_output(call, values_tensor, "values", input->dtype, input, dim, keepdim,
                            &values));
    TRY(take_reduced_output(call, indices_tensor, "indices", OPSIFT_INT64, input, dim, keepdim,
                            &indices));
    struct lines lines;
    plan_lines(&lines, dim, input, &values, &indices);
    return lines.starts.count > 0 ? kernels_for(call)->order.select(call, &lines, rule) : OPSIFT_OK;
}
