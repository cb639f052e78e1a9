/* Collects the rectangles that one `join` kernel then copies. */
#ifndef OPSIFT_OPS_PIECES_H
#define OPSIFT_OPS_PIECES_H

#include "ops/common.h"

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
