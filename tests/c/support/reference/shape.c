#include "support/reference/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int64_t element_count(shape of) {
    int64_t count = 1;
    for (int dim = 0; dim < of.ndim; dim++)
        count *= of.sizes[dim];
    return count;
}

shape shape_of(const opsift_tensor *tensor) {
    shape result = {.ndim = tensor->ndim};
    for (int dim = 0; dim < tensor->ndim; dim++)
        result.sizes[dim] = tensor->shape[dim];
    return result;
}

bool same_shape(shape a, shape b) {
    return a.ndim == b.ndim && memcmp(a.sizes, b.sizes, (size_t)a.ndim * sizeof(int64_t)) == 0;
}

shape with_dim_inserted(shape of, int dim, int64_t size) {
    memmove(of.sizes + dim + 1, of.sizes + dim, (size_t)(of.ndim++ - dim) * sizeof(int64_t));
    of.sizes[dim] = size;
    return of;
}

shape with_dim_removed(shape of, int dim) {
    memmove(of.sizes + dim, of.sizes + dim + 1, (size_t)(--of.ndim - dim) * sizeof(int64_t));
    return of;
}

shape broadcast_shapes(shape whole, shape part) {
    while (whole.ndim < part.ndim)
        whole = with_dim_inserted(whole, 0, 1);
    for (int dim = 0; dim < part.ndim; dim++)
        if (part.sizes[dim] != 1)
            whole.sizes[whole.ndim - part.ndim + dim] = part.sizes[dim];
    return whole;
}

split split_at(shape of, int dim) {
    split result = {1, 1, 1};
    for (int d = 0; d < of.ndim; d++)
        *(d < dim ? &result.outer : d == dim ? &result.size : &result.inner) *= of.sizes[d];
    return result;
}

void dense_strides(shape of, const int *order, int64_t *strides) {
    int64_t stride = 1;
    for (int i = of.ndim - 1; i >= 0; i--) {
        int dim = order ? order[i] : i;
        strides[dim] = stride;
        stride *= of.sizes[dim] > 0 ? of.sizes[dim] : 1;
    }
}

printed_list print_list(const int64_t *values, int count) {
    printed_list list = {"("};
    for (int i = 0; i < count; i++) {
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used - 1, "%s%" PRId64, i ? ", " : "",
                 values[i]);
    }
    list.text[strlen(list.text)] = ')';
    return list;
}
