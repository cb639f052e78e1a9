/* The iteration space that several strided operands share. Kernels see this and never a shape.
 *
 * Dimensions of size 1 are dropped, and neighbours are merged where every operand can walk both
 * with one stride. So a copy between contiguous tensors of shape (2, 3, 4) is one dimension of 24
 * positions. */
#ifndef OPSIFT_CORE_LOOP_H
#define OPSIFT_CORE_LOOP_H

#include "core/view.h"

enum { LOOP_OPERANDS = 6 };

struct loop_dim {
    int64_t size;
    int64_t strides[LOOP_OPERANDS]; /* in bytes */
};

struct loop {
    int operands;
    int ndim; /* at least 2, padded with dimensions of size 1 */
    int64_t count;
    bool is_serial; /* positions may write the same element, so one thread must take them all */
    char *data[LOOP_OPERANDS];
    opsift_dtype dtypes[LOOP_OPERANDS];
    bool on_host[LOOP_OPERANDS]; /* a single value in CPU memory can serve a call on any device */
    struct loop_dim dims[OPSIFT_MAX_DIMS]; /* the innermost first */
};

enum loop_order {
    ROW_MAJOR_ORDER,
    MEMORY_ORDER /* that of the first operand */
};

/* The loop over the shape of the first operand, to which the others broadcast. */
void loop_over(struct loop *loop, enum loop_order order, const struct view *const *operands,
               int count) PRIVATE(loop_over);

#define LOOP_OVER(loop, order, ...)                                                                \
    loop_over(loop, order, (const struct view *const[]){__VA_ARGS__},                              \
              sizeof((const struct view *const[]){__VA_ARGS__}) / sizeof(const struct view *))

/* Puts the dimensions in the memory order of an operand that is reached through indices. Along the
 * dimensions of the indices its own stride is 0, so `indexed_stride` stands in as an estimate.
 * Those dimensions keep their order among themselves, which decides which of two stores to an
 * element is last. */
void loop_order_by_indexed(struct loop *loop, int operand, int64_t indexed_stride)
    PRIVATE(loop_order_by_indexed);

INLINE void loop_copy(struct loop *to, const struct loop *from) {
    memcpy(to, from, offsetof(struct loop, dims) + (size_t)from->ndim * sizeof *from->dims);
}

/* Makes `dim` start `begin` steps on, which may be backward, and gives it a new size. */
void loop_reframe(struct loop *loop, int dim, int64_t begin, int64_t size) PRIVATE(loop_reframe);

/* Copies the part of `loop` whose coordinate in `dim` is within `range`. */
void loop_slice(struct loop *part, const struct loop *loop, int dim, struct range range)
    PRIVATE(loop_slice);

/* Copies the part of `loop` whose coordinates in the `count` inner dimensions are 0. It may be
 * `loop` itself. */
void loop_drop_dims(struct loop *part, const struct loop *loop, int count) PRIVATE(loop_drop_dims);

/* Moves dimension `from` to position `to`; those between keep their order. */
void loop_move_dim(struct loop *loop, int from, int to) PRIVATE(loop_move_dim);

/* Visits a range of a loop's positions in order, as rectangles within its two inner dimensions:
 *
 *     for (walk_start(&walk, loop, range); walk_next(&walk);)
 *         use(walk.data, walk.rows, walk.cols);
 */
struct walk {
    char *data[LOOP_OPERANDS];
    int64_t rows, cols;
    const struct loop *loop;
    int64_t remaining;
    int64_t coordinates[OPSIFT_MAX_DIMS];
};

void walk_seek(struct walk *walk, int64_t position) PRIVATE(walk_seek);
void walk_step(struct walk *walk) PRIVATE(walk_step);

/* Most walks are one rectangle from the start, and call nothing. */
INLINE void walk_start(struct walk *walk, const struct loop *loop, struct range range) {
    walk->loop = loop;
    walk->remaining = length_of(range);
    walk->rows = walk->cols = walk->coordinates[0] = walk->coordinates[1] = 0;
    /* The pointers are copied one by one, as they were stored just before. A wider load could not
     * be forwarded from those stores, and would stall. */
    for (int i = 0; i < LOOP_OPERANDS; i++)
        walk->data[i] = i < loop->operands ? loop->data[i] : NULL;
    if (range.begin > 0 || loop->ndim > 2)
        walk_seek(walk, range.begin);
}

INLINE bool walk_next(struct walk *walk) {
    if (walk->remaining <= 0)
        return false;
    if (walk->rows > 0)
        walk_step(walk);
    const struct loop_dim *const dims = walk->loop->dims;
    walk->cols = min64(dims[0].size - walk->coordinates[0], walk->remaining);
    walk->rows = walk->cols == dims[0].size ? dims[1].size - walk->coordinates[1] : 1;
    if (walk->rows * walk->cols > walk->remaining)
        walk->rows = walk->remaining / walk->cols;
    walk->remaining -= walk->rows * walk->cols;
    return true;
}

/* Whether the operand is the same element at every position. */
INLINE bool loop_repeats(const struct loop *loop, int operand) {
    bool repeats = true;
    for (int dim = 0; dim < loop->ndim; dim++)
        repeats &= loop->dims[dim].size == 1 || loop->dims[dim].strides[operand] == 0;
    return repeats;
}

/* Whether each row of the operand, in the two inner dimensions, goes on where the last ended. */
INLINE bool loop_rows_continue(const struct loop *loop, int operand) {
    return loop->dims[1].strides[operand] == loop->dims[0].size * loop->dims[0].strides[operand];
}

INLINE struct range loop_all(const struct loop *loop) {
    return (struct range){0, loop->count};
}

#endif
