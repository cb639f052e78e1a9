/* Shapes, and walking over them. */
#ifndef TESTS_SHAPE_H
#define TESTS_SHAPE_H

#include <opsift.h>

typedef struct shape {
    int ndim;
    int64_t sizes[OPSIFT_MAX_DIMS];
} shape;

#define SHAPE(...) ((shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define SHAPE_0D ((shape){0})

int64_t element_count(shape of);
shape shape_of(const opsift_tensor *tensor);
bool same_shape(shape a, shape b);
shape with_dim_inserted(shape of, int dim, int64_t size);
shape with_dim_removed(shape of, int dim);

/* The shape that `whole` and `part` broadcast to. */
shape broadcast_shapes(shape whole, shape part);

/* A row-major array seen as (outer, size, inner) around one dimension. 0-d is (1, 1, 1). */
typedef struct split {
    int64_t outer, size, inner;
} split;

split split_at(shape of, int dim);

/* There are outer * inner rows, each of `size` elements. Returns the row-major position of element
 * `i` of row `row`. */
static inline int64_t position_in_row(split rows, int64_t row, int64_t i) {
    return (row / rows.inner * rows.size + i) * rows.inner + row % rows.inner;
}

/* Dense strides in which `order[0]` is the slowest dimension; NULL means row-major. */
void dense_strides(shape of, const int *order, int64_t *strides);

/* Visits coordinates in row-major order. Start with the other members zeroed. */
typedef struct cursor {
    const shape *shape;
    const int64_t *strides;
    int64_t offset;
    int64_t coordinate[OPSIFT_MAX_DIMS];
} cursor;

static inline void advance(cursor *at) {
    for (int dim = at->shape->ndim - 1; dim >= 0; dim--) {
        at->offset += at->strides[dim];
        if (++at->coordinate[dim] < at->shape->sizes[dim])
            return;
        at->offset -= at->strides[dim] * at->coordinate[dim];
        at->coordinate[dim] = 0;
    }
}

/* A list such as "(2, 3)", for messages. */
typedef struct printed_list {
    char text[160];
} printed_list;

printed_list print_list(const int64_t *values, int count);

#endif
