/* Finds entries of the stable sort of long lines, after Floyd and Rivest: a sample brackets the
 * rank, a sieve keeps the few keys inside the bracket, and quickselect finishes among those. */
#ifndef OPSIFT_CPU_ORDER_SELECT_SEARCH_H
#define OPSIFT_CPU_ORDER_SELECT_SEARCH_H

#include "cpu/order/select/sieve.h"

/* The scratch and the state for one group of lines at a time. */
struct search {
    const struct call *call;
    const struct rank_rule *rule;
    struct sieving sieving; /* a sieve for each line and answer */
    int64_t sample_size;
    key *samples; /* for each line */
    key *spare;
};

/* Makes `count` searches, each to be run by `workers` threads on up to `group_size` lines. */
struct search *make_searches(struct call *call, const struct lines *lines,
                             const struct rank_rule *rule, struct codec codec, int64_t group_size,
                             int count, int workers) PER_KEY(make_searches);

/* Reads the group once, for all its lines and answers. */
void search_group(struct search *search, const struct group *group) PER_KEY(search_group);

INLINE int64_t nans_in_line(const struct search *search, int64_t line) {
    return search->sieving.sieves[line * search->rule->count].nans;
}

/* Where a NaN wins: the start of the first block of the line that has one. */
INLINE int64_t start_of_nans(const struct search *search, int64_t line) {
    return search->sieving.sieves[line * search->rule->count].first_nan_block * SIEVE_BLOCK;
}

/* The position of the entry of `rank`, which is one of the ranks of that answer. */
int64_t position_of_rank(struct search *search, int64_t line, int64_t answer, int64_t rank)
    PER_KEY(position_of_rank);

#endif
