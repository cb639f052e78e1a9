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
