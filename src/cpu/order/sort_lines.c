/* Chooses the algorithm for sort and top-k. An insertion sort takes many lines at once, if they and
 * k are small enough for that to be quicker. Otherwise lines go in waves to a sort, or to top-k if
 * only some entries are wanted or they are wanted in input order. Those need contiguous and aligned
 * outputs, so any others are staged in scratch. */
#include "cpu/order/sort_lines.h"

#include "cpu/order/keys/line_waves.h"
#include "cpu/order/sort/insertion_sort.h"
#include "cpu/order/topk/topk.h"
#include "cpu/tuning/sort.h"

/* Room for a group of output lines for each walk; NULL where they are written in place. */
struct output_staging {
    char *memory;
    int64_t pitch;
};

struct sorted_lines {
    struct wave_plan plan;
    const struct sorting *sorting;
    struct output_staging values, indices;
    struct line_sort *sorts;      /* one for each team */
    struct topk_plan *topk_plans; /* the same; NULL if whole lines are sorted */
};

static bool is_wanted(const struct lines *lines, const struct sorting *sorting, int operand) {
    return operand == LINES_VALUES ? !sorting->skips_values : wants_indices(lines);
}

/* Where a walk writes the group's values or indices: its staging room, or else the output. The data
 * is NULL if they are not wanted. */
static struct plane output_lines(const struct sorted_lines *sort,
                                 const struct output_staging *staging, int walk,
                                 const struct line_group *group, int operand) {
    if (!is_wanted(group->lines, sort->sorting, operand))
        return (struct plane){0};
    const struct plane given = group_plane(group, operand);
    if (!staging->memory)
        return given;
    return (struct plane){staging->memory + walk * sort->plan.input.group_size * staging->pitch,
                          staging->pitch, dtype_width(given.dtype), given.dtype};
}

static void unstage_output(const struct sorted_lines *sort, const struct plane *staged,
                           const struct line_group *group, int operand) {
    const struct plane given = group_plane(group, operand);
    copy_lines(&sort->plan, &given, staged, group->count, sort->sorting->k);
}

static char *line_or_null(struct plane lines, int64_t line) {
    return lines.data ? plane_at(lines, line, 0).data : NULL;
}

static void sort_wave(const struct sorted_lines *sort, int first_team, int count) {
    struct line_sort *const wave = sort->sorts + first_team;
    if (sort->topk_plans)
        topk_of_wave(sort->topk_plans + first_team, count);
    else if (wants_indices(sort->plan.lines))
        stable_sort_wave(wave, count);
    else
        sort_values_wave(wave, count);
}

static void sort_walk(void *argument, int walk) {
    const struct sorted_lines *const sort = argument;
    const int teams = sort->plan.teams.count, first_team = walk * teams;
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    for (start_walk(&groups, &sort->plan, walk); next_line_group(&groups);) {
        const struct plane input = stage_group(&sort->plan, walk, group);
        const struct plane values = output_lines(sort, &sort->values, walk, group, LINES_VALUES);
        const struct plane indices = output_lines(sort, &sort->indices, walk, group, LINES_INDICES);
        for (int64_t first = 0; first < group->count; first += teams) {
            const int count = (int)min64(teams, group->count - first);
            for (int i = 0; i < count; i++) {
                struct line_sort *const line = &sort->sorts[first_team + i];
                line->elements = plane_at(input, first + i, 0).data;
                line->values = line_or_null(values, first + i);
                line->order = (int64_t *)(void *)line_or_null(indices, first + i);
            }
            sort_wave(sort, first_team, count);
        }
        if (sort->values.memory)
            unstage_output(sort, &values, group, LINES_VALUES);
        if (sort->indices.memory)
            unstage_output(sort, &indices, group, LINES_INDICES);
    }
}

static bool needs_staging(const struct lines *lines, const struct sorting *sorting, int operand) {
    if (!is_wanted(lines, sorting, operand))
        return false;
    const int width = dtype_width(lines->starts.dtypes[operand]);
    const char *const data = lines->starts.data[operand];
    return (sorting->k > 1 && lines->strides[operand] != width) ||
           (uintptr_t)data % (uintptr_t)width != 0;
}

static opsift_status stage_output(struct call *call, const struct sorted_lines *sort, int operand,
                                  struct output_staging *staging) {
    if (!needs_staging(sort->plan.lines, sort->sorting, operand))
        return OPSIFT_OK;
    staging->pitch =
        staging_pitch(sort->sorting->k * (operand == LINES_INDICES ? 8 / KEY_BYTES : 1));
    staging->memory =
        call_scratch(call, sort->plan.walks * sort->plan.input.group_size, staging->pitch);
    return staging->memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

static int64_t line_cost(const struct lines *lines, const struct sorting *sorting) {
    return lines->length * KEY_BYTES * SORT_LINE_READS + SORT_LINE_COST_BYTES +
           sorting->k * (wants_indices(lines) ? SORT_KEY_COST_BYTES : SORT_VALUE_COST_BYTES);
}

opsift_status sort_lines(struct call *call, struct lines *lines, const struct sorting *sorting) {
    if (suits_insertion_sort(lines, sorting))
        return insertion_sort_lines(call, lines, sorting);
    struct sorted_lines sort = {.sorting = sorting};
    TRY(plan_waves(call, lines, line_cost(lines, sorting),
                   needs_staging(lines, sorting, LINES_VALUES) ||
                       needs_staging(lines, sorting, LINES_INDICES),
                   &sort.plan));
    TRY(stage_output(call, &sort, LINES_VALUES, &sort.values));
    TRY(stage_output(call, &sort, LINES_INDICES, &sort.indices));
    const struct teams teams = all_teams(&sort.plan);
    const struct codec codec = codec_for(lines->starts.dtypes[LINES_INPUT], sorting->descending);
    if (sorting->k < lines->length || sorting->in_input_order) {
        sort.topk_plans = make_topk_plans(call, lines, sorting, teams);
        sort.sorts = sort.topk_plans ? sort.topk_plans->sort : NULL;
    } else {
        sort.sorts = make_line_sorts(call, teams, codec, lines->length, wants_indices(lines));
    }
    if (!sort.sorts)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, sort.plan.walks, sort_walk, &sort);
    return OPSIFT_OK;
}
