/* The device entry `select`: the entries of given ranks in the stable sort of each line, for
 * kthvalue, median and quantile. There is an algorithm for each range of lengths. */
#ifndef OPSIFT_CPU_ORDER_SELECT_SELECT_H
#define OPSIFT_CPU_ORDER_SELECT_SELECT_H

#include "cpu/order/select/answers.h"

opsift_status select_lines(struct call *call, struct lines *lines, const struct rank_rule *rule)
    PER_KEY(select_lines);

/* By a sorting network, with one line in each lane. The first tells whether that is possible and
 * expected to be quickest. */
bool lines_are_short(const struct lines *lines, const struct rank_rule *rule)
    PER_KEY(lines_are_short);
opsift_status select_in_short_lines(struct call *call, const struct lines *lines,
                                    const struct rank_rule *rule) PER_KEY(select_in_short_lines);

/* By Floyd-Rivest selection: one read of each line, which keeps only the keys near the answer. */
opsift_status select_in_long_lines(struct call *call, const struct lines *lines,
                                   const struct rank_rule *rule) PER_KEY(select_in_long_lines);

/* By sorting each line, for many answers. */
opsift_status select_in_sorted_lines(struct call *call, const struct lines *lines,
                                     const struct rank_rule *rule) PER_KEY(select_in_sorted_lines);

#endif
