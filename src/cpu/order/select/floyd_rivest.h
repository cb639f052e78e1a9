/* Floyd-Rivest selection in long lines. Call partition_by_sample() once for a group of lines, and
 * then position_of_rank() for each rank. */
#ifndef OPSIFT_CPU_ORDER_SELECT_FLOYD_RIVEST_H
#define OPSIFT_CPU_ORDER_SELECT_FLOYD_RIVEST_H

#include "cpu/order/select/partition.h"
#include "cpu/tuning/select.h"

/* The scratch and the state for one group of lines at a time. */
struct floyd_rivest {
    const struct call *call;
    const struct rank_rule *rule;
    struct partition_pass pass; /* a partition for each line and answer */
    int64_t sample_size;
    key *samples; /* for each line */
    key *spare;   /* for quickselect */
};

/* Makes `count` states, each to be run by `workers` threads on up to `group_size` lines. NULL if
 * memory is short. */
struct floyd_rivest *make_floyd_rivest(struct call *call, const struct lines *lines,
                                       const struct rank_rule *rule, struct codec codec,
                                       int64_t group_size, int count, int workers)
    PER_KEY(make_floyd_rivest);

/* Samples each line, brackets each of its answers, and reads the group once for all of them. */
void partition_by_sample(struct floyd_rivest *state, const struct line_group *group)
    PER_KEY(partition_by_sample);

INLINE int64_t nans_in_line(const struct floyd_rivest *state, int64_t line) {
    return state->pass.partitions[line * state->rule->count].nans;
}

/* Where a NaN wins: the start of the first block of the line that has one. */
INLINE int64_t start_of_nans(const struct floyd_rivest *state, int64_t line) {
    return state->pass.partitions[line * state->rule->count].first_nan_block *
           PARTITION_BLOCK_ELEMENTS;
}

/* The position of the entry of `rank` in the stable sort, where `rank` is one of the two ranks of
 * that answer. It reads the line again if the bracket missed. */
int64_t position_of_rank(struct floyd_rivest *state, int64_t line, int64_t answer, int64_t rank)
    PER_KEY(position_of_rank);

#endif
