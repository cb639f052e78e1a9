/* Turns indices into byte offsets. Each index is read once and then checked, so one that another
 * thread changes cannot lead outside the tensor. */
#ifndef OPSIFT_CPU_INDEX_OFFSETS_H
#define OPSIFT_CPU_INDEX_OFFSETS_H

#include "cpu/simd/vector.h"
#include "cpu/tuning/index.h"
#include "device.h"

INLINE bool is_outside(int64_t index, struct axis axis) {
    return (uint64_t)index - (uint64_t)axis.lowest >= (uint64_t)(axis.size - axis.lowest);
}

/* Stores start[i] + index[i] * axis->stride, for `count` indices along the first row of `index`. A
 * negative index counts from the end. `start` may be `offsets` itself, or NULL for zeros. Returns
 * false if an index was out of range; it acts as 0. */
bool resolve_indices(int64_t *offsets, const int64_t *start, const struct plane *index,
                     int64_t count, const struct axis *axis) PER_ISA(resolve_indices);

/* Replaces up to INDEX_UNFLATTEN_BATCH_ITEMS positions in a loop by the offsets of its first
 * operand there. In 2 rows of 3 bytes that begin 10 bytes apart, position 4 becomes offset 11. */
void unflatten(int64_t *offsets, int64_t count, const struct loop *positions) PER_ISA(unflatten);

#endif
