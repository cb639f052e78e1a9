/* The device entry `sort`, which serves sort, argsort and topk: the first k entries of the stable
 * sort of each line. */
#ifndef OPSIFT_CPU_ORDER_SORT_LINES_H
#define OPSIFT_CPU_ORDER_SORT_LINES_H

#include "cpu/order/keys/line_groups.h"

opsift_status sort_lines(struct call *call, struct lines *lines, const struct sorting *sorting)
    PER_KEY(sort_lines);

#endif
