/* x[indices] and x[indices] = values. The first part of this file only works out the strides that
 * PyTorch gives to the result, which follow from those of the tensor and of the indices. */
#include "ops/index/subscript.h"
#include "ops/mask/mask.h"

/* PyTorch reshapes an index to the rank of the result, in which it spans `index_dims`. The strides
 * that this gives to dimensions of size 1 influence the layout of the result. */
static void reshape_index(struct view *index, struct range index_dims, const struct view *picked) {
    int64_t stride = index_dims.end > index_dims.begin ? index->strides[index_dims.end - 1] : 1;
    for (int dim = picked->ndim - 1; dim >= 0; dim--) {
        if (picked->shape[dim] == 1)
            index->strides[dim] = stride;
        else if (dim >= index_dims.begin && dim < index_dims.end)
            stride = (int64_t)((uint64_t)index->strides[dim] * (uint64_t)picked->shape[dim]);
    }
}

/* PyTorch broadcasts an int32 index over `index_dims` and then casts it to int64. This gives
 * `index` the dense strides of that copy. */
static void layout_as_cast_index(struct view *index, struct range index_dims) {
    struct view broadcast, dense;
    view_copy(&broadcast, index);
    broadcast.ndim = 0;
    view_append_dims(&broadcast, index, (int)index_dims.begin, (int)index_dims.end);
    as_if_cast(&broadcast, OPSIFT_INT64, &dense);
    memcpy(index->strides + index_dims.begin, dense.strides,
           (size_t)dense.ndim * sizeof *dense.strides);
}

/* A shortcut for the common case of one row-major index into a row-major tensor. It does not apply
 * where the result has a dimension of size 1, whose stride can make PyTorch reorder two others,
 * unless that dimension comes from a 1-D index. */
static bool is_plainly_row_major(const struct subscript *subscript, const struct view *picked) {
    if (subscript->count != 1)
        return false;
    const int index_dim = subscript->indices[0].ndim == 1 ? subscript->dim : -1;
    for (int dim = 0; picked->ndim > 2 && dim < picked->ndim; dim++)
        if (picked->shape[dim] == 1 && dim != index_dim)
            return false;
    return is_row_major(&subscript->tensor) && is_row_major(subscript->indices);
}

OWN_FRAME opsift_status take_result(struct call *call, opsift_tensor *tensor,
                                    const struct subscript *subscript, const struct view *picked,
                                    struct view *out) {
    view_start_like(out, "out", picked->dtype, picked);
    if (is_plainly_row_major(subscript, picked)) {
        layout_row_major(out);
        return call_output(call, tensor, out);
    }
    const int covered = subscript->is_mask ? subscript->indices[0].ndim : subscript->count;
    const int index_ndim = covered + picked->ndim - subscript->tensor.ndim;
    const struct range index_dims = {subscript->dim, subscript->dim + index_ndim};
    struct view indices[MAX_INDICES];
    const struct view *layout_operands[1 + MAX_INDICES] = {picked};
    for (int i = 0; i < subscript->count; i++) {
        view_expand(&indices[i], &subscript->indices[i], picked);
        if (subscript->is_mask) { /* PyTorch turns it into vectors of coordinates */
            for (int dim = 0; dim < picked->ndim; dim++)
                indices[i].strides[dim] = dim == subscript->dim;
        } else if (indices[i].dtype != OPSIFT_INT64) {
            layout_as_cast_index(&indices[i], index_dims);
        }
        reshape_index(&indices[i], index_dims, picked);
        layout_operands[1 + i] = &indices[i];
    }
    layout_following(out, layout_operands, 1 + subscript->count);
    return call_output(call, tensor, out);
}

static opsift_status index_by(struct call *call, const opsift_tensor *input, int dim,
                              const opsift_tensor *indices, int count, opsift_tensor *out_tensor) {
    struct subscript subscript;
    struct view out;
    TRY(take_subscript(call, &subscript, "input", input, dim, indices, count, LONE_MASK_STAYS));
    if (subscript.is_mask) {
        struct masked masked;
        struct view picked;
        TRY(masked_start(call, &masked, &subscript.tensor, subscript.dim, subscript.indices));
        masked_shape(&masked, &picked);
        TRY(take_result(call, out_tensor, &subscript, &picked, &out));
        return read_masked(call, &masked, &out);
    }
    struct indexed indexed;
    TRY(index_by_subscript(call, &subscript, &indexed));
    TRY(check_indices_if_given(call, &indexed, out_tensor));
    TRY(take_result(call, out_tensor, &subscript, &indexed.base, &out));
    if (subscript.count == 0)
        return copy_view(call, &out, &indexed.base);
    return read_indexed(call, &indexed, &out);
}

opsift_status opsift_index(const opsift_context *context, const opsift_tensor *input, int dim,
                           const opsift_tensor *indices, int count, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index");
    return call_end(&call, index_by(&call, input, dim, indices, count, out));
}

OWN_FRAME opsift_status put_by_mask(struct call *call, const struct subscript *subscript,
                                    const struct view *values) {
    struct masked masked;
    struct view picked, source;
    TRY(masked_start(call, &masked, &subscript->tensor, subscript->dim, subscript->indices));
    masked_shape(&masked, &picked);
    picked.name = "the selection";
    TRY(check_broadcasts_to(call, values, &picked));
    view_expand(&source, values, &picked);
    return write_masked(call, &masked, &source);
}

static opsift_status fill_by_mask(struct call *call, struct subscript *subscript,
                                  const struct view *value) {
    struct view *const mask = &subscript->indices[0];
    align_index(mask, subscript->tensor.ndim - subscript->dim - mask->ndim);
    return fill_masked(call, &subscript->tensor, mask, value);
}

OWN_FRAME opsift_status put_by_indices(struct call *call, struct subscript *subscript,
                                       const struct view *values) {
    struct indexed indexed;
    TRY(index_by_subscript(call, subscript, &indexed));
    indexed.base.name = "the selection";
    TRY(check_broadcasts_to(call, values, &indexed.base));
    if (subscript->count == 0)
        return copy_to_target(call, &indexed.base, values);
    TRY(check_scatterable(call, values));
    TRY(check_indices(call, &indexed));
    indexed.overlaps_itself = overlaps_itself(&subscript->tensor);
    return write_indexed(call, &indexed, values);
}

static opsift_status index_put(struct call *call, const opsift_tensor *target, int dim,
                               const opsift_tensor *indices, int count,
                               const opsift_tensor *values_tensor) {
    struct subscript subscript;
    struct value values;
    TRY(take_subscript(call, &subscript, "target", target, dim, indices, count, LONE_MASK_STAYS));
    /* As in PyTorch, a mask and a single value are a masked fill, which casts the value. */
    if (subscript.is_mask && values_tensor && values_tensor->ndim == 0 &&
        is_host(values_tensor->device))
        TRY(call_value(call, "values", values_tensor, subscript.tensor.dtype, &values));
    else
        TRY(take_source(call, "values", values_tensor, subscript.tensor.dtype, &values));
    subscript.indices[0].may_be_output = subscript.is_mask && values.view.ndim == 0;
    TRY(call_check_writable(call, &subscript.tensor));
    if (!subscript.is_mask)
        return put_by_indices(call, &subscript, &values.view);
    return values.view.ndim == 0 ? fill_by_mask(call, &subscript, &values.view)
                                 : put_by_mask(call, &subscript, &values.view);
}

opsift_status opsift_index_put_(const opsift_context *context, const opsift_tensor *target, int dim,
                                const opsift_tensor *indices, int count,
                                const opsift_tensor *values) {
    struct call call;
    call_begin(&call, context, "index_put_");
    return call_end(&call, index_put(&call, target, dim, indices, count, values));
}
