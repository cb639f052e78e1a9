#include "support/trial/layout.h"

layout row_major_layout(shape of) {
    layout result = {.at_upper_guard = true};
    dense_strides(of, NULL, result.strides);
    return result;
}

layout channels_last_layout(shape of) {
    int order[OPSIFT_MAX_DIMS] = {0};
    for (int i = 1; i < of.ndim; i++)
        order[i] = i + 1 < of.ndim ? i + 1 : 1;
    layout result = {.at_upper_guard = true};
    dense_strides(of, order, result.strides);
    return result;
}

static void permute(choices *source, int *order, int count) {
    for (int i = count - 1; i > 0; i--) {
        int other = (int)choose_below(source, i + 1);
        int moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static void choose_strides(choices *source, shape of, int64_t *strides) {
    int fastest_first[OPSIFT_MAX_DIMS] = {0};
    for (int i = 0; i < of.ndim; i++)
        fastest_first[i] = of.ndim - 1 - i;
    if (one_in(source, 2))
        permute(source, fastest_first, of.ndim);
    int64_t stride = one_in(source, 4) ? choose_between(source, 2, 3) : 1;
    int paddings_left = 2; /* more would multiply the memory needed */
    for (int i = 0; i < of.ndim; i++) {
        int dim = fastest_first[i];
        if (of.sizes[dim] <= 1) { /* its stride must not matter */
            strides[dim] = one_in(source, 2) ? choose_between(source, -9, 9) : stride;
            continue;
        }
        strides[dim] = one_in(source, 6) ? -stride : stride;
        stride *= of.sizes[dim];
        if (one_in(source, 4) && paddings_left-- > 0)
            stride += choose_between(source, 1, 3);
    }
}

layout choose_layout(choices *source, shape of) {
    layout result = row_major_layout(of);
    if (one_in(source, 2))
        choose_strides(source, of, result.strides);
    else
        result.omits_strides = one_in(source, 3);
    result.at_upper_guard = !one_in(source, 3);
    result.margin = one_in(source, 4) ? (size_t)choose_between(source, 1, 63) : 0;
    return result;
}

void maybe_overlap_elements(choices *source, shape of, layout *placement) {
    while (of.ndim > 0 && one_in(source, 8)) {
        int64_t dim = choose_below(source, of.ndim);
        placement->strides[dim] = one_in(source, 4) ? 1 : 0;
        placement->omits_strides = false;
    }
}
