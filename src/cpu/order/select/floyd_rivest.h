/* Floyd-Rivest selection in long lines, by teams of workers that each take a group of lines. */
#ifndef OPSIFT_CPU_ORDER_SELECT_FLOYD_RIVEST_H
#define OPSIFT_CPU_ORDER_SELECT_FLOYD_RIVEST_H

#include "cpu/order/select/search.h"

struct floyd_rivest_job {
    const struct lines *lines;
    const struct rank_rule *rule;
    struct codec codec;
    int64_t group_size; /* the most lines that a team takes at once */
    /* The caller will go on to collect the entries up to the rank. So several workers always fill
     * in the search's `shares`, and a low rank gets a bracket that is open below, which leaves few
     * `low_pieces` in the tallies. */
    bool precedes_collection;
};

/* One team's scratch, and its state for one group of lines at a time. */
struct floyd_rivest {
    struct floyd_rivest_job job;
    struct partition_pass pass; /* a partition for each line and answer */
    struct search *searches;    /* one for each partition */
    int leaders;                /* the workers among which whole searches are divided */
    bool narrows;               /* whether all workers narrow the kept keys down */
    int64_t sample_size;
    key *samples; /* for each line */
};

/* Makes a state for each team. NULL if memory is short. */
struct floyd_rivest *make_floyd_rivest(struct call *call, const struct floyd_rivest_job *job,
                                       struct teams teams) PER_KEY(make_floyd_rivest);

/* Gives a team its next group, or none if that is NULL. */
INLINE void assign_group(struct floyd_rivest *state, const struct line_group *group) {
    state->pass.group = group;
    state->pass.partition_count = group ? group->count * state->job.rule->count : 0;
}

/* Locates all targets of all searches, for `count` teams in step. */
void run_floyd_rivest(const struct call *call, struct floyd_rivest *states, int count)
    PER_KEY(run_floyd_rivest);

#endif
