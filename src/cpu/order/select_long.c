/* Selection in long lines. Many lines go to a thread each; a few are each split among threads. */
#include "cpu/order/search.h"
#include "cpu/order/select.h"

struct job {
    const struct lines *lines;
    struct search *searches;
    int search_count;
    int64_t group_size;
};

static void select_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct search *const search = &job->searches[worker];
    const struct rank_rule *const rule = search->rule;
    struct group_walk groups;
    groups_start(&groups, job->lines, share_of(job->lines->starts.count, worker, job->search_count),
                 job->group_size);
    while (groups_next(&groups)) {
        const struct answers answers = answers_of(&groups.group, rule);
        search_group(search, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++) {
            const int64_t nans = nans_in_line(search, line);
            for (int64_t answer = 0; answer < rule->count; answer++) {
                const struct ranks ranks = wanted_ranks(rule, answer, job->lines->length, nans);
                const int64_t low = position_of_rank(search, line, answer, ranks.low);
                const int64_t high = ranks.high == ranks.low
                                         ? low
                                         : position_of_rank(search, line, answer, ranks.high);
                store_answer(&answers, line, answer, low, high, ranks.weight);
            }
        }
    }
}

opsift_status select_in_long_lines(struct call *call, const struct lines *lines,
                                   const struct rank_rule *rule) {
    const int64_t count = lines->starts.count;
    struct job job = {.lines = lines,
                      .group_size =
                          lines_are_contiguous(lines) ? 1 : neighbours_within(lines, CACHE_LINE)};
    const int64_t line_cost = lines->length * rule->count * KEY_BYTES * 2;
    const struct teams teams =
        form_teams(call, ceil_div(count, job.group_size), line_cost * job.group_size);
    job.search_count = teams.count;
    job.searches =
        make_searches(call, lines, rule, codec_for(lines->starts.dtypes[LINES_INPUT], false),
                      job.group_size, teams.count, teams.workers);
    if (!job.searches)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, teams.count, select_share, &job);
    return OPSIFT_OK;
}
