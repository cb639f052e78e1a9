/* The reference's stable sort, and the inputs that the ordering operators share. */
#ifndef TESTS_RANKING_H
#define TESTS_RANKING_H

#include "support/trial/draw.h"

enum { KINDS_ORDERED = KIND_BOOL | KINDS_REAL };

/* The indices of a stable sort along `dim`, in the shape of `elements`. */
array *stable_argsort(arena *memory, const array *elements, int dim, bool descending);

/* The numbers of the slices along `dim`, in stable lexicographic order. */
int64_t *stable_order_of_slices(arena *memory, const array *elements, int dim);

/* The element of each row along `dim` at each of that row's `indices`. */
array *take_along(arena *memory, const array *elements, int dim, const array *indices);

/* The same memory under another shape. */
array *reshaped(arena *memory, const array *elements, shape to);

/* `of` without `dim`, or without all for OPSIFT_ALL_DIMS; with `keepdim` they get size 1. */
shape reduced_shape(shape of, int dim, bool keepdim);

/* Any pattern, often with a few elements replaced by unrelated values. These strays break a sorted
 * order at one place, and widen the range of keys, so that close values no longer differ in their
 * leading bits. */
array *draw_array_with_strays(trial *t, opsift_dtype dtype, shape of);
operand *draw_input_with_strays(trial *t, opsift_dtype dtype, shape of);

/* Within [1, size], and often near either end. */
int64_t draw_k(trial *t, int64_t size);

/* A fixed number of lines of one length, for sizes that random shapes reach too seldom. */
typedef struct line_size {
    opsift_dtype dtype;
    int64_t count, length;
} line_size;

/* Runs `check` on 1, 2 and 7 threads, each time on other lines of that size, and once with
 * failing allocations. */
void check_on_lines(trial *parent, line_size size, void (*check)(trial *, operand *input, int dim));

#endif
