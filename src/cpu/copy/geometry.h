/* Planes, and parts of them. A plane is a matrix of elements with a stride for each direction.
 * Its numbers of rows and columns travel beside it, since source and target share them. */
#ifndef OPSIFT_CPU_COPY_GEOMETRY_H
#define OPSIFT_CPU_COPY_GEOMETRY_H

#include "device.h"

/* The part of `plane` that starts at the given element. */
INLINE struct plane plane_at(struct plane plane, int64_t row, int64_t col) {
    plane.data += row * plane.row_stride + col * plane.col_stride;
    return plane;
}

/* A copy of `*plane`, read field by field. The caller has usually just stored the fields one by
 * one, and a wider load would have to wait until those stores reach the cache. */
INLINE struct plane load_plane(const struct plane *plane) {
    return (struct plane){plane->data, plane->row_stride, plane->col_stride, plane->dtype};
}

INLINE struct plane plane_transposed(struct plane plane) {
    return (struct plane){plane.data, plane.col_stride, plane.row_stride, plane.dtype};
}

/* A row-major plane with no gaps. */
INLINE struct plane dense_plane(void *data, int64_t cols, opsift_dtype dtype) {
    return (struct plane){data, cols * dtype_width(dtype), dtype_width(dtype), dtype};
}

/* An operand within the two inner dimensions of a loop. */
INLINE struct plane loop_plane(const struct loop *loop, int operand) {
    return (struct plane){loop->data[operand], loop->dims[1].strides[operand],
                          loop->dims[0].strides[operand], loop->dtypes[operand]};
}

/* The same within the rectangle that a walk has reached. */
INLINE struct plane walk_plane(const struct walk *walk, int operand) {
    struct plane plane = loop_plane(walk->loop, operand);
    plane.data = walk->data[operand];
    return plane;
}

#endif
