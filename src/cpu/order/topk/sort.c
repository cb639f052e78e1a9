/* Hands each line to the sorter or the picker as contiguous memory, staging what is not. */
#include "cpu/order/topk/sort.h"

#include "cpu/order/topk/topk.h"

/* Room for a group of output lines for each team; NULL where they are written in place. */
struct output_staging {
    char *memory;
    int64_t pitch;
};

struct job {
    const struct call *call;
    const struct lines *lines;
    const struct sorting *sorting;
    struct teams teams;
    struct staging input;
    struct output_staging values, indices;
    struct picker *pickers; /* NULL if whole lines are sorted */
    char *sorter_scratch;
};

static struct plane output_lines(const struct job *job, const struct output_staging *staging,
                                 int team, const struct group *group, int operand) {
    const struct plane given = group_plane(group, operand);
    if (!staging->memory)
        return given;
    return (struct plane){staging->memory + team * job->input.group_size * staging->pitch,
                          staging->pitch, dtype_width(given.dtype), given.dtype};
}

static void deliver(const struct job *job, const struct plane *written, const struct group *group,
                    int operand) {
    const struct plane given = group_plane(group, operand);
    if (written->data != given.data)
        copy_plane(&given, written, group->count, job->sorting->k);
}

static void sort_share(void *argument, int team) {
    const struct job *const job = argument;
    const struct lines *const lines = job->lines;
    const struct sorter sorter = {
        job->call, codec_for(lines->starts.dtypes[LINES_INPUT], job->sorting->descending),
        job->teams.workers,
        job->pickers ? NULL : job->sorter_scratch + team * sorter_scratch_bytes(lines->length)};
    struct group_walk groups;
    const struct group *const group = &groups.group;
    groups_start(&groups, lines, share_of(lines->starts.count, team, job->teams.count),
                 job->input.group_size);
    while (groups_next(&groups)) {
        const struct plane input = staged_lines(&job->input, team, group);
        const struct plane values = output_lines(job, &job->values, team, group, LINES_VALUES);
        const struct plane indices = output_lines(job, &job->indices, team, group, LINES_INDICES);
        for (int64_t line = 0; line < group->count; line++) {
            const char *const elements = plane_at(input, line, 0).data;
            char *const sorted = job->sorting->skips_values ? NULL : plane_at(values, line, 0).data;
            int64_t *const order = (int64_t *)(void *)plane_at(indices, line, 0).data;
            if (job->pickers)
                pick_first(&job->pickers[team], elements, sorted, order);
            else
                sort_line(&sorter, elements, lines->length, sorted, order);
        }
        deliver(job, &values, group, LINES_VALUES);
        deliver(job, &indices, group, LINES_INDICES);
    }
}

static bool needs_staging(const struct job *job, int operand) {
    const struct lines *const lines = job->lines;
    if (operand == LINES_VALUES && job->sorting->skips_values)
        return false;
    return (job->sorting->k > 1 &&
            lines->strides[operand] != dtype_width(lines->starts.dtypes[operand])) ||
           (operand == LINES_INDICES &&
            (uintptr_t)lines->starts.data[operand] % sizeof(int64_t) != 0);
}

static opsift_status stage_output(struct call *call, struct job *job, int operand,
                                  struct output_staging *staging) {
    if (!needs_staging(job, operand))
        return OPSIFT_OK;
    job->input.group_size = staged_group_size(job->lines, job->teams.count);
    staging->pitch =
        staging_pitch(job->sorting->k * (operand == LINES_INDICES ? 8 / KEY_BYTES : 1));
    staging->memory = call_scratch(call, job->teams.count * job->input.group_size, staging->pitch);
    return staging->memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

opsift_status sort_lines(struct call *call, struct lines *lines, const struct sorting *sorting) {
    if (sorts_in_lanes(lines, sorting))
        return sort_in_lanes(call, lines, sorting);
    struct job job = {.call = call, .lines = lines, .sorting = sorting};
    job.teams = form_teams(call, lines->starts.count,
                           lines->length * KEY_BYTES * 2 + sorting->k * SORT_COST_BYTES + 4 * KIB);
    TRY(make_staging(call, lines, job.teams.count, &job.input));
    TRY(stage_output(call, &job, LINES_VALUES, &job.values));
    TRY(stage_output(call, &job, LINES_INDICES, &job.indices));
    if (sorting->k < lines->length || sorting->in_input_order)
        job.pickers = make_pickers(call, lines, sorting, job.teams);
    else
        job.sorter_scratch =
            call_scratch(call, job.teams.count, sorter_scratch_bytes(lines->length));
    if (!job.pickers && !job.sorter_scratch)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, job.teams.count, sort_share, &job);
    return OPSIFT_OK;
}
