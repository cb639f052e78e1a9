#include "cpu/order/keys/line_waves.h"

/* Whether threads that each staged lines of their own would all read, or write, the same cache
 * lines. Short lines are not worth the waiting that a single walk takes. */
static bool would_share_cache_lines(const struct wave_plan *plan, int64_t line_bytes) {
    return plan->walks > 1 &&
           ceil_div(plan->lines->starts.count, plan->walks) <
               neighbours_within(plan->lines, CACHE_LINE) &&
           workers_for(plan->call, line_bytes) > 1;
}

opsift_status plan_waves(struct call *call, const struct lines *lines, int64_t line_bytes,
                         bool stages_outputs, struct wave_plan *plan) {
    const bool stages = stages_outputs || !lines_are_contiguous(lines);
    const int64_t neighbours = lines->starts.dims[0].size;
    const struct teams teams = form_teams(call, lines->starts.count, line_bytes);
    *plan = (struct wave_plan){call, lines, teams.count, {1, 1}, {neighbours, NULL}};
    int64_t *const group_size = &plan->input.group_size;
    if (teams.workers > 1 || (stages && would_share_cache_lines(plan, line_bytes))) {
        const int64_t most = max64(neighbours_within(lines, CACHE_LINE), teams.count);
        if (stages)
            *group_size = ceil_div(neighbours, ceil_div(neighbours, most));
        plan->walks = 1;
        plan->teams = form_teams(call, *group_size, line_bytes);
    } else if (stages) {
        *group_size = staged_group_size(lines, plan->walks);
    }
    if (lines_are_contiguous(lines))
        return OPSIFT_OK;
    plan->input.memory =
        call_scratch(call, plan->walks * *group_size, staging_pitch(lines->length));
    return plan->input.memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

struct shared_copy {
    const struct plane *to, *from;
    int64_t count, length;
    int workers;
};

static void copy_share(void *argument, int worker) {
    const struct shared_copy *const copy = argument;
    const struct range share = share_in_units(copy->length, CACHE_LINE, worker, copy->workers);
    const struct plane to = plane_at(*copy->to, 0, share.begin);
    const struct plane from = plane_at(*copy->from, 0, share.begin);
    if (length_of(share) > 0)
        copy_plane(&to, &from, copy->count, length_of(share));
}

void copy_lines(const struct wave_plan *plan, const struct plane *to, const struct plane *from,
                int64_t count, int64_t length) {
    const int threads = plan->teams.count * plan->teams.workers;
    const int workers =
        threads == 1 ? 1 : workers_for(plan->call, 2 * count * length * dtype_width(to->dtype));
    run_workers(plan->call, workers, copy_share,
                &(struct shared_copy){to, from, count, length, workers});
}

struct plane stage_group(const struct wave_plan *plan, int walk, const struct line_group *group) {
    const struct plane given = group_plane(group, LINES_INPUT);
    if (!plan->input.memory)
        return given;
    const int64_t pitch = staging_pitch(plan->lines->length);
    const struct plane staged = {plan->input.memory + walk * plan->input.group_size * pitch, pitch,
                                 KEY_BYTES, given.dtype};
    copy_lines(plan, &staged, &given, group->count, plan->lines->length);
    return staged;
}
