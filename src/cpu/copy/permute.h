/* Copies that permute dimensions too small to transpose in vectors. The offsets of a block of the
 * target are listed once, and serve every block. */
#ifndef OPSIFT_CPU_COPY_PERMUTE_H
#define OPSIFT_CPU_COPY_PERMUTE_H

#include "cpu/copy/plane.h"

/* `loop` is in the memory order of its target. */
bool suits_offsets(const struct loop *loop) PER_ISA(suits_offsets);

loop_task copy_by_offsets PER_ISA(copy_by_offsets);

#endif
