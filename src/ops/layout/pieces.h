/* Collects the rectangles that one `join` kernel then copies. */
#ifndef OPSIFT_OPS_LAYOUT_PIECES_H
#define OPSIFT_OPS_LAYOUT_PIECES_H

#include "ops/shared/common.h"

/* Sees `view` as a matrix whose rows are dimensions [0, split); false if its strides do not allow
 * that. */
INLINE bool view_as_plane(const struct view *view, int split, struct plane *plane) {
    int64_t row_stride = 0, col_stride = 0;
    const bool is_flat = view_flat_stride(view, 0, split, &row_stride) &&
                         view_flat_stride(view, split, view->ndim, &col_stride);
    const int width = view_width(view);
    *plane = (struct plane){view->data, row_stride * width, col_stride * width, view->dtype};
    return is_flat;
}

/* The number of elements in dimensions [begin, end). */
INLINE int64_t count_in_dims(const struct view *view, int begin, int end) {
    int64_t count = 1;
    for (int dim = begin; dim < end; dim++)
        count *= view->shape[dim];
    return count;
}

/* Whether `tensor` is row-major, not empty, and like the checked `model` in all but its data and
 * its size along `free_dim`, which may be -1. Then it is valid too. This is far quicker than making
 * a view of it, which matters because a join may have many thousands of inputs. */
INLINE bool is_row_major_like(const opsift_tensor *tensor, const struct view *model, int free_dim) {
    if (tensor->dtype != model->dtype || tensor->ndim != model->ndim || !tensor->data ||
        tensor->device.type != model->device.type || tensor->device.index != model->device.index ||
        tensor->is_number || (tensor->ndim > 0 && !tensor->shape))
        return false;
    int64_t product = 1;
    for (int dim = tensor->ndim - 1; dim >= 0; dim--) {
        const int64_t size = tensor->shape[dim];
        if ((dim == free_dim ? size < 1 : size != model->shape[dim]) ||
            (size > 1 && tensor->strides && tensor->strides[dim] != product) ||
            __builtin_mul_overflow(product, size, &product))
            return false;
    }
    /* Far below the size at which a count of bytes could overflow. */
    return product > 0 && product < (int64_t)1 << 48;
}

/* An input outside these bytes cannot overlap `out`, and one within them needs the exact check.
 * They are empty for an output that the call has just created. */
INLINE struct span span_to_avoid(const struct call *call, const struct view *out) {
    return call_is_private(call, out) ? (struct span){0, 0} : span_of(out);
}

INLINE bool reaches_into(struct span span, const void *data, int64_t bytes) {
    return (uintptr_t)data < span.end && (uintptr_t)data + (uintptr_t)bytes > span.begin;
}

INLINE opsift_status join_start(struct call *call, struct join *join, int64_t most_pieces) {
    *join = (struct join){.pieces = call_host_scratch(call, most_pieces, sizeof(struct piece))};
    return join->pieces ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

INLINE void join_add(struct join *join, struct piece piece) {
    if (piece.rows > 0 && piece.cols > 0) {
        join->pieces[join->piece_count++] = piece;
        join->count += piece.rows * piece.cols;
    }
}

INLINE opsift_status join_run(struct call *call, const struct join *join) {
    return join->count > 0 ? kernels_for(call)->join(call, join) : OPSIFT_OK;
}

#endif
