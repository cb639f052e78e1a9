/* Random arguments within a trial's plan, and fixed ones for examples. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include "support/trial/trial.h"

/* One dimension has the plan's length. At most OPSIFT_MAX_DIMS - 1, so that one can be added. */
shape draw_shape(trial *t, int min_ndim);
shape draw_nonempty_shape(trial *t, int min_ndim);

/* Usually `to` itself, or else a shape that broadcasts to it. */
shape draw_broadcastable_shape(trial *t, shape to);

/* Within [0, ndim), or 0 for a 0-d tensor; most often the longest. */
int draw_dim(trial *t, shape of);

/* `dim` or its negative spelling. */
int spell_dim(trial *t, int dim, int ndim);

array *draw_array(trial *t, opsift_dtype dtype, shape of);

/* Random bits, among which a misplaced element shows. */
array *distinct_array(trial *t, opsift_dtype dtype, shape of);

/* Any pattern in any layout. */
operand *draw_input(trial *t, const char *name, opsift_dtype dtype, shape of);

/* The same with no two elements coinciding, so that it can be written. */
operand *draw_target(trial *t, const char *name, opsift_dtype dtype, shape of);

/* Those contents exactly, in any layout. */
operand *draw_placement(trial *t, const char *name, array *contents);

/* A number or 0-d tensor whose value `dtype` holds exactly. */
operand *draw_scalar(trial *t, const char *name, opsift_dtype dtype);

/* The element that such a scalar stands for. */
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
