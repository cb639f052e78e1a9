/* Running extremes: the leader of a line at each of its positions. The last of equal elements wins.
 *
 *     line      3 3 1 5 2
 *     values    3 3 3 5 5
 *     indices   0 1 1 3 3
 *
 * Lines that a team cuts into pieces take two passes, as in reduce-then-scan. The first stores only
 * the final leaders of each piece. From those, the second knows how each piece starts. */
#include "cpu/order/extremes/extremes.h"
#include "cpu/order/extremes/leaders.h"

struct running_extremes {
    struct scan scan;
    struct extreme_codec codec;
    int64_t pitch;         /* of the tiles of results, in elements */
    int64_t tile_elements; /* in each of those */
    char *rooms;           /* one for each worker */
    char *pieces;          /* the final leaders of all lines, for each piece */
    bool stores;           /* this is the last pass */
};

/* One worker's memory. The tiles of results are laid out across or along, as the scan is. */
struct runner {
    const struct running_extremes *job;
    struct leaders leaders; /* before the current tile */
    char *input;
    key *values;
    int64_t *indices;
    unsigned_key
        *steps; /* across only: 1 + the leader's place in the tile, or 0 if it is earlier */
};

static int64_t room_bytes(const struct running_extremes *job) {
    return leaders_bytes(job->scan.group_size) + round_up(job->scan.tile_bytes, CACHE_LINE) +
           job->tile_elements * (KEY_BYTES + 8 + (job->scan.is_across ? KEY_BYTES : 0));
}

static struct runner runner_of(const struct running_extremes *job, int worker) {
    const int64_t group_size = job->scan.group_size;
    struct room room = {job->rooms + worker * room_bytes(job), room_bytes(job)};
    struct runner runner = {.job = job};
    runner.leaders =
        leaders_at(take_room(&room, leaders_bytes(group_size)), group_size, job->codec);
    runner.input = take_room(&room, round_up(job->scan.tile_bytes, CACHE_LINE));
    runner.values = take_room(&room, job->tile_elements * KEY_BYTES);
    runner.indices = take_room(&room, job->tile_elements * 8);
    runner.steps = (void *)room.memory;
    return runner;
}

/* A tile of each operand, with a row for each line. */
struct tiles {
    struct plane input, values, indices;
    int64_t lines;
    struct range positions;
};

/* One line in each lane -------------------------------------------------------------------------*/

static void run_lanes(const struct runner *runner, const struct tiles *tiles) {
    const struct extreme_codec codec = runner->leaders.codec;
    const struct plane input = tiles->input, values = tiles->values;
    const int64_t lines = tiles->lines, positions = length_of(tiles->positions);
    const int64_t pitch = runner->job->pitch;
    unsigned_key *const steps = runner->steps;
    for (int64_t next = 0; next < lines; next += LANES) {
        const int64_t line = vector_start(next, lines);
        const char *from = input.data + line * KEY_BYTES;
        vec leader = vec_load(runner->leaders.elements + line);
        vec best = extreme_keys_of(codec, leader), best_step = splat(0), step = splat(0);
        for (int64_t i = 0; i < positions; i++, from += input.col_stride) {
            __builtin_prefetch(from + positions * input.col_stride);
            const vec elements = vec_load(from), keys = extreme_keys_of(codec, elements);
            const vmask loses = vec_less(keys, best, KEY_BYTES);
            step = vec_add(step, splat(1), KEY_BYTES);
            best = vec_max(keys, best, KEY_BYTES);
            leader = vec_select(loses, leader, elements, KEY_BYTES);
            best_step = vec_select(loses, best_step, step, KEY_BYTES);
            vec_store(values.data + i * values.col_stride + line * KEY_BYTES, leader);
            vec_store(steps + i * pitch + line, best_step);
        }
    }
}

static void run_across(const struct runner *runner, const struct tiles *tiles) {
    const int64_t lines = tiles->lines, last = length_of(tiles->positions) - 1;
    const int64_t base = tiles->positions.begin - 1;
    const int64_t *restrict const earlier = runner->leaders.positions;
    run_lanes(runner, tiles);
    for (int64_t i = runner->job->stores ? 0 : last; i <= last; i++) {
        const unsigned_key *restrict const steps = runner->steps + i * runner->job->pitch;
        char *restrict const indices = plane_at(tiles->indices, 0, i).data;
        for (int64_t line = 0; line < lines; line++) {
            const int64_t old = earlier[line];
            store_integer(indices + line * 8, steps[line] ? base + (int64_t)steps[line] : old, 8);
        }
    }
}

/* One line at a time ----------------------------------------------------------------------------*/

/* A line of the tiles, and its leader so far. */
struct running_line {
    const char *input;
    char *values, *indices;
    int64_t first_position;
    int64_t best, element, position;
};

/* Takes the first `count` lanes of the vector at `at` one by one. Masks choose the leader, since a
 * branch would be mispredicted among ties. */
INLINE void run_each_lane(struct running_line *line, int64_t at, vec elements, vec keys,
                          int64_t count) {
    const union lanes given = {elements}, own = {keys};
#pragma GCC unroll 8
    for (int64_t lane = 0; lane < count; lane++) {
        const int64_t element = given.each[lane], own_key = own.each[lane];
        const int64_t wins = -(int64_t)(own_key >= line->best);
        line->element = (line->element & ~wins) | (element & wins);
        line->position = (line->position & ~wins) | ((line->first_position + at + lane) & wins);
        line->best = max64(line->best, own_key);
        store_integer(line->values + (at + lane) * KEY_BYTES, line->element, KEY_BYTES);
        store_integer(line->indices + (at + lane) * 8, line->position, 8);
    }
}

enum { INDEX_LANES = VEC_BYTES / 8 };

/* Stores the indices of a vector in which the lanes with a bit in `winners` take the lead. A lane's
 * leader is given by the highest of the bits up to its own, which comparisons count out. */
INLINE void store_indices(struct running_line *line, int64_t at, uint64_t winners) {
    const vec up_to_own = (vec)(((u64_lanes)vec_splat(2, 8) << (u64_lanes)vec_iota(8)) - 1);
    for (int64_t lane = 0; lane < LANES; lane += INDEX_LANES, winners >>= INDEX_LANES) {
        const int64_t before = line->first_position + at + lane - 1;
        const uint64_t own = winners & low_bits(INDEX_LANES);
        const vec seen = vec_splat((int64_t)own, 8) & up_to_own;
        vec indices = vec_splat(before, 8);
#pragma GCC unroll 8
        for (int bit = 0; bit < INDEX_LANES; bit++)
            indices =
                vec_count_up(indices, vec_less(vec_splat((int64_t)low_bits(bit), 8), seen, 8), 8);
        vec_store(
            line->indices + (at + lane) * 8,
            vec_select(vec_equal(seen, (vec){0}, 8), vec_splat(line->position, 8), indices, 8));
        line->position = max64(line->position, (before + bit_length(own)) & -(int64_t)(own != 0));
    }
}

/* Three common kinds of vector need not be taken lane by lane: no lane takes the lead, only copies
 * of the leader do, or each lane does in turn, as in a sorted line. */
INLINE void run_vector(struct running_line *line, struct extreme_codec codec, int64_t at) {
    const char *const from = line->input + at * KEY_BYTES;
    __builtin_prefetch(from + ORDER_PREFETCH_BYTES);
    const vec elements = vec_load(from), keys = extreme_keys_of(codec, elements);
    const uint64_t winners = ~bits_less(keys, splat(line->best)) & ALL_LANES;
    if (!winners) {
        vec_store(line->values + at * KEY_BYTES, splat(line->element));
        for (int64_t lane = 0; lane < LANES; lane += INDEX_LANES)
            vec_store(line->indices + (at + lane) * 8, vec_splat(line->position, 8));
    } else if (winners == bits_equal(elements, splat(line->element))) {
        vec_store(line->values + at * KEY_BYTES, splat(line->element));
        store_indices(line, at, winners);
    } else if (winners == ALL_LANES && at > 0 &&
               !bits_less(keys, extreme_keys_of(codec, vec_load(from - KEY_BYTES)))) {
        vec_store(line->values + at * KEY_BYTES, elements);
        store_indices(line, at, ALL_LANES);
        line->best = (union lanes){keys}.each[LANES - 1];
        line->element = (union lanes){elements}.each[LANES - 1];
    } else {
        run_each_lane(line, at, elements, keys, LANES);
    }
}

static void run_along(const struct runner *runner, const struct tiles *tiles) {
    const struct leaders leaders = runner->leaders;
    const int64_t count = length_of(tiles->positions);
    for (int64_t row = 0; row < tiles->lines; row++) {
        struct running_line line = {.input = plane_at(tiles->input, row, 0).data,
                                    .values = plane_at(tiles->values, row, 0).data,
                                    .indices = plane_at(tiles->indices, row, 0).data,
                                    .first_position = tiles->positions.begin,
                                    .best = extreme_key_of(leaders.codec, leaders.elements[row]),
                                    .element = leaders.elements[row],
                                    .position = leaders.positions[row]};
        int64_t at = 0;
        for (; at + LANES <= count; at += LANES)
            run_vector(&line, leaders.codec, at);
        const vec rest = vec_load_part(line.input + at * KEY_BYTES, (count - at) * KEY_BYTES);
        run_each_lane(&line, at, rest, extreme_keys_of(leaders.codec, rest), count - at);
    }
}

/* Groups and pieces -----------------------------------------------------------------------------*/

/* Where to store a tile of results: in the output if that has the scan's layout, else in `room`. */
static struct plane results_tile(const struct running_extremes *job, const struct line_group *group,
                                 int64_t begin, int operand, void *room) {
    const struct plane given = plane_at(group_plane(group, operand), 0, begin);
    const int width = dtype_width(given.dtype);
    const bool fits = job->scan.is_across ? given.row_stride == width && group->count >= LANES
                                          : given.col_stride == width;
    if (fits && job->stores)
        return given;
    const struct plane dense = dense_plane(room, job->pitch, given.dtype);
    return job->scan.is_across ? plane_transposed(dense) : dense;
}

/* Copies the first element of each line to a contiguous array. */
static void copy_column(void *to, struct plane lines, int64_t count) {
    const struct plane target = dense_plane(to, count, lines.dtype);
    const struct plane source = plane_transposed(lines);
    copy_plane(&target, &source, 1, count);
}

/* Brings a tile of results to the output. Its last position holds the leaders for the next. */
static void finish_tile(const struct running_extremes *job, const struct line_group *group,
                        struct range positions, int operand, const struct plane *results,
                        void *leaders) {
    const struct plane given = plane_at(group_plane(group, operand), 0, positions.begin);
    if (job->stores && results->data != given.data)
        copy_plane(&given, results, group->count, length_of(positions));
    if (positions.end < group->lines->length)
        copy_column(leaders, plane_at(*results, 0, length_of(positions) - 1), group->count);
}

static void run_piece(const struct runner *runner, const struct line_group *group,
                      struct range piece) {
    const struct running_extremes *const job = runner->job;
    for (int64_t begin = piece.begin; begin < piece.end; begin += job->scan.tile_length) {
        const struct range positions = tile_at(&job->scan, piece, begin);
        const struct tiles tiles = {read_tile(&job->scan, group, positions, runner->input),
                                    results_tile(job, group, begin, LINES_VALUES, runner->values),
                                    results_tile(job, group, begin, LINES_INDICES, runner->indices),
                                    group->count, positions};
        (job->scan.is_across ? run_across : run_along)(runner, &tiles);
        finish_tile(job, group, positions, LINES_VALUES, &tiles.values, runner->leaders.elements);
        finish_tile(job, group, positions, LINES_INDICES, &tiles.indices,
                    runner->leaders.positions);
    }
}

static struct leaders leaders_of_piece(const struct running_extremes *job, int piece,
                                       int64_t first_line) {
    const int64_t count = job->scan.lines->starts.count;
    return leaders_from(leaders_at(job->pieces + piece * leaders_bytes(count), count, job->codec),
                        first_line);
}

static void run_share(void *argument, int worker) {
    const struct running_extremes *const job = argument;
    const struct scan *const scan = &job->scan;
    const int piece = worker % scan->teams.workers;
    if (!job->stores && piece == scan->teams.workers - 1)
        return;
    const struct range lines = lines_of_team(scan, worker / scan->teams.workers);
    const struct range positions = positions_of_piece(scan, piece);
    const struct runner runner = runner_of(job, worker);
    struct line_group_walk groups;
    const struct line_group *const group = &groups.group;
    start_line_groups(&groups, scan->lines, lines, scan->group_size);
    for (int64_t line = lines.begin; next_line_group(&groups); line += group->count) {
        const int64_t first = job->stores ? 0 : positions.begin;
        copy_column(runner.leaders.elements, plane_at(group_plane(group, LINES_INPUT), 0, first),
                    group->count);
        for (int64_t i = 0; i < group->count; i++)
            runner.leaders.positions[i] = first;
        for (int earlier = 0; job->stores && earlier < piece; earlier++)
            merge_leaders(runner.leaders, leaders_of_piece(job, earlier, line), group->count,
                          LAST_WINS);
        run_piece(&runner, group, positions);
        if (!job->stores)
            copy_leaders(leaders_of_piece(job, piece, line), runner.leaders, group->count);
    }
}

opsift_status find_running_extremes(struct call *call, struct lines *lines, enum extreme extreme) {
    struct running_extremes job = {
        .codec = extreme_codec_for(lines->starts.dtypes[LINES_INPUT], extreme)};
    const struct scan *const scan = &job.scan;
    plan_scan(call, lines, true, &job.scan);
    job.pitch = scan->is_across ? scan->group_size : round_up(scan->tile_length, LANES);
    job.tile_elements =
        round_up(job.pitch * (scan->is_across ? scan->tile_length : scan->group_size), CACHE_LINE);
    const int pieces = scan->teams.workers;
    job.rooms = call_scratch(call, scan_workers(scan), room_bytes(&job));
    if (job.rooms && pieces > 1)
        job.pieces = call_scratch(call, pieces - 1, leaders_bytes(lines->starts.count));
    if (!job.rooms || (pieces > 1 && !job.pieces))
        return OPSIFT_ERROR_MEMORY;
    if (pieces > 1)
        run_workers(call, scan_workers(scan), run_share, &job);
    job.stores = true;
    run_workers(call, scan_workers(scan), run_share, &job);
    return OPSIFT_OK;
}
