/* From loops to the arguments of kernels. */
#ifndef OPSIFT_CUDA_PLAN_H
#define OPSIFT_CUDA_PLAN_H

#include "core/loop.h"
#include "cuda/driver.h"
#include "cuda/jobs.h"

INLINE struct divisor divisor_of(int64_t value) {
    return (struct divisor){(uint64_t)value, UINT64_MAX / (uint64_t)value};
}

/* The widest unit that divides every address and size whose bits are in `bits`. */
INLINE int widest_unit(uint64_t bits) {
    return 1 << __builtin_ctzll(bits | MAX_WIDTH);
}

/* An operand on the host gets NULL as its data. */
opsift_status plan_space(const struct call *call, const struct loop *loop, struct space *space)
    PRIVATE(plan_space);

/* An element, repeated to fill a unit. */
struct unit unit_filled_with(const void *element, opsift_dtype dtype) PRIVATE(unit_filled_with);

struct source source_of(const struct loop *loop, int operand) PRIVATE(source_of);

/* The bits of every address at which an inner line of the operand starts. */
uint64_t line_address_bits(const struct loop *loop, int operand) PRIVATE(line_address_bits);

/* Lets each position of an indexing's loop move as many bytes as it can, and returns that width.
 * `stride_bits` has the bits of the other displacements of its two tensors. */
int widen_indexing(struct loop *loop, uint64_t stride_bits) PRIVATE(widen_indexing);

#endif
