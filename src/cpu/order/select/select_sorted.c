/* Selection of many ranks from each line, by sorting its elements and reading the answers off. One
 * sort is then quicker than a selection for each rank. Only quantiles ask for so many, and they
 * need no positions. NaNs sort last, where they are counted. */
#include "cpu/order/select/select.h"
#include "cpu/order/sort/sort.h"
#include "cpu/tuning/select.h"

struct sorted_selection {
    const struct call *call;
    const struct lines *lines;
    const struct rank_rule *rule;
    struct teams teams;
    struct line_staging staging;
    key *sorted; /* a line for each team */
};

static void select_share(void *argument, int team) {
    const struct sorted_selection *const selection = argument;
    const int64_t length = selection->lines->length;
    const struct sort_setup setup = {selection->call,
                                     codec_for(selection->lines->starts.dtypes[LINES_INPUT], false),
                                     selection->teams.workers, NULL};
    key *const sorted = selection->sorted + team * padded_length(length);
    struct line_group_walk groups;
    start_line_groups(&groups, selection->lines,
                      share_of(selection->lines->starts.count, team, selection->teams.count),
                      selection->staging.group_size);
    while (next_line_group(&groups)) {
        struct answers answers = answers_of(&groups.group, selection->rule);
        /* Every line is read from the sorted buffer, in which a rank is a position. */
        answers.input = (struct plane){(char *)sorted, 0, KEY_BYTES, answers.input.dtype};
        const struct plane rows = staged_lines(&selection->staging, team, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++) {
            sort_elements(&setup, plane_at(rows, line, 0).data, length, sorted);
            int64_t nans_begin = length;
            while (nans_begin > 0 &&
                   key_of(setup.codec, (char *)&sorted[nans_begin - 1]) == KEY_MAX)
                nans_begin--;
            for (int64_t answer = 0; answer < selection->rule->count; answer++) {
                const struct ranks ranks =
                    wanted_ranks(selection->rule, answer, length, length - nans_begin);
                store_answer(&answers, line, answer, ranks.low, ranks.high, ranks.weight);
            }
        }
    }
}

opsift_status select_in_sorted_lines(struct call *call, const struct lines *lines,
                                     const struct rank_rule *rule) {
    struct sorted_selection selection = {.call = call, .lines = lines, .rule = rule};
    selection.teams =
        form_plain_teams(call, lines->starts.count, lines->length * SELECT_SORTED_KEY_COST_BYTES);
    TRY(make_staging(call, lines, selection.teams.count, &selection.staging));
    selection.sorted =
        call_scratch(call, selection.teams.count, padded_length(lines->length) * KEY_BYTES);
    if (!selection.sorted)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, selection.teams.count, select_share, &selection);
    return OPSIFT_OK;
}
