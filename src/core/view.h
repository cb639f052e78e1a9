/* A checked tensor that operators can reshape in place. Its strides count elements. */
#ifndef OPSIFT_CORE_VIEW_H
#define OPSIFT_CORE_VIEW_H

#include "core/dtype.h"

/* Only the first `ndim` sizes and strides are ever touched. Copy one with view_copy(). */
struct view {
    char *data;
    const char *name; /* of the argument, for messages */
    opsift_dtype dtype;
    opsift_device device;
    bool is_number;
    bool may_be_output; /* an output may be identical to this input */
    int ndim;
    int64_t shape[OPSIFT_MAX_DIMS];
    int64_t strides[OPSIFT_MAX_DIMS];
};

INLINE bool is_valid_device(opsift_device device) {
    return device.type == OPSIFT_CPU || device.type == OPSIFT_CUDA;
}

/* Whether data on `device` lies in host memory, where C code can read it directly. */
INLINE bool is_host(opsift_device device) {
    return device.type == OPSIFT_CPU;
}

INLINE bool is_same_device(opsift_device a, opsift_device b) {
    return a.type == b.type && (a.type == OPSIFT_CPU || a.index == b.index);
}

INLINE int view_width(const struct view *view) {
    return dtype_width(view->dtype);
}

INLINE int64_t view_count(const struct view *view) {
    int64_t count = 1;
    for (int dim = 0; dim < view->ndim; dim++)
        count *= view->shape[dim];
    return count;
}

INLINE int64_t view_byte_stride(const struct view *view, int dim) {
    return view->strides[dim] * view_width(view);
}

/* Starts a 0-d view on the CPU. */
INLINE void view_start(struct view *view, const char *name, void *data, opsift_dtype dtype) {
    view->data = data;
    view->name = name;
    view->dtype = dtype;
    view->device = (opsift_device){OPSIFT_CPU, 0};
    view->is_number = view->may_be_output = false;
    view->ndim = 0;
}

INLINE void view_append(struct view *view, int64_t size, int64_t stride) {
    view->shape[view->ndim] = size;
    view->strides[view->ndim++] = stride;
}

/* Appends the dimensions of `from` in [begin, end). */
INLINE void view_append_dims(struct view *view, const struct view *from, int begin, int end) {
    for (int dim = begin; dim < end; dim++)
        view_append(view, from->shape[dim], from->strides[dim]);
}

INLINE void view_copy(struct view *to, const struct view *from) {
    memcpy(to, from, offsetof(struct view, shape));
    to->ndim = 0;
    view_append_dims(to, from, 0, from->ndim);
}

/* Starts the description of a result with the shape of `like`. */
INLINE void view_start_like(struct view *view, const char *name, opsift_dtype dtype,
                            const struct view *like) {
    view_start(view, name, NULL, dtype);
    view->device = like->device;
    view_append_dims(view, like, 0, like->ndim);
}

INLINE bool view_has_shape(const struct view *view, int ndim, const int64_t *shape) {
    bool same = view->ndim == ndim;
    for (int dim = 0; same && dim < ndim; dim++)
        same = view->shape[dim] == shape[dim];
    return same;
}

/* Operators along a dimension treat a 0-d tensor as a vector of one element. */
INLINE void view_at_least_1d(struct view *view) {
    if (view->ndim == 0)
        view_append(view, 1, 1);
}

INLINE int64_t size_along(const struct view *view, int dim) {
    return view->ndim > 0 ? view->shape[dim] : 1;
}

INLINE void view_narrow(struct view *view, int dim, int64_t begin, int64_t size) {
    if (view->data)
        view->data += begin * view_byte_stride(view, dim);
    view->shape[dim] = size;
}

void view_insert(struct view *view, int dim, int64_t size, int64_t stride) PRIVATE(view_insert);
void view_remove(struct view *view, int dim) PRIVATE(view_remove);
void view_move_dim(struct view *view, int from, int to) PRIVATE(view_move_dim);
void view_transpose(struct view *view, int a, int b) PRIVATE(view_transpose);

/* Whether dimensions [begin, end) can be walked in row-major order with a single stride. */
INLINE bool view_flat_stride(const struct view *view, int begin, int end, int64_t *stride) {
    int64_t count = 1;
    *stride = 1;
    for (int dim = end - 1; dim >= begin; dim--) {
        if (view->shape[dim] <= 1)
            continue;
        if (count == 1)
            *stride = view->strides[dim];
        else if (view->strides[dim] != *stride * count)
            return false;
        count *= view->shape[dim];
    }
    return true;
}

/* Widens the shape of `result` so that `other` broadcasts to it; false if it cannot. */
bool view_broadcast_with(struct view *result, const struct view *other)
    PRIVATE(view_broadcast_with);

bool view_broadcasts_to(const struct view *view, const struct view *target)
    PRIVATE(view_broadcasts_to);

/* The stride of `view` along dimension `dim` of a `target` that it broadcasts to. */
INLINE int64_t view_broadcast_stride(const struct view *view, const struct view *target, int dim) {
    const int own = dim - (target->ndim - view->ndim);
    return own >= 0 && view->shape[own] == target->shape[dim] ? view->strides[own] : 0;
}

/* Makes `expanded` show `view` in the shape of a `target` that it broadcasts to. */
void view_expand(struct view *expanded, const struct view *view, const struct view *target)
    PRIVATE(view_expand);

#endif
