/* index_copy, which stores whole slices along a dimension. It is a scatter whose index is expanded
 * to the shape of the source. */
#include "ops/index/scatter.h"

/* Nothing broadcasts, but a 0-d tensor counts as a vector of one element. */
static opsift_status check_slices(const struct call *call, const struct view *source,
                                  const struct view *input, int dim, int64_t count) {
    bool fits = max64(source->ndim, 1) == max64(input->ndim, 1);
    for (int other = 0; fits && other < input->ndim; other++)
        fits = other == dim || source->shape[other] == input->shape[other];
    if (!fits)
        return FAIL(call, VALUE,
                    "source has shape %s, which differs outside dim %d from the %s of %s",
                    SHAPE_OF(source), dim, SHAPE_OF(input), input->name);
    if (size_along(source, dim) != count)
        return FAIL(call, VALUE,
                    "source has size %" PRId64 " along dim %d, but index has size %" PRId64,
                    size_along(source, dim), dim, count);
    return OPSIFT_OK;
}

opsift_status take_slice_scatter(struct call *call, struct slice_scatter *slices, const char *name,
                                 const opsift_tensor *input_tensor, int dim,
                                 const opsift_tensor *index_tensor,
                                 const opsift_tensor *source_tensor) {
    struct view *input = &slices->scatter.input, *source = &slices->scatter.source.view;
    TRY(call_input(call, name, input_tensor, input));
    TRY(call_input(call, "index", index_tensor, &slices->index));
    TRY(call_input(call, "source", source_tensor, source));
    TRY(check_index_dtype(call, &slices->index));
    TRY(check_dtype(call, source, input->dtype));
    TRY(wrap_dim(call, input->ndim, &dim));
    TRY(check_slice_index(call, &slices->index));
    TRY(check_slices(call, source, input, dim, view_count(&slices->index)));
    TRY(check_scatterable(call, source));

    struct view *expanded = &slices->scatter.index;
    view_copy(expanded, &slices->index);
    view_at_least_1d(expanded);
    for (int other = 0; other < source->ndim; other++)
        if (other != dim)
            view_insert(expanded, other, source->shape[other], 0);
    slices->scatter.dim = dim;
    return OPSIFT_OK;
}

static opsift_status index_copy(struct call *call, const opsift_tensor *input, int dim,
                                const opsift_tensor *index, const opsift_tensor *source,
                                opsift_tensor *out) {
    struct slice_scatter copy;
    TRY(take_slice_scatter(call, &copy, "input", input, dim, index, source));
    TRY(check_dtype(call, &copy.index, OPSIFT_INT64));
    return scatter_to_output(call, &copy.scatter, out);
}

static opsift_status index_copy_in_place(struct call *call, const opsift_tensor *target, int dim,
                                         const opsift_tensor *index, const opsift_tensor *source) {
    struct slice_scatter copy;
    TRY(take_slice_scatter(call, &copy, "target", target, dim, index, source));
    TRY(check_dtype(call, &copy.index, OPSIFT_INT64));
    return scatter_to_input(call, &copy.scatter);
}

opsift_status opsift_index_copy(const opsift_context *context, const opsift_tensor *input, int dim,
                                const opsift_tensor *index, const opsift_tensor *source,
                                opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index_copy");
    return call_end(&call, index_copy(&call, input, dim, index, source, out));
}

opsift_status opsift_index_copy_(const opsift_context *context, const opsift_tensor *target,
                                 int dim, const opsift_tensor *index, const opsift_tensor *source) {
    struct call call;
    call_begin(&call, context, "index_copy_");
    return call_end(&call, index_copy_in_place(&call, target, dim, index, source));
}
