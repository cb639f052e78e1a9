#include "ops/lines.h"

opsift_status take_ordered(struct call *call, const opsift_tensor *tensor, struct view *input,
                           int *dim) {
    TRY(call_input(call, "input", tensor, input));
    TRY(check_not_float8(call, input));
    if (dtype_kind(input->dtype) == KIND_COMPLEX)
        return FAIL(call, TYPE, "input is %s, which has no order", opsift_dtype_name(input->dtype));
    return wrap_dim(call, input->ndim, dim);
}

opsift_status check_lines_not_empty(const struct call *call, const struct view *input, int dim) {
    if (line_length(input, dim) == 0)
        return FAIL(call, INDEX, "dim %d is empty: input has shape %s", dim, SHAPE_OF(input));
    return OPSIFT_OK;
}

void plan_lines(struct lines *lines, int dim, const struct view *input, const struct view *values,
                const struct view *indices) {
    struct view starts;
    view_copy(&starts, input);
    const struct view *const operands[] = {&starts, values, indices};
    const int count = indices ? 3 : 2;
    lines->length = line_length(input, dim);
    for (int i = 0; i < count; i++)
        lines->strides[i] = operands[i]->ndim > 0 ? view_byte_stride(operands[i], dim) : 0;
    starts.shape[dim] = 1;
    loop_over(&lines->starts, MEMORY_ORDER, operands, count);
}

static opsift_status take_reduced(struct call *call, opsift_tensor *tensor, const char *name,
                                  opsift_dtype dtype, const struct view *input, int dim,
                                  bool keepdim, struct view *result) {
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
    TRY(take_reduced(call, values_tensor, "values", input->dtype, input, dim, keepdim, &values));
    TRY(take_reduced(call, indices_tensor, "indices", OPSIFT_INT64, input, dim, keepdim, &indices));
    struct lines lines;
    plan_lines(&lines, dim, input, &values, &indices);
    return lines.starts.count > 0 ? kernels_for(call)->select(call, &lines, rule) : OPSIFT_OK;
}
