/* Tuning constants that all kernels in cpu/order/ share. Each subject has a header of its own
 * beside this one. Within the bounds that their comments give, the constants change only speed and
 * scratch, and never a result.
 *
 * A name that ends in COST_BYTES is a time, as the number of bytes that could be copied in it. Such
 * costs go to workers_for() and form_teams(), which decide how many threads to use. */
#ifndef OPSIFT_CPU_TUNING_ORDER_H
#define OPSIFT_CPU_TUNING_ORDER_H

#include "core/base.h"
#include "cpu/tuning/processor.h"

#if !defined(KEY_BITS) || !defined(VEC_BYTES)
#error "Some values depend on KEY_BITS and VEC_BYTES: include cpu/order/keys/keys.h instead."
#endif

/* A pass that needs keys in a buffer converts this many at a time on the stack. Larger blocks
 * spread the cost of starting one, and take more stack. A multiple of VEC_BYTES. */
enum { ORDER_BLOCK_KEYS = KEY_BITS == 64 ? 512 : 1024 };

/* How far ahead a pass over a whole line prefetches: far enough to hide the latency of memory, and
 * near enough that the data is still in the cache when the pass gets there. */
enum { ORDER_PREFETCH_BYTES = 8192 };

/* Strided lines are copied to contiguous memory in groups of neighbours, which span up to this many
 * cache lines at each position. The scratch bounds in docs/operators.md depend on it. */
enum { ORDER_STAGED_MOST_CACHE_LINES = 4 };

/* A group spans more than one cache line only while its copy stays within this, so that it is still
 * in the cache when it is read. */
INLINE int64_t order_staged_bytes(void) {
    return processor.l2_bytes / 4;
}

/* Very short lines are transposed many vectors of lines at a time, until the tile has about this
 * many vectors, to spread the cost of starting a copy. At most INSERTION_TILE_ELEMENTS. */
enum { ORDER_TILE_FEWEST_VECTORS = 64 };

#endif
