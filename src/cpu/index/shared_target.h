/* Scatters in which several workers may meet indices of the same element. The last store to it
 * still wins. Each function returns false if it has done nothing, because memory is too short for
 * several workers. The loop must not be serial. */
#ifndef OPSIFT_CPU_INDEX_SHARED_TARGET_H
#define OPSIFT_CPU_INDEX_SHARED_TARGET_H

#include "cpu/index/indexed_move.h"
#include "cpu/simd/vector.h"

/* These three make every store, and those to one element in the order of the input. The first also
 * declines items that are not sorted. */
bool scatter_if_sorted(struct call *call, struct indexed_move *move, int workers)
    PER_ISA(scatter_if_sorted);
bool scatter_by_owners(struct call *call, struct indexed_move *move, int workers)
    PER_ISA(scatter_by_owners);
bool scatter_by_dealing(struct call *call, struct indexed_move *move, int workers)
    PER_ISA(scatter_by_dealing);

/* This makes only the last store to each element, so it cannot accumulate. It also declines a
 * target that is not small. If it succeeds, it has overwritten the move's loop and axes. */
bool scatter_last_writers(struct call *call, struct indexed_move *move, int workers)
    PER_ISA(scatter_last_writers);

#endif
