/* index_fill. There are two ways to do it, and the device chooses: copy the input and scatter the
 * value over it, or turn the indices into a mask and make a single pass with `where`. */
#include "ops/index/indexed.h"

/* The mask takes a byte of scratch for each slice. docs/operators.md promises that it is made only
 * for slices of this many elements or more. */
enum { FEWEST_ELEMENTS_PER_MASK_BYTE = 8 };

struct index_fill {
    struct view input, index;
    struct value value;
    struct indexed indexed;
    int dim;
};

static opsift_status take_arguments(struct call *call, struct index_fill *fill, const char *name,
                                    const opsift_tensor *input, int dim, const opsift_tensor *index,
                                    const opsift_tensor *value) {
    TRY(call_input(call, name, input, &fill->input));
    TRY(call_input(call, "index", index, &fill->index));
    TRY(check_dtype(call, &fill->index, OPSIFT_INT64));
    if (fill->index.ndim > 1)
        return FAIL(call, VALUE, "index must be 0-d or 1-D, but has shape %s",
                    SHAPE_OF(&fill->index));
    TRY(wrap_dim(call, fill->input.ndim, &dim));
    TRY(call_value(call, "value", value, fill->input.dtype, &fill->value));
    fill->dim = dim;
    return OPSIFT_OK;
}

static bool should_fill_by_mask(const struct call *call, const struct index_fill *fill,
                                const struct view *out, bool in_place) {
    const int64_t count = view_count(out), slices = out->shape[fill->dim];
    /* `where` also stores the elements that it keeps, which could undo an overlapping fill. */
    if (count / FEWEST_ELEMENTS_PER_MASK_BYTE < slices || fill->indexed.overlaps_itself)
        return false;
    const struct slice_fill sizes = {.elements = count,
                                     .slices = slices,
                                     .indices = fill->index.shape[0],
                                     .slice_stride = abs64(view_byte_stride(out, fill->dim)),
                                     .width = view_width(out),
                                     .in_place = in_place};
    return kernels_for(call)->costs.prefers_fill_by_mask(&sizes);
}

static opsift_status fill_by_mask(struct call *call, struct index_fill *fill,
                                  const struct view *out) {
    struct view mask;
    view_start(&mask, "mask", NULL, OPSIFT_BOOL);
    for (int dim = 0; dim < out->ndim; dim++)
        view_append(&mask, dim == fill->dim ? out->shape[dim] : 1, 0);
    TRY(scratch_view(call, &mask));
    struct value mask_value;
    value_zero(&mask_value, OPSIFT_BOOL);
    TRY(copy_view(call, &mask, &mask_value.view));
    mask_value.bytes[0] = 1;
    struct indexed masked_slices;
    index_slices(&masked_slices, &mask, fill->dim, &fill->index, NEGATIVE_WRAPS);
    masked_slices.is_checked = fill->indexed.is_checked;
    TRY(write_indexed(call, &masked_slices, &mask_value.view));
    return where_view(call, out, &mask, &fill->value.view, &fill->input);
}

static opsift_status fill_slices(struct call *call, struct index_fill *fill, struct view *out) {
    view_at_least_1d(&fill->input);
    view_at_least_1d(out);
    index_slices(&fill->indexed, out, fill->dim, &fill->index, NEGATIVE_WRAPS);
    /* As in PyTorch, indices that pick no elements go unchecked. */
    fill->indexed.is_checked = view_count(&fill->indexed.base) == 0;
    if (!fill->indexed.is_checked && !call_is_private(call, out))
        TRY(check_indices(call, &fill->indexed));
    const bool in_place = out->data == fill->input.data;
    fill->indexed.overlaps_itself = in_place && overlaps_itself(out);
    if (should_fill_by_mask(call, fill, out, in_place))
        return fill_by_mask(call, fill, out);
    if (!in_place)
        TRY(copy_view(call, out, &fill->input));
    return write_indexed(call, &fill->indexed, &fill->value.view);
}

static opsift_status index_fill(struct call *call, const opsift_tensor *input, int dim,
                                const opsift_tensor *index, const opsift_tensor *value,
                                opsift_tensor *out_tensor) {
    struct index_fill fill;
    struct view out;
    TRY(take_arguments(call, &fill, "input", input, dim, index, value));
    fill.input.may_be_output = true;
    view_start_like(&out, "out", fill.input.dtype, &fill.input);
    layout_like(&out, &fill.input);
    TRY(call_output(call, out_tensor, &out));
    return fill_slices(call, &fill, &out);
}

static opsift_status index_fill_in_place(struct call *call, const opsift_tensor *target, int dim,
                                         const opsift_tensor *index, const opsift_tensor *value) {
    struct index_fill fill;
    TRY(take_arguments(call, &fill, "target", target, dim, index, value));
    TRY(call_check_writable(call, &fill.input));
    return fill_slices(call, &fill, &fill.input);
}

opsift_status opsift_index_fill(const opsift_context *context, const opsift_tensor *input, int dim,
                                const opsift_tensor *index, const opsift_tensor *value,
                                opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index_fill");
    return call_end(&call, index_fill(&call, input, dim, index, value, out));
}

opsift_status opsift_index_fill_(const opsift_context *context, const opsift_tensor *target,
                                 int dim, const opsift_tensor *index, const opsift_tensor *value) {
    struct call call;
    call_begin(&call, context, "index_fill_");
    return call_end(&call, index_fill_in_place(&call, target, dim, index, value));
}
