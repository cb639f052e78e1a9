/* Sort and top-k of many short lines, one in each lane of a vector. */
#ifndef OPSIFT_CPU_ORDER_SORT_INSERTION_SORT_H
#define OPSIFT_CPU_ORDER_SORT_INSERTION_SORT_H

#include "cpu/order/keys/line_groups.h"

/* Whether it can take these lines, and is expected to beat taking them one at a time. */
bool suits_insertion_sort(const struct lines *lines, const struct sorting *sorting)
    PER_KEY(suits_insertion_sort);
opsift_status insertion_sort_lines(struct call *call, const struct lines *lines,
                                   const struct sorting *sorting) PER_KEY(insertion_sort_lines);

#endif
