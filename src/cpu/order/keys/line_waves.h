/* Divides lines among threads, for algorithms that need each line contiguous.
 *
 * With many lines, each thread walks over groups of its own, and takes their lines one by one. With
 * few long ones there is a single walk. All threads then stage each group together, and take its
 * lines in waves: one line for each team, with the teams going through the algorithm in step. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LINE_WAVES_H
#define OPSIFT_CPU_ORDER_KEYS_LINE_WAVES_H

#include "cpu/order/keys/line_groups.h"

struct wave_plan {
    const struct call *call;
    const struct lines *lines;
    int walks;
    struct teams teams; /* of each walk; a single worker if there are several walks */
    struct line_staging input;
};

/* Each line takes as long as copying `line_bytes`. With `stages_outputs`, groups are small enough
 * that the caller can give each walk room for the results of one. */
opsift_status plan_waves(struct call *call, const struct lines *lines, int64_t line_bytes,
                         bool stages_outputs, struct wave_plan *plan) PER_KEY(plan_waves);

/* The teams of all walks. Those of a walk are numbered from `walk * plan->teams.count`. */
INLINE struct teams all_teams(const struct wave_plan *plan) {
    return (struct teams){plan->walks * plan->teams.count, plan->teams.workers};
}

INLINE void start_walk(struct line_group_walk *groups, const struct wave_plan *plan, int walk) {
    start_line_groups(groups, plan->lines, share_of(plan->lines->starts.count, walk, plan->walks),
                      plan->input.group_size);
}

/* Copies `count` lines with all threads of a walk. */
void copy_lines(const struct wave_plan *plan, const struct plane *to, const struct plane *from,
                int64_t count, int64_t length) PER_KEY(copy_lines);

/* The group's input as contiguous rows: in place, or copied to the walk's staging room. */
struct plane stage_group(const struct wave_plan *plan, int walk, const struct line_group *group)
    PER_KEY(stage_group);

#endif
