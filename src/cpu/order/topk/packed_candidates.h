/* Sorts many candidates together with their positions in the line.
 *
 * stable_sort_wave() would give the candidates' numbers, and looking up the position of each is a
 * miss in the cache. So here a 32-bit key and its position make one 64-bit word instead. */
#ifndef OPSIFT_CPU_ORDER_TOPK_PACKED_CANDIDATES_H
#define OPSIFT_CPU_ORDER_TOPK_PACKED_CANDIDATES_H

#include "cpu/order/topk/plan.h"

/* Whether that is possible for every plan, and the stable sort has no shortcut for them. */
bool suit_packing(const struct topk_plan *plans, int count) PER_KEY(suit_packing);

/* Fills in the results of each plan. */
void sort_packed_candidates(struct topk_plan *plans, int count) PER_KEY(sort_packed_candidates);

#endif
