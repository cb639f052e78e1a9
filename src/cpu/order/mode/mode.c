/* Modes by sorting. The mode is the first of the longest runs among a line's sorted values. Those
 * are sorted without positions, which is faster, and the line is then searched for the index.
 *
 * A run that beats one of length n has equal values n apart. So vectors compare the values with
 * those n further on, and only a run that sets a record is measured. */
#include "cpu/order/mode/mode.h"

#include "cpu/order/keys/line_waves.h"
#include "cpu/order/mode/counting.h"
#include "cpu/order/sort/sort.h"
#include "cpu/tuning/sort.h"

/* What one worker has found in its share of a line. */
struct finding {
    key mode;
    int64_t count;    /* of the mode among the sorted values */
    int64_t position; /* of the line's mode in the input, or -1 */
};

/* One team's line. */
struct line_mode {
    _Alignas(CACHE_LINE) const struct line_sort *sort;
    struct finding *findings; /* one for each worker */
    key mode;
};

struct sorted_modes {
    struct wave_plan plan;
    struct line_sort *sorts; /* one for each team, with room for its values */
    struct line_mode *modes; /* the same */
};

/* Finds the longest run that begins in the worker's share. A run that began earlier seems shorter
 * here than it does to an earlier worker, which is harmless. */
static void find_longest_run(void *argument, int worker) {
    const struct line_mode *const line = argument;
    const struct line_sort *const sort = line->sort;
    const struct codec codec = sort->setup.codec;
    /* NaNs sort last. Each counts once, so they win only if there is nothing else. */
    const int64_t numbers = has_nans(codec)
                                ? count_sorted_below(codec, sort->values, sort->count, KEY_MAX)
                                : sort->count;
    const struct range share = share_of(numbers, worker, sort->setup.workers);
    struct finding longest = {.mode = KEY_MAX};
    for (int64_t i = share.begin, end; i < (end = min64(share.end, numbers - longest.count));) {
        const uint64_t starts = bits_equal(load_keys_at(codec, sort->values, i),
                                           load_keys_at(codec, sort->values, i + longest.count)) &
                                low_bits(end - i);
        if (!starts) {
            i += LANES;
            continue;
        }
        i += __builtin_ctzll(starts);
        longest.mode = key_of(codec, sort->values + i * KEY_BYTES);
        /* The values may be out of order if another thread changed the line during the sort. */
        longest.count =
            max64(count_sorted_up_to(codec, sort->values, sort->count, longest.mode) - i,
                  longest.count + 1);
        i += longest.count;
    }
    line->findings[worker] = longest;
}

static void choose_mode(struct line_mode *line) {
    const struct finding *longest = line->findings;
    for (int worker = 1; worker < line->sort->setup.workers; worker++)
        if (line->findings[worker].count > longest->count)
            longest = &line->findings[worker];
    line->mode = longest->mode;
}

static void find_last_position(void *argument, int worker) {
    const struct line_mode *const line = argument;
    const struct line_sort *const sort = line->sort;
    const struct codec codec = sort->setup.codec;
    const struct range share = share_of(sort->count, worker, sort->setup.workers);
    const vec wanted = splat(line->mode);
    uint64_t matches = 0;
    int64_t i = share.end;
    while (!matches && i - share.begin >= LANES) {
        i -= LANES;
        matches = bits_equal(load_keys_at(codec, sort->elements, i), wanted);
    }
    if (!matches) {
        const char *const first = sort->elements + share.begin * KEY_BYTES;
        matches = bits_equal(load_keys_padded(codec, first, i - share.begin, ~wanted), wanted);
        i = share.begin;
    }
    line->findings[worker].position = matches ? i + bit_length(matches) - 1 : -1;
}

static void store_mode(const struct line_mode *line, const struct line_group *group, int64_t row) {
    int64_t position = 0;
    for (int worker = 0; worker < line->sort->setup.workers; worker++)
        position = max64(position, line->findings[worker].position);
    copy_bytes(plane_at(group_plane(group, LINES_VALUES), row, 0).data,
               line->sort->elements + position * KEY_BYTES, KEY_BYTES);
    store_integer(plane_at(group_plane(group, LINES_INDICES), row, 0).data, position, 8);
}

static void find_modes_of_walk(void *argument, int walk) {
    const struct sorted_modes *const job = argument;
    const struct teams teams = job->plan.teams;
    struct line_sort *const sorts = job->sorts + (int64_t)walk * teams.count;
    struct line_mode *const modes = job->modes + (int64_t)walk * teams.count;
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    for (start_walk(&groups, &job->plan, walk); next_line_group(&groups);) {
        const struct plane input = stage_group(&job->plan, walk, group);
        for (int64_t first = 0; first < group->count; first += teams.count) {
            const struct teams wave = {(int)min64(teams.count, group->count - first),
                                       teams.workers};
            for (int i = 0; i < wave.count; i++)
                sorts[i].elements = plane_at(input, first + i, 0).data;
            sort_values_wave(sorts, wave.count);
            run_teams(job->plan.call, wave, find_longest_run, modes, sizeof *modes);
            for (int i = 0; i < wave.count; i++)
                choose_mode(&modes[i]);
            run_teams(job->plan.call, wave, find_last_position, modes, sizeof *modes);
            for (int i = 0; i < wave.count; i++)
                store_mode(&modes[i], group, first + i);
        }
    }
}

opsift_status find_modes(struct call *call, struct lines *lines) {
    if (suits_counting(lines))
        return count_modes(call, lines);
    struct sorted_modes job;
    TRY(plan_waves(call, lines, lines->length * SORT_VALUE_COST_BYTES + SORT_LINE_COST_BYTES, false,
                   &job.plan));
    const struct teams teams = all_teams(&job.plan);
    const int64_t values_bytes = padded_length(lines->length) * KEY_BYTES;
    const int64_t room_bytes =
        values_bytes + round_up(teams.workers * (int64_t)sizeof(struct finding), CACHE_LINE);
    char *const rooms = call_scratch(call, teams.count, room_bytes);
    job.modes = call_scratch(call, teams.count, sizeof *job.modes);
    job.sorts = make_line_sorts(call, teams, codec_for(lines->starts.dtypes[LINES_INPUT], false),
                                lines->length, false);
    if (!rooms || !job.modes || !job.sorts)
        return OPSIFT_ERROR_MEMORY;
    for (int team = 0; team < teams.count; team++) {
        char *const room = rooms + team * room_bytes;
        job.sorts[team].values = room;
        job.sorts[team].order = NULL;
        job.modes[team] = (struct line_mode){&job.sorts[team], (void *)(room + values_bytes), 0};
    }
    run_workers(call, job.plan.walks, find_modes_of_walk, &job);
    return OPSIFT_OK;
}
