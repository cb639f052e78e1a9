/* The first k entries of the stable sort of each line. */
#ifndef OPSIFT_CPU_ORDER_TOPK_SORT_H
#define OPSIFT_CPU_ORDER_TOPK_SORT_H

#include "cpu/order/keys/groups.h"

opsift_status sort_lines(struct call *call, struct lines *lines, const struct sorting *sorting)
    PER_KEY(sort_lines);

/* Whether the lines are best taken one in each lane. */
bool sorts_in_lanes(const struct lines *lines, const struct sorting *sorting)
    PER_KEY(sorts_in_lanes);
opsift_status sort_in_lanes(struct call *call, const struct lines *lines,
                            const struct sorting *sorting) PER_KEY(sort_in_lanes);

#endif
