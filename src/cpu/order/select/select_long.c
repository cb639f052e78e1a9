/* Selection in long lines. Many lines go to a thread each; a few are each split among threads. */
#include "cpu/order/select/first_nan.h"
#include "cpu/order/select/search.h"

struct job {
    const struct lines *lines;
    struct search *searches;
    int search_count;
    int64_t group_size;
};

static void select_in_line(struct search *search, const struct answers *answers, int64_t line) {
    const struct rank_rule *const rule = search->rule;
    const struct group *const group = search->sieving.group;
    const int64_t length = group->lines->length, nans = nans_in_line(search, line);
    if (nans > 0 && search->sieving.stops_at_nan) {
        /* The last element is the answer if no other is, even if another thread has changed it. */
        const struct range rest = {start_of_nans(search, line), length - 1};
        answer_with_nan(answers, rule, line, first_nan_in_line(group, line, rest));
        return;
    }
    for (int64_t answer = 0; answer < rule->count; answer++) {
        const struct ranks ranks = wanted_ranks(rule, answer, length, nans);
        const int64_t low = position_of_rank(search, line, answer, ranks.low);
        const int64_t high =
            ranks.high == ranks.low ? low : position_of_rank(search, line, answer, ranks.high);
        store_answer(answers, line, answer, low, high, ranks.weight);
    }
}

static void select_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct search *const search = &job->searches[worker];
    struct group_walk groups;
    groups_start(&groups, job->lines, share_of(job->lines->starts.count, worker, job->search_count),
                 job->group_size);
    while (groups_next(&groups)) {
        if (answer_with_leading_nans(&groups.group, search->rule))
            continue;
        const struct answers answers = answers_of(&groups.group, search->rule);
        search_group(search, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++)
            select_in_line(search, &answers, line);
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
