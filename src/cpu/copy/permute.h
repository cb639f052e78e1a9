/* Copies that permute dimensions too small to transpose in vectors. */
#ifndef OPSIFT_CPU_COPY_PERMUTE_H
#define OPSIFT_CPU_COPY_PERMUTE_H

#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"

/* Whether this is the best way to copy `loop`, which is in the memory order of its target. */
bool should_permute_by_offsets(const struct loop *loop) PER_ISA(should_permute_by_offsets);

/* Copies a part of such a loop. It uses neither its argument nor its room. */
loop_task permute_by_offsets PER_ISA(permute_by_offsets);

#endif
