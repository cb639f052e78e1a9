/* gather and scatter, which have an index for each element. Along dim 1 of a matrix:
 *
 *     gather:  out[i][j] = input[i][index[i][j]]
 *     scatter: out[i][index[i][j]] = source[i][j]
 */
#include "ops/index/scatter.h"

/* `index` may be larger than `tensor` only along `free_dim`. As in PyTorch, an empty one passes. */
static opsift_status check_within(const struct call *call, const struct view *index,
                                  const struct view *tensor, int free_dim) {
    bool fits = max64(index->ndim, 1) == max64(tensor->ndim, 1);
    for (int dim = 0; fits && dim < max64(index->ndim, 1); dim++)
        fits = dim == free_dim || size_along(index, dim) <= size_along(tensor, dim);
    if (!fits && view_count(index) > 0)
        return FAIL(call, VALUE, "index has shape %s, which does not fit within the %s of %s",
                    SHAPE_OF(index), SHAPE_OF(tensor), tensor->name);
    return OPSIFT_OK;
}

static opsift_status take_index(struct call *call, const opsift_tensor *tensor,
                                const struct view *input, int *dim, struct view *index) {
    TRY(call_input(call, "index", tensor, index));
    TRY(wrap_dim(call, input->ndim, dim));
    if (view_count(index) > 0)
        TRY(check_index_dtype(call, index));
    return check_within(call, index, input, *dim);
}

void crop_to(struct view *view, const struct view *index) {
    view_at_least_1d(view);
    memcpy(view->shape, index->shape, (size_t)view->ndim * sizeof *view->shape);
}

void index_elements(struct indexed *indexed, struct view *tensor, int dim, struct view *index) {
    view_at_least_1d(tensor);
    view_at_least_1d(index);
    indexed_start(indexed, tensor);
    indexed_add(indexed, index, tensor, dim, NEGATIVE_IS_ERROR);
    crop_to(&indexed->base, index);
    indexed->base.strides[dim] = 0;
}

static opsift_status gather(struct call *call, const opsift_tensor *input_tensor, int dim,
                            const opsift_tensor *index_tensor, opsift_tensor *out_tensor) {
    struct view input, index, out;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(take_index(call, index_tensor, &input, &dim, &index));
    start_result(&out, "out", input.dtype, index.ndim, index.shape);
    if (view_count(&index) == 0)
        return call_output(call, out_tensor, &out);
    struct indexed indexed;
    index_elements(&indexed, &input, dim, &index);
    TRY(check_indices_if_given(call, &indexed, out_tensor));
    TRY(call_output(call, out_tensor, &out));
    view_at_least_1d(&out);
    return read_indexed(call, &indexed, &out);
}

opsift_status opsift_gather(const opsift_context *context, const opsift_tensor *input, int dim,
                            const opsift_tensor *index, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "gather");
    return call_end(&call, gather(&call, input, dim, index, out));
}

opsift_status take_scatter(struct call *call, struct scatter *scatter, const char *name,
                           const opsift_tensor *input, int dim, const opsift_tensor *index,
                           const opsift_tensor *source) {
    scatter->dim = dim;
    TRY(call_input(call, name, input, &scatter->input));
    TRY(take_index(call, index, &scatter->input, &scatter->dim, &scatter->index));
    TRY(take_source(call, "source", source, scatter->input.dtype, &scatter->source));
    TRY(check_scatterable(call, &scatter->source.view));
    return source->is_number ? OPSIFT_OK
                             : check_within(call, &scatter->index, &scatter->source.view, -1);
}

opsift_status check_scatter_indices(struct call *call, const struct scatter *scatter) {
    struct view input, index;
    struct indexed indexed;
    if (view_count(&scatter->index) == 0)
        return OPSIFT_OK;
    view_copy(&input, &scatter->input);
    view_copy(&index, &scatter->index);
    index_elements(&indexed, &input, scatter->dim, &index);
    return check_indices(call, &indexed);
}

static opsift_status scatter_into(struct call *call, struct scatter *scatter, struct view *out,
                                  bool is_checked) {
    if (out->data != scatter->input.data)
        TRY(copy_view(call, out, &scatter->input));
    if (view_count(&scatter->index) == 0)
        return OPSIFT_OK;
    struct indexed indexed;
    index_elements(&indexed, out, scatter->dim, &scatter->index);
    indexed.is_checked = is_checked;
    if (scatter->source.view.ndim > 0)
        crop_to(&scatter->source.view, &scatter->index);
    return write_indexed(call, &indexed, &scatter->source.view);
}

opsift_status scatter_to_output(struct call *call, struct scatter *scatter,
                                opsift_tensor *out_tensor) {
    struct view out;
    scatter->input.may_be_output = true;
    start_result(&out, "out", scatter->input.dtype, scatter->input.ndim, scatter->input.shape);
    if (is_given(out_tensor))
        TRY(check_scatter_indices(call, scatter));
    TRY(call_output(call, out_tensor, &out));
    return scatter_into(call, scatter, &out, is_given(out_tensor));
}

opsift_status scatter_to_input(struct call *call, struct scatter *scatter) {
    TRY(check_target(call, &scatter->input));
    TRY(check_scatter_indices(call, scatter));
    return scatter_into(call, scatter, &scatter->input, true);
}

static opsift_status scatter_out(struct call *call, const opsift_tensor *input, int dim,
                                 const opsift_tensor *index, const opsift_tensor *source,
                                 opsift_tensor *out) {
    struct scatter scatter;
    TRY(take_scatter(call, &scatter, "input", input, dim, index, source));
    return scatter_to_output(call, &scatter, out);
}

opsift_status opsift_scatter(const opsift_context *context, const opsift_tensor *input, int dim,
                             const opsift_tensor *index, const opsift_tensor *source,
                             opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "scatter");
    return call_end(&call, scatter_out(&call, input, dim, index, source, out));
}

static opsift_status scatter_in_place(struct call *call, const opsift_tensor *target, int dim,
                                      const opsift_tensor *index, const opsift_tensor *source) {
    struct scatter scatter;
    TRY(take_scatter(call, &scatter, "target", target, dim, index, source));
    return scatter_to_input(call, &scatter);
}

opsift_status opsift_scatter_(const opsift_context *context, const opsift_tensor *target, int dim,
                              const opsift_tensor *index, const opsift_tensor *source) {
    struct call call;
    call_begin(&call, context, "scatter_");
    return call_end(&call, scatter_in_place(&call, target, dim, index, source));
}
