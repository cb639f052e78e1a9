#include "core/layout.h"

/* An order lists dimensions from the innermost to the outermost. */
typedef uint8_t dim_order[OPSIFT_MAX_DIMS];

static void order_row_major(dim_order order, int ndim) {
    for (int i = 0; i < ndim; i++)
        order[i] = (uint8_t)(ndim - 1 - i);
}

static int channels_last_dim(int i, int ndim) {
    if (i == 0)
        return 1;
    return i == ndim - 1 ? 0 : ndim - i;
}

/* The product may wrap: a result that large is refused when it is allocated. */
static int64_t next_stride(int64_t stride, int64_t size) {
    return (int64_t)((uint64_t)stride * (uint64_t)max64(size, 1));
}

static void layout_in_order(struct view *result, const dim_order order) {
    int64_t stride = 1;
    for (int i = 0; i < result->ndim; i++) {
        result->strides[order[i]] = stride;
        stride = next_stride(stride, result->shape[order[i]]);
    }
}

void layout_row_major(struct view *result) {
    int64_t stride = 1;
    for (int dim = result->ndim - 1; dim >= 0; dim--) {
        result->strides[dim] = stride;
        stride = next_stride(stride, result->shape[dim]);
    }
}

void layout_channels_last(struct view *result) {
    dim_order order;
    for (int i = 0; i < result->ndim; i++)
        order[i] = (uint8_t)channels_last_dim(i, result->ndim);
    layout_in_order(result, order);
}

bool is_row_major(const struct view *view) {
    int64_t stride;
    return (view_flat_stride(view, 0, view->ndim, &stride) && stride == 1) || view_count(view) == 0;
}

bool suggests_channels_last(const struct view *view) {
    if ((view->ndim != 4 && view->ndim != 5) || view->strides[1] <= 0)
        return false;
    int64_t least = view->strides[1];
    for (int i = 0; i < view->ndim; i++) {
        const int dim = channels_last_dim(i, view->ndim);
        /* With nothing but the batch above size 1, both layouts fit, and row-major is chosen. */
        if (view->shape[dim] == 0 || view->strides[dim] < least ||
            (dim == 0 && least == view->strides[1]))
            return false;
        least = next_stride(view->strides[dim], view->shape[dim]);
    }
    return true;
}

/* Positive if dimension `a` belongs outside `b`, negative if inside, 0 if no operand says. */
static int compare_dims(const struct view *result, const struct view *const *operands, int count,
                        int a, int b) {
    for (int i = 0; i < count; i++) {
        const int64_t stride_a = abs64(view_broadcast_stride(operands[i], result, a));
        const int64_t stride_b = abs64(view_broadcast_stride(operands[i], result, b));
        if (stride_a == 0 || stride_b == 0)
            continue;
        if (stride_a != stride_b)
            return stride_a < stride_b ? -1 : 1;
        if (result->shape[a] > result->shape[b])
            return 1;
    }
    return 0;
}

/* The comparison is not transitive, so PyTorch's strides depend on this being an insertion sort
 * that looks past undecided dimensions. */
static void sort_dims(dim_order order, const struct view *result,
                      const struct view *const *operands, int count) {
    order_row_major(order, result->ndim);
    for (int next = 1; next < result->ndim; next++) {
        int place = next;
        for (int inner = next - 1; inner >= 0; inner--) {
            const int sign = compare_dims(result, operands, count, order[inner], order[place]);
            if (sign < 0)
                break;
            if (sign > 0) {
                const uint8_t dim = order[inner];
                order[inner] = order[place];
                order[place] = dim;
                place = inner;
            }
        }
    }
}

static bool has_same_strides(const struct view *a, const struct view *b) {
    bool same = true;
    for (int dim = 0; dim < a->ndim; dim++)
        same &= a->shape[dim] == 1 || a->strides[dim] == b->strides[dim];
    return same;
}

void layout_like(struct view *result, const struct view *like) {
    if (!is_row_major(like)) {
        dim_order order;
        sort_dims(order, result, &like, 1);
        layout_in_order(result, order);
        if (!has_same_strides(result, like))
            return;
    }
    /* If `like` is dense, the result keeps its strides, even along dimensions of size 1. */
    for (int dim = 0; dim < result->ndim; dim++)
        result->strides[dim] = abs64(like->strides[dim]);
}

void layout_following(struct view *result, const struct view *const *operands, int count) {
    bool plain = true;
    for (int i = 0; i < count && plain && result->ndim > 1; i++)
        plain =
            view_has_shape(operands[i], result->ndim, result->shape) && is_row_major(operands[i]);
    if (plain) {
        layout_row_major(result);
        return;
    }
    dim_order order;
    sort_dims(order, result, operands, count);
    layout_in_order(result, order);
}
