/* Random arguments for random cases, and fixed ones for examples. To "draw" is to choose at random,
 * within the sizes of the trial's plan. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include "support/trial/trial.h"

/* One dimension has the plan's length. There are at most OPSIFT_MAX_DIMS - 1 dimensions, so that an
 * operator can add one. */
shape draw_shape(trial *t, int min_ndim);
shape draw_nonempty_shape(trial *t, int min_ndim);

/* Usually `to` itself, or else a shape that broadcasts to it. */
shape draw_broadcastable_shape(trial *t, shape to);

/* Within [0, ndim), or 0 for a 0-d tensor; most often the longest. */
int draw_dim(trial *t, shape of);

/* At random `dim` or `dim - ndim`, which names the same dimension from the end. */
int maybe_negative_dim(trial *t, int dim, int ndim);

array *draw_array(trial *t, opsift_dtype dtype, shape of);

/* Elements of random bits. Few are equal, so a misplaced one shows. */
array *distinct_array(trial *t, opsift_dtype dtype, shape of);

/* An input with any of the patterns in patterns.h, in any layout, even one in which several
 * elements share an address. */
operand *draw_input(trial *t, const char *name, opsift_dtype dtype, shape of);

/* The same, but each element has its own address, so that a call can write the tensor. */
operand *draw_target(trial *t, const char *name, opsift_dtype dtype, shape of);

/* An input with exactly these contents, in any layout in which no elements share an address. */
operand *input_in_any_layout(trial *t, const char *name, array *contents);

/* A number or 0-d tensor whose value `dtype` holds exactly. */
operand *draw_scalar(trial *t, const char *name, opsift_dtype dtype);

/* The element that such a scalar becomes in a tensor of `dtype`. */
array *scalar_as(trial *t, const operand *scalar, opsift_dtype dtype);

/* Row-major tensors for examples and bad calls. */
operand *zeros(trial *t, opsift_dtype dtype, shape of);
operand *tensor_of(trial *t, opsift_dtype dtype, shape of, const double *values);

#define VALUES(...) ((const double[]){__VA_ARGS__})
#define VECTOR(t, dtype, ...)                                                                      \
    tensor_of((t), (dtype), SHAPE(COUNT_OF(VALUES(__VA_ARGS__))), VALUES(__VA_ARGS__))

/* A zeroed output, for a call that must fail and so leave it zeroed. */
operand *unallocated(trial *t);

#endif
