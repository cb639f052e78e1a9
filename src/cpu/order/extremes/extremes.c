/* The first extreme of each line, in one direction or both. Where a team's workers each search a
 * piece of the lines, they leave their leaders in scratch, and a second step merges those. */
#include "cpu/order/extremes/extremes.h"

#include "cpu/order/extremes/search.h"

struct extremes {
    struct scan scan;
    const struct extreme_output *outputs;
    int directions; /* if there are two, each output has its own */
    char *rooms;    /* one for each worker */
    char *pieces;   /* the leaders of all lines, for each piece and direction */
};

static int64_t steps_bytes(const struct scan *scan) {
    return scan->is_across ? round_up(scan->group_size * KEY_BYTES, CACHE_LINE) : 0;
}

static int64_t room_bytes(const struct extremes *job) {
    const struct scan *const scan = &job->scan;
    return job->directions * (leaders_bytes(scan->group_size) + steps_bytes(scan)) +
           round_up(scan->tile_bytes, CACHE_LINE);
}

static void start_search(struct extreme_search *search, const struct extremes *job, int worker) {
    const struct scan *const scan = &job->scan;
    const opsift_dtype dtype = scan->lines->starts.dtypes[LINES_INPUT];
    struct room room = {job->rooms + worker * room_bytes(job), room_bytes(job)};
    *search = (struct extreme_search){.scan = scan, .directions = job->directions};
    for (int i = 0; i + 1 < scan->lines->starts.operands; i++)
        search->wants_positions |= job->outputs[i].is_index;
    for (int i = 0; i < job->directions; i++) {
        search->leaders[i] =
            leaders_at(take_room(&room, leaders_bytes(scan->group_size)), scan->group_size,
                       extreme_codec_for(dtype, job->outputs[i].extreme));
        search->steps[i] = take_room(&room, steps_bytes(scan));
    }
    search->tile = room.memory;
}

static struct leaders leaders_of_piece(const struct extremes *job,
                                       const struct extreme_search *search, int piece,
                                       int direction, int64_t first_line) {
    const int64_t count = job->scan.lines->starts.count;
    char *const memory = job->pieces + (piece * job->directions + direction) * leaders_bytes(count);
    return leaders_from(leaders_at(memory, count, search->leaders[direction].codec), first_line);
}

static void store_leaders(const struct extremes *job, const struct extreme_search *search,
                          const struct line_group *group) {
    for (int i = 0; i + 1 < group->lines->starts.operands; i++) {
        const struct leaders *const leaders = &search->leaders[job->directions == 2 ? i : 0];
        const struct plane to = plane_transposed(group_plane(group, 1 + i));
        void *const results =
            job->outputs[i].is_index ? (void *)leaders->positions : leaders->elements;
        const struct plane from = dense_plane(results, group->count, to.dtype);
        copy_plane(&to, &from, 1, group->count);
    }
}

static void search_share(void *argument, int worker) {
    const struct extremes *const job = argument;
    const struct scan *const scan = &job->scan;
    const int piece = worker % scan->teams.workers;
    const struct range lines = lines_of_team(scan, worker / scan->teams.workers);
    struct extreme_search search;
    start_search(&search, job, worker);
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    start_line_groups(&groups, scan->lines, lines, scan->group_size);
    for (int64_t line = lines.begin; next_line_group(&groups); line += group->count) {
        (scan->is_across ? search_across : search_along)(&search, group,
                                                         positions_of_piece(scan, piece));
        if (!job->pieces)
            store_leaders(job, &search, group);
        for (int i = 0; job->pieces && i < job->directions; i++)
            copy_leaders(leaders_of_piece(job, &search, piece, i, line), search.leaders[i],
                         group->count);
    }
}

static void merge_share(void *argument, int team) {
    const struct extremes *const job = argument;
    const struct scan *const scan = &job->scan;
    const struct range lines = lines_of_team(scan, team);
    struct extreme_search search;
    start_search(&search, job, team);
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    start_line_groups(&groups, scan->lines, lines, scan->group_size);
    for (int64_t line = lines.begin; next_line_group(&groups); line += group->count) {
        for (int i = 0; i < job->directions; i++) {
            copy_leaders(search.leaders[i], leaders_of_piece(job, &search, 0, i, line),
                         group->count);
            for (int piece = 1; piece < scan->teams.workers; piece++)
                merge_leaders(search.leaders[i], leaders_of_piece(job, &search, piece, i, line),
                              group->count, FIRST_WINS);
        }
        store_leaders(job, &search, group);
    }
}

opsift_status find_extremes(struct call *call, struct lines *lines,
                            const struct extreme_output *outputs) {
    const bool wants_both = lines->starts.operands > 2 && outputs[0].extreme != outputs[1].extreme;
    struct extremes job = {.outputs = outputs, .directions = wants_both ? 2 : 1};
    plan_scan(call, lines, false, &job.scan);
    const int pieces = job.scan.teams.workers;
    job.rooms = call_scratch(call, scan_workers(&job.scan), room_bytes(&job));
    if (job.rooms && pieces > 1)
        job.pieces =
            call_scratch(call, pieces, job.directions * leaders_bytes(lines->starts.count));
    if (!job.rooms || (pieces > 1 && !job.pieces))
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, scan_workers(&job.scan), search_share, &job);
    if (pieces > 1)
        run_workers(call, job.scan.teams.count, merge_share, &job);
    return OPSIFT_OK;
}
