/* The first k entries of the stable sort of contiguous lines. */
#ifndef OPSIFT_CPU_ORDER_TOPK_TOPK_H
#define OPSIFT_CPU_ORDER_TOPK_TOPK_H

#include "cpu/order/topk/plan.h"

/* Makes a plan for each team, or returns NULL if memory is short. */
struct topk_plan *make_topk_plans(struct call *call, const struct lines *lines,
                                  const struct sorting *sorting, struct teams teams)
    PER_KEY(make_topk_plans);

/* Serves a line for each of `count` teams, in step. The caller puts the addresses of each line and
 * of its results in the plan's `sort`, as for stable_sort_wave(). */
void topk_of_wave(struct topk_plan *plans, int count) PER_KEY(topk_of_wave);

#endif
