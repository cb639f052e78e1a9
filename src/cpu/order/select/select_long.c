/* Divides long lines among threads for Floyd-Rivest selection, and stores the answers. With many
 * lines each thread takes whole ones, and with few the threads share each line. */
#include "cpu/order/select/select.h"

#include "cpu/order/select/first_nan.h"
#include "cpu/order/select/floyd_rivest.h"
#include "cpu/tuning/select.h"

struct long_selection {
    const struct lines *lines;
    struct floyd_rivest *states; /* one for each team */
    int team_count;
    int64_t group_size;
};

static void select_in_line(struct floyd_rivest *state, const struct answers *answers,
                           int64_t line) {
    const struct rank_rule *const rule = state->rule;
    const struct line_group *const group = state->pass.group;
    const int64_t length = group->lines->length, nans = nans_in_line(state, line);
    if (nans > 0 && state->pass.stops_at_nan) {
        /* The scan stops short of the last element, which is then the answer if no other is. So the
         * position is valid even if another thread has overwritten the NaN. */
        const struct range rest = {start_of_nans(state, line), length - 1};
        answer_with_nan(answers, rule, line, first_nan_in_line(group, line, rest));
        return;
    }
    for (int64_t answer = 0; answer < rule->count; answer++) {
        const struct ranks ranks = wanted_ranks(rule, answer, length, nans);
        const int64_t low = position_of_rank(state, line, answer, ranks.low);
        const int64_t high =
            ranks.high == ranks.low ? low : position_of_rank(state, line, answer, ranks.high);
        store_answer(answers, line, answer, low, high, ranks.weight);
    }
}

static void select_share(void *argument, int team) {
    const struct long_selection *const selection = argument;
    struct floyd_rivest *const state = &selection->states[team];
    struct line_group_walk groups;
    start_line_groups(&groups, selection->lines,
                      share_of(selection->lines->starts.count, team, selection->team_count),
                      selection->group_size);
    while (next_line_group(&groups)) {
        if (answer_with_leading_nans(&groups.group, state->rule))
            continue;
        const struct answers answers = answers_of(&groups.group, state->rule);
        partition_by_sample(state, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++)
            select_in_line(state, &answers, line);
    }
}

opsift_status select_in_long_lines(struct call *call, const struct lines *lines,
                                   const struct rank_rule *rule) {
    const int64_t count = lines->starts.count;
    struct long_selection selection = {
        .lines = lines,
        .group_size = lines_are_contiguous(lines) ? 1 : neighbours_within(lines, CACHE_LINE)};
    const int64_t line_cost = lines->length * rule->count * KEY_BYTES * SELECT_LONG_READS;
    const struct teams teams = form_plain_teams(call, ceil_div(count, selection.group_size),
                                                line_cost * selection.group_size);
    selection.team_count = teams.count;
    selection.states =
        make_floyd_rivest(call, lines, rule, codec_for(lines->starts.dtypes[LINES_INPUT], false),
                          selection.group_size, teams.count, teams.workers);
    if (!selection.states)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, teams.count, select_share, &selection);
    return OPSIFT_OK;
}
