/* Copying a plane on one thread. Other kernels use it to stage their data, which means to copy
 * it into a contiguous buffer.
 *
 * Calls in this folder run one way, from each line to those below it:
 *
 *     copy.c, join.c       whole tensors, on many threads
 *     permute.c
 *     plane.c, by_offsets.c
 *     cast.c, transpose.c
 *     rows.c */
#ifndef OPSIFT_CPU_COPY_PLANE_H
#define OPSIFT_CPU_COPY_PLANE_H

#include "cpu/copy/geometry.h"
#include "cpu/copy/rows.h"
#include "cpu/copy/transpose.h"
#include "cpu/runtime/parallel.h"

/* Copies, casts, fills or transposes, as the strides and dtypes ask. `staging` is an optional
 * buffer for transpose_plane(). */
void copy_plane_through(const struct plane *to, const struct plane *from, int64_t rows,
                        int64_t cols, struct room staging) PER_ISA(copy_plane_through);

INLINE void copy_plane(const struct plane *to, const struct plane *from, int64_t rows,
                       int64_t cols) {
    copy_plane_through(to, from, rows, cols, (struct room){NULL, 0});
}

/* Copies an operand's elements at a range of a loop's positions to a contiguous buffer. */
void read_positions(char *buffer, opsift_dtype dtype, const struct loop *loop, int operand,
                    struct range range) PER_ISA(read_positions);

/* If `operand` is strided along the loop's inner dimension but contiguous along an outer one,
 * makes that one the second. Each plane of the loop is then a transposition, which can be done
 * in vectors. */
void expose_transposition(struct loop *loop, int operand) PER_ISA(expose_transposition);

#endif
