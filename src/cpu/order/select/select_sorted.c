/* Selection of many ranks from each line, by sorting its elements and reading the answers off. One
 * sort is then quicker than a selection for each rank. Only quantiles ask for so many, and they
 * need no positions. NaNs sort last, where they are counted. */
#include "cpu/order/keys/line_waves.h"
#include "cpu/order/select/select.h"
#include "cpu/order/sort/sort.h"
#include "cpu/tuning/select.h"

struct sorted_selection {
    struct wave_plan plan;
    const struct rank_rule *rule;
    struct line_sort *sorts; /* one for each team, with room for its values */
};

static void read_answers(const struct line_sort *sort, const struct line_group *group, int64_t line,
                         const struct rank_rule *rule) {
    struct answers answers = answers_of(group, rule);
    /* Answers are fetched from the sorted line, where a rank is a position. */
    answers.input = (struct plane){sort->values, 0, KEY_BYTES, answers.input.dtype};
    const struct codec codec = sort->setup.codec;
    const int64_t nans = has_nans(codec) ? sort->count - count_sorted_below(codec, sort->values,
                                                                            sort->count, KEY_MAX)
                                         : 0;
    for (int64_t answer = 0; answer < rule->count; answer++) {
        const struct ranks ranks = wanted_ranks(rule, answer, sort->count, nans);
        store_answer(&answers, line, answer, ranks.low, ranks.high, ranks.weight);
    }
}

static void select_walk(void *argument, int walk) {
    const struct sorted_selection *const selection = argument;
    const int teams = selection->plan.teams.count;
    struct line_sort *const wave = selection->sorts + (int64_t)walk * teams;
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    for (start_walk(&groups, &selection->plan, walk); next_line_group(&groups);) {
        const struct plane input = stage_group(&selection->plan, walk, group);
        for (int64_t first = 0; first < group->count; first += teams) {
            const int count = (int)min64(teams, group->count - first);
            for (int i = 0; i < count; i++)
                wave[i].elements = plane_at(input, first + i, 0).data;
            sort_values_wave(wave, count);
            for (int i = 0; i < count; i++)
                read_answers(&wave[i], group, first + i, selection->rule);
        }
    }
}

opsift_status select_in_sorted_lines(struct call *call, const struct lines *lines,
                                     const struct rank_rule *rule) {
    struct sorted_selection selection = {.rule = rule};
    TRY(plan_waves(call, lines, lines->length * SORT_VALUE_COST_BYTES, false, &selection.plan));
    const struct teams teams = all_teams(&selection.plan);
    const int64_t pitch = round_up(lines->length * KEY_BYTES, CACHE_LINE);
    char *const sorted = call_scratch(call, teams.count, pitch);
    selection.sorts = make_line_sorts(
        call, teams, codec_for(lines->starts.dtypes[LINES_INPUT], false), lines->length, false);
    if (!sorted || !selection.sorts)
        return OPSIFT_ERROR_MEMORY;
    for (int team = 0; team < teams.count; team++) {
        selection.sorts[team].values = sorted + team * pitch;
        selection.sorts[team].order = NULL;
    }
    run_workers(call, selection.plan.walks, select_walk, &selection);
    return OPSIFT_OK;
}
