/* Selection in short lines, one in each lane. */
#include "cpu/order/lanes.h"
#include "cpu/order/select.h"

/* What quickselect costs for each answer. */
enum { STEPS_PER_ANSWER = 160 };

struct job {
    const struct lines *lines;
    const struct rank_rule *rule;
    int64_t k;
    int workers;
};

/* Skipping NaNs only ever lowers a rank. */
static int64_t entries_needed(const struct lines *lines, const struct rank_rule *rule) {
    int64_t highest = 0;
    for (int64_t answer = 0; answer < rule->count; answer++)
        highest = max64(highest, wanted_ranks(rule, answer, lines->length, 0).high);
    return highest + 1;
}

bool lines_are_short(const struct lines *lines, const struct rank_rule *rule) {
    const int64_t selections = min64(rule->count * (1 + rule_interpolates(rule)), 3);
    return lines->length <= MOST_LEADERS &&
           suits_lanes(lines, entries_needed(lines, rule), selections * STEPS_PER_ANSWER);
}

INLINE void store_lane(const struct answers *answers, const struct leaders *leaders, int64_t line,
                       int64_t answer, struct ranks ranks) {
    store_answer(answers, line, answer, leaders->positions[ranks.low].each[line],
                 leaders->positions[ranks.high].each[line], ranks.weight);
}

static void select_in_group(const struct job *job, const struct group *group) {
    const struct rank_rule *const rule = job->rule;
    const struct answers answers = answers_of(group, rule);
    const struct codec codec = codec_for(answers.input.dtype, false);
    const int64_t length = job->lines->length, count = group->count;
    struct leaders leaders;
    find_leaders(&leaders, group, codec, job->k);
    const bool has_nan = counts_nans(rule, codec) && bits_less((vec){0}, leaders.nans.all);
    if (has_nan && rule->nans == NAN_WINS)
        find_leaders(&leaders, group, codec, length);
    for (int64_t answer = 0; answer < rule->count; answer++) {
        const struct ranks usual = wanted_ranks(rule, answer, length, 0);
        for (int64_t line = 0; !has_nan && line < count; line++)
            store_lane(&answers, &leaders, line, answer, usual);
        for (int64_t line = 0; has_nan && line < count; line++)
            store_lane(&answers, &leaders, line, answer,
                       wanted_ranks(rule, answer, length, leaders.nans.each[line]));
    }
}

static void select_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct group_walk groups;
    for (lane_groups_start(&groups, job->lines, worker, job->workers); groups_next(&groups);)
        select_in_group(job, &groups.group);
}

void select_in_short_lines(const struct call *call, const struct lines *lines,
                           const struct rank_rule *rule) {
    const int64_t k = entries_needed(lines, rule);
    struct job job = {lines, rule, k, workers_for_lanes(call, lines, k)};
    run_workers(call, job.workers, select_share, &job);
}
