/* The first entries of the stable sort of a group of lines, with one line in each lane. There is no
 * shuffle and no branch on the data, but the cost is the length times the number of entries. */
#ifndef OPSIFT_CPU_ORDER_LANES_H
#define OPSIFT_CPU_ORDER_LANES_H

#include "cpu/order/groups.h"

enum { MOST_LEADERS = 127, INSERTED_AT_ONCE = 4 };

struct leaders {
    vec keys[MOST_LEADERS + INSERTED_AT_ONCE];
    union lanes positions[MOST_LEADERS + INSERTED_AT_ONCE];
};

/* Whether this way finds the first `k` entries sooner than one that costs `line_steps` a line,
 * where a step is the comparison of an element with an entry. */
bool suits_lanes(const struct lines *lines, int64_t k, int64_t line_steps) PER_KEY(suits_lanes);

int workers_for_lanes(const struct call *call, const struct lines *lines, int64_t k)
    PER_KEY(workers_for_lanes);

INLINE void lane_groups_start(struct group_walk *groups, const struct lines *lines, int worker,
                              int workers) {
    groups_start(groups, lines, share_in_units(lines->starts.count, LANES, worker, workers), LANES);
}

void find_leaders(struct leaders *leaders, const struct group *group, struct codec codec, int64_t k)
    PER_KEY(find_leaders);

#endif
