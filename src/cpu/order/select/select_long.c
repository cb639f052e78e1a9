/* Divides long lines among teams of threads for Floyd-Rivest selection, and stores the answers.
 * With many lines each thread is a team of its own. With few, the workers of a team share each of
 * its lines, and the teams go through their lines in step. */
#include "cpu/order/select/select.h"

#include "cpu/order/select/first_nan.h"
#include "cpu/order/select/floyd_rivest.h"
#include "cpu/tuning/select.h"

struct long_selection {
    const struct call *call;
    struct floyd_rivest *states;   /* one for each team */
    struct line_group_walk *walks; /* likewise */
};

/* Moves a team on to its next group that needs a selection. Returns false if there is none. The
 * workers of all `teams` wait meanwhile, so the more they are, the shorter the probe for NaNs. */
static bool take_group(struct floyd_rivest *state, struct line_group_walk *groups, int teams) {
    bool has_group = state->pass.group && next_line_group(groups);
    while (has_group &&
           answer_with_leading_nans(&groups->group, state->job.rule, teams * state->pass.workers))
        has_group = next_line_group(groups);
    assign_group(state, has_group ? &groups->group : NULL);
    return has_group;
}

static void store_answers(const struct floyd_rivest *state) {
    if (!state->pass.group)
        return;
    const struct answers answers = answers_of(state->pass.group, state->job.rule);
    for (int64_t i = 0; i < state->pass.partition_count; i++) {
        const struct search *const search = &state->searches[i];
        store_answer(&answers, search->partition->line, i % state->job.rule->count,
                     search->targets[0].position,
                     search->targets[search->target_count - 1].position, search->weight);
    }
}

static void select_in_step(const struct long_selection *selection, int first_team, int count) {
    struct floyd_rivest *const states = selection->states + first_team;
    for (;;) {
        bool any_has_group = false;
        for (int team = 0; team < count; team++)
            any_has_group |= take_group(&states[team], &selection->walks[first_team + team], count);
        if (!any_has_group)
            return;
        run_floyd_rivest(selection->call, states, count);
        for (int team = 0; team < count; team++)
            store_answers(&states[team]);
    }
}

static void select_alone(void *selection, int team) {
    select_in_step(selection, team, 1);
}

opsift_status select_in_long_lines(struct call *call, const struct lines *lines,
                                   const struct rank_rule *rule) {
    const int64_t count = lines->starts.count;
    const struct floyd_rivest_job job = {
        .lines = lines,
        .rule = rule,
        .codec = codec_for(lines->starts.dtypes[LINES_INPUT], false),
        .group_size = lines_are_contiguous(lines) ? 1 : neighbours_within(lines, CACHE_LINE)};
    const int64_t line_cost = lines->length * rule->count * KEY_BYTES * SELECT_LONG_READS;
    struct teams teams =
        form_teams(call, ceil_div(count, job.group_size), line_cost * job.group_size);
    /* Each worker has a buffer of a block for each answer, so too many would outweigh the line. */
    const int64_t buffered = lines->length / (rule->count * PARTITION_BLOCK_ELEMENTS);
    teams.workers = (int)min64(teams.workers, max64(buffered, SELECT_LONG_ASSURED_WORKERS));
    struct long_selection selection = {
        call, make_floyd_rivest(call, &job, teams),
        call_scratch(call, teams.count, sizeof(struct line_group_walk))};
    if (!selection.states || !selection.walks)
        return OPSIFT_ERROR_MEMORY;
    for (int team = 0; team < teams.count; team++) {
        start_line_groups(&selection.walks[team], lines, share_of(count, team, teams.count),
                          job.group_size);
        assign_group(&selection.states[team], &selection.walks[team].group);
    }
    if (teams.workers > 1)
        select_in_step(&selection, 0, teams.count);
    else
        run_workers(call, teams.count, select_alone, &selection);
    return OPSIFT_OK;
}
