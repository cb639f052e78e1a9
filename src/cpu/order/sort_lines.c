/* Chooses the algorithm for sort and top-k, and divides the lines among threads. An insertion sort
 * takes many lines at once, if they and k are small enough for that to be quicker. Otherwise lines
 * go one at a time to stable_sort(), or to topk_of_line() if only some entries are wanted or they
 * are wanted in input order. Those two need contiguous lines and aligned indices, so any others are
 * staged in scratch. */
#include "cpu/order/sort_lines.h"

#include "cpu/order/sort/insertion_sort.h"
#include "cpu/order/topk/topk.h"
#include "cpu/tuning/sort.h"

/* Room for a group of output lines for each team; NULL where they are written in place. */
struct output_staging {
    char *memory;
    int64_t pitch;
};

struct line_sort {
    const struct call *call;
    const struct lines *lines;
    const struct sorting *sorting;
    struct teams teams;
    struct line_staging input;
    struct output_staging values, indices;
    struct topk_plan *topk_plans; /* NULL if whole lines are sorted */
    char *sort_scratch;
};

/* Where a team writes the group's values or indices: its staging room, or else the output. */
static struct plane output_lines(const struct line_sort *sort, const struct output_staging *staging,
                                 int team, const struct line_group *group, int operand) {
    const struct plane given = group_plane(group, operand);
    if (!staging->memory)
        return given;
    return (struct plane){staging->memory + team * sort->input.group_size * staging->pitch,
                          staging->pitch, dtype_width(given.dtype), given.dtype};
}

/* Copies staged lines to the group's output, unless they were written there. */
static void unstage_output(const struct line_sort *sort, const struct plane *written,
                           const struct line_group *group, int operand) {
    const struct plane given = group_plane(group, operand);
    if (written->data != given.data)
        copy_plane(&given, written, group->count, sort->sorting->k);
}

static void sort_share(void *argument, int team) {
    const struct line_sort *const sort = argument;
    const struct lines *const lines = sort->lines;
    const struct sort_setup setup = {
        sort->call, codec_for(lines->starts.dtypes[LINES_INPUT], sort->sorting->descending),
        sort->teams.workers,
        sort->topk_plans ? NULL : sort->sort_scratch + team * sort_scratch_bytes(lines->length)};
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    start_line_groups(&groups, lines, share_of(lines->starts.count, team, sort->teams.count),
                      sort->input.group_size);
    while (next_line_group(&groups)) {
        const struct plane input = staged_lines(&sort->input, team, group);
        const struct plane values = output_lines(sort, &sort->values, team, group, LINES_VALUES);
        const struct plane indices = output_lines(sort, &sort->indices, team, group, LINES_INDICES);
        for (int64_t line = 0; line < group->count; line++) {
            const char *const elements = plane_at(input, line, 0).data;
            char *const sorted =
                sort->sorting->skips_values ? NULL : plane_at(values, line, 0).data;
            int64_t *const order = (int64_t *)(void *)plane_at(indices, line, 0).data;
            if (sort->topk_plans)
                topk_of_line(&sort->topk_plans[team], elements, sorted, order);
            else
                stable_sort(&setup, elements, lines->length, sorted, order);
        }
        unstage_output(sort, &values, group, LINES_VALUES);
        unstage_output(sort, &indices, group, LINES_INDICES);
    }
}

static bool needs_staging(const struct line_sort *sort, int operand) {
    const struct lines *const lines = sort->lines;
    if (operand == LINES_VALUES && sort->sorting->skips_values)
        return false;
    return (sort->sorting->k > 1 &&
            lines->strides[operand] != dtype_width(lines->starts.dtypes[operand])) ||
           (operand == LINES_INDICES &&
            (uintptr_t)lines->starts.data[operand] % sizeof(int64_t) != 0);
}

static opsift_status stage_output(struct call *call, struct line_sort *sort, int operand,
                                  struct output_staging *staging) {
    if (!needs_staging(sort, operand))
        return OPSIFT_OK;
    sort->input.group_size = staged_group_size(sort->lines, sort->teams.count);
    staging->pitch =
        staging_pitch(sort->sorting->k * (operand == LINES_INDICES ? 8 / KEY_BYTES : 1));
    staging->memory =
        call_scratch(call, sort->teams.count * sort->input.group_size, staging->pitch);
    return staging->memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

opsift_status sort_lines(struct call *call, struct lines *lines, const struct sorting *sorting) {
    if (suits_insertion_sort(lines, sorting))
        return insertion_sort_lines(call, lines, sorting);
    struct line_sort sort = {.call = call, .lines = lines, .sorting = sorting};
    sort.teams = form_plain_teams(call, lines->starts.count,
                                  lines->length * KEY_BYTES * SORT_LINE_READS +
                                      sorting->k * SORT_KEY_COST_BYTES + SORT_LINE_COST_BYTES);
    TRY(make_staging(call, lines, sort.teams.count, &sort.input));
    TRY(stage_output(call, &sort, LINES_VALUES, &sort.values));
    TRY(stage_output(call, &sort, LINES_INDICES, &sort.indices));
    if (sorting->k < lines->length || sorting->in_input_order)
        sort.topk_plans = make_topk_plans(call, lines, sorting, sort.teams);
    else
        sort.sort_scratch = call_scratch(call, sort.teams.count, sort_scratch_bytes(lines->length));
    if (!sort.topk_plans && !sort.sort_scratch)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, sort.teams.count, sort_share, &sort);
    return OPSIFT_OK;
}
