/* Many answers from each line, read off its sorted elements. Only quantiles ask for that. */
#include "cpu/order/select/select.h"
#include "cpu/order/sort/sorter.h"

struct job {
    const struct call *call;
    const struct lines *lines;
    const struct rank_rule *rule;
    struct teams teams;
    struct staging staging;
    key *sorted; /* a line for each team */
};

static void select_share(void *argument, int team) {
    const struct job *const job = argument;
    const int64_t length = job->lines->length;
    const struct sorter sorter = {job->call,
                                  codec_for(job->lines->starts.dtypes[LINES_INPUT], false),
                                  job->teams.workers, NULL};
    key *const sorted = job->sorted + team * padded_length(length);
    struct group_walk groups;
    groups_start(&groups, job->lines, share_of(job->lines->starts.count, team, job->teams.count),
                 job->staging.group_size);
    while (groups_next(&groups)) {
        struct answers answers = answers_of(&groups.group, job->rule);
        answers.input = (struct plane){(char *)sorted, 0, KEY_BYTES, answers.input.dtype};
        const struct plane rows = staged_lines(&job->staging, team, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++) {
            sort_elements(&sorter, plane_at(rows, line, 0).data, length, sorted);
            int64_t numbers = length;
            while (numbers > 0 && key_of(sorter.codec, (char *)&sorted[numbers - 1]) == KEY_MAX)
                numbers--;
            for (int64_t answer = 0; answer < job->rule->count; answer++) {
                const struct ranks ranks =
                    wanted_ranks(job->rule, answer, length, length - numbers);
                store_answer(&answers, line, answer, ranks.low, ranks.high, ranks.weight);
            }
        }
    }
}

opsift_status select_in_sorted_lines(struct call *call, const struct lines *lines,
                                     const struct rank_rule *rule) {
    struct job job = {.call = call, .lines = lines, .rule = rule};
    job.teams = form_teams(call, lines->starts.count, lines->length * SORT_COST_BYTES / 2);
    TRY(make_staging(call, lines, job.teams.count, &job.staging));
    job.sorted = call_scratch(call, job.teams.count, padded_length(lines->length) * KEY_BYTES);
    if (!job.sorted)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, job.teams.count, select_share, &job);
    return OPSIFT_OK;
}
