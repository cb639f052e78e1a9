/* From loops to the arguments of kernels. */
#ifndef OPSIFT_CUDA_PLAN_H
#define OPSIFT_CUDA_PLAN_H

#include "core/loop.h"
#include "cuda/driver.h"
#include "cuda/jobs.h"

INLINE struct divisor divisor_of(int64_t value) {
    return (struct divisor){(uint64_t)value, UINT64_MAX / (uint64_t)value};
}

/* `bits` is the bitwise OR of some addresses, strides and sizes. Returns the largest power of two,
 * up to 16 bytes, that divides them all: the widest load or store that stays aligned. */
INLINE int widest_unit(uint64_t bits) {
    return 1 << __builtin_ctzll(bits | MAX_WIDTH);
}

/* An operand on the host gets NULL as its data. */
opsift_status plan_space(const struct call *call, const struct loop *loop, struct space *space)
    PRIVATE(plan_space);

/* An element, repeated to fill a unit. */
struct unit unit_filled_with(const void *element, opsift_dtype dtype) PRIVATE(unit_filled_with);

struct source source_of(const struct loop *loop, int operand) PRIVATE(source_of);

/* The bitwise OR of the address and the outer strides of an operand, for widest_unit(). It gives
 * the alignment that the starts of all its inner lines share. */
uint64_t line_address_bits(const struct loop *loop, int operand) PRIVATE(line_address_bits);

/* Where whole inner lines move together, makes each position of the loop of a gather or scatter
 * move several elements at once. Returns the bytes that a position moves. `stride_bits` is the
 * bitwise OR of any further strides that displace the two tensors. */
int widen_indexing(struct loop *loop, uint64_t stride_bits) PRIVATE(widen_indexing);

#endif
