#include "core/view.h"

void view_insert(struct view *view, int dim, int64_t size, int64_t stride) {
    view_append(view, size, stride);
    for (int moved = view->ndim - 1; moved > dim; moved--)
        view_transpose(view, moved - 1, moved);
}

void view_remove(struct view *view, int dim) {
    for (int moved = dim + 1; moved < view->ndim; moved++)
        view_transpose(view, moved - 1, moved);
    view->ndim--;
}

void view_move_dim(struct view *view, int from, int to) {
    for (const int step = from < to ? 1 : -1; from != to; from += step)
        view_transpose(view, from, from + step);
}

void view_transpose(struct view *view, int a, int b) {
    const int64_t size = view->shape[a], stride = view->strides[a];
    view->shape[a] = view->shape[b];
    view->strides[a] = view->strides[b];
    view->shape[b] = size;
    view->strides[b] = stride;
}

bool view_broadcast_with(struct view *result, const struct view *other) {
    while (result->ndim < other->ndim)
        view_insert(result, 0, 1, 0);
    int64_t *const sizes = result->shape + (result->ndim - other->ndim);
    for (int dim = 0; dim < other->ndim; dim++) {
        if (sizes[dim] == 1)
            sizes[dim] = other->shape[dim];
        else if (other->shape[dim] != 1 && other->shape[dim] != sizes[dim])
            return false;
    }
    return true;
}

bool view_broadcasts_to(const struct view *view, const struct view *target) {
    const int extra = target->ndim - view->ndim;
    bool fits = extra >= 0;
    for (int dim = 0; fits && dim < view->ndim; dim++)
        fits = view->shape[dim] == 1 || view->shape[dim] == target->shape[extra + dim];
    return fits;
}

void view_expand(struct view *expanded, const struct view *view, const struct view *target) {
    memcpy(expanded, view, offsetof(struct view, shape));
    expanded->ndim = 0;
    for (int dim = 0; dim < target->ndim; dim++)
        view_append(expanded, target->shape[dim], view_broadcast_stride(view, target, dim));
}
