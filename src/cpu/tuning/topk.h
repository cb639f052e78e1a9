/* Tuning constants of cpu/order/topk/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_TOPK_H
#define OPSIFT_CPU_TUNING_TOPK_H

#include "cpu/tuning/sort.h"

/* With smaller blocks the minima are too many to save anything over an exact selection. */
enum { TOPK_BLOCK_FEWEST_VECTORS = 4 };

/* The cost of selecting among one more minimum, over that of reading one more element again. The
 * scratch bounds in docs/operators.md depend on it. */
#define TOPK_MINIMUM_COST_RATIO 2.0

/* If balancing those costs gives smaller blocks than this, the second read covers much of the line
 * anyway, and blocks are made as large as they may be. */
enum { TOPK_BALANCED_BLOCK_FEWEST_VECTORS = 8 };

/* The fewest minima for each of the k entries. More give a tighter threshold. At least 1. */
enum { TOPK_MINIMA_PER_ENTRY = 3 };

/* After the minima, one worker does the rest while the others wait. So a team takes minima only if
 * all that waiting is no longer than reading one part in TOPK_WAITING_DIVISOR of the line, and so
 * many elements besides. They stand for the extra cost of a selection, which is greater if the
 * input is in the cache, where minima are at their quickest. */
enum {
    TOPK_WAITING_DIVISOR = 4,
    TOPK_UNCACHED_WAITING_ELEMENTS = 1 << 18,
    TOPK_CACHED_WAITING_ELEMENTS = 1 << 22
};

/* An input of so many elements is mostly read from memory. Each block that is read again then waits
 * for it, as long as reading on by this many elements would take. */
enum { TOPK_UNCACHED_FROM_ELEMENTS = 1 << 22, TOPK_UNCACHED_BLOCK_COST_ELEMENTS = 1500 };

/* A block of a long line is read whole if more of its pieces than this may hold an entry. Single
 * pieces are prefetched this many blocks ahead. */
enum { TOPK_BLOCK_MOST_SEPARATE_PIECES = 12, TOPK_PREFETCHED_BLOCKS = 2 };

/* The positions of so many candidates do not fit in the L2 cache. If they must be looked up in
 * sorted order, they are prefetched this far ahead. The first is at least ORDER_BLOCK_KEYS. */
enum { TOPK_UNCACHED_FROM_CANDIDATES = 1 << 17, TOPK_PREFETCHED_POSITIONS = 64 };

/* Up to these lengths, sorting the whole line is quicker than taking minima, and than a
 * selection. */
enum {
    TOPK_SORT_BEATS_MINIMA_ELEMENTS = VEC_BYTES,
    TOPK_SORT_BEATS_SELECTION_ELEMENTS = 4 * VEC_BYTES
};

/* Up to this many candidates for each entry, and these vectors more, are all sorted. Beyond that it
 * pays to select exactly k of them first. */
enum { TOPK_SORTED_CANDIDATES_PER_ENTRY = 2, TOPK_SORTED_EXTRA_VECTORS = 2 };

/* The cost of sorting one candidate. */
enum { TOPK_CANDIDATE_COST_BYTES = SORT_KEY_COST_BYTES / 2 };

#endif
