/* cumsum: cuts the lines into tiles for sum_tile(), and divides them among workers. An operand
 * whose dtype or strides that does not take is staged: cast or transposed through a buffer.
 *
 * Workers take whole lines. Only a long line of integers is split, by reduce-then-scan: each worker
 * sums its share, and then starts from the total of the shares before it. */
#include "cpu/reduce/running_sum.h"

#include "cpu/copy/plane.h"
#include "cpu/reduce/sum_tile.h"
#include "cpu/tuning/running_sum.h"

struct summation {
    const struct lines *lines;
    opsift_dtype dtype, carrier; /* of a tile, and of its sums */
    bool interleaves;            /* the output's lines do, and so those of a staged tile */
    bool is_across, stages_input, stages_output;
    int64_t tile_lines, tile_steps;
    int64_t unit; /* workers take multiples of this many lines */
    struct workspace workspace;
};

/* A worker's room holds a staged tile, and then the sums. */
static char *sums_in(struct room room) {
    return room.memory + room.bytes / 2;
}

/* An operand from where a walk has reached, with a row for each line. */
static struct plane lines_at(const struct lines *lines, int operand, char *first) {
    return (struct plane){first, lines->starts.dims[0].strides[operand], lines->strides[operand],
                          lines->starts.dtypes[operand]};
}

/* Goes on from the sums that are in `room`. */
static void sum_group(const struct summation *job, struct room room, struct plane in,
                      struct plane out, int64_t lines, int64_t length) {
    struct sum_tile tile = {.lines = lines,
                            .is_across = job->is_across,
                            .carrier = job->carrier,
                            .sums = sums_in(room)};
    for (int64_t step = 0; step < length; step += job->tile_steps) {
        tile.steps = min64(job->tile_steps, length - step);
        const struct plane from = plane_at(in, 0, step), to = plane_at(out, 0, step);
        const struct plane staged =
            job->interleaves ? plane_transposed(dense_plane(room.memory, lines, job->dtype))
                             : dense_plane(room.memory, tile.steps, job->dtype);
        tile.in = job->stages_input ? staged : from;
        tile.out = job->stages_output ? staged : to;
        if (job->stages_input)
            copy_plane(&staged, &from, lines, tile.steps);
        sum_tile(&tile);
        if (job->stages_output)
            copy_plane(&to, &staged, lines, tile.steps);
    }
}

static void sum_whole_lines(void *argument, int worker) {
    const struct summation *const job = argument;
    const struct lines *const lines = job->lines;
    const struct room room = room_of(&job->workspace, worker);
    const struct range share =
        share_in_units(lines->starts.count, job->unit, worker, job->workspace.workers);
    if (length_of(share) == 0)
        return;
    struct walk walk;
    for (walk_start(&walk, &lines->starts, share); walk_next(&walk);) {
        for (int64_t col = 0; col < walk.cols; col += job->tile_lines) {
            const int64_t count = min64(job->tile_lines, walk.cols - col);
            for (int64_t row = 0; row < walk.rows; row++) {
                char *const in = plane_at(walk_plane(&walk, LINES_INPUT), row, col).data;
                char *const out = plane_at(walk_plane(&walk, LINES_VALUES), row, col).data;
                memset(sums_in(room), 0, (size_t)(count * dtype_width(job->carrier)));
                sum_group(job, room, lines_at(lines, LINES_INPUT, in),
                          lines_at(lines, LINES_VALUES, out), count, lines->length);
            }
        }
    }
}

/* ---- Splitting a line of integers ------------------------------------------------------------ */

struct split_line {
    const struct summation *job;
    struct plane in, out;
    uint64_t totals[MAX_WORKERS];
};

static void total_share(void *argument, int worker) {
    struct split_line *const line = argument;
    const struct workspace *const workspace = &line->job->workspace;
    const struct range share = share_of(line->job->lines->length, worker, workspace->workers);
    const struct room room = room_of(workspace, worker);
    const int64_t most = room.bytes / 2 / 8;
    uint64_t total = 0;
    for (int64_t step = share.begin; step < share.end; step += most) {
        const int64_t count = min64(most, share.end - step);
        const struct plane from = plane_at(line->in, 0, step);
        const struct plane staged = dense_plane(room.memory, count, OPSIFT_INT64);
        const bool is_direct = from.dtype == OPSIFT_INT64 && from.col_stride == 8;
        if (!is_direct)
            copy_plane(&staged, &from, 1, count);
        const char *const terms = is_direct ? from.data : staged.data;
        for (int64_t i = 0; i < count; i++)
            total += load_unsigned(terms + i * 8, 8);
    }
    line->totals[worker] = total;
}

static void sum_share(void *argument, int worker) {
    const struct split_line *const line = argument;
    const struct summation *const job = line->job;
    const struct range share = share_of(job->lines->length, worker, job->workspace.workers);
    const struct room room = room_of(&job->workspace, worker);
    uint64_t before = 0;
    for (int other = 0; other < worker; other++)
        before += line->totals[other];
    store_integer(sums_in(room), (int64_t)before, dtype_width(job->carrier));
    sum_group(job, room, plane_at(line->in, 0, share.begin), plane_at(line->out, 0, share.begin), 1,
              length_of(share));
}

OWN_FRAME void sum_split_lines(const struct call *call, const struct summation *job) {
    struct split_line line;
    struct walk walk;
    line.job = job;
    for (int64_t i = 0; i < job->lines->starts.count; i++) {
        walk_start(&walk, &job->lines->starts, (struct range){i, i + 1});
        line.in = lines_at(job->lines, LINES_INPUT, walk.data[LINES_INPUT]);
        line.out = lines_at(job->lines, LINES_VALUES, walk.data[LINES_VALUES]);
        run_workers(call, job->workspace.workers, total_share, &line);
        run_workers(call, job->workspace.workers, sum_share, &line);
    }
}

/* ---- Planning -------------------------------------------------------------------------------- */

/* Groups are taken from the first dimension. That is the one along which the output is closest in
 * memory, unless its groups would be tiny. */
static void choose_group_dim(struct lines *lines) {
    struct loop *const starts = &lines->starts;
    for (int dim = 1; dim < starts->ndim; dim++)
        if (starts->dims[dim].size > 1 && abs64(starts->dims[dim].strides[LINES_VALUES]) <
                                              abs64(starts->dims[0].strides[LINES_VALUES]))
            loop_move_dim(starts, dim, 0);
    if (starts->dims[0].size * lines->length < CUMSUM_SMALL_GROUP_ELEMENTS &&
        starts->dims[1].size > starts->dims[0].size)
        loop_move_dim(starts, 1, 0);
}

/* Whether an operand's lines are closer to each other than the elements within one are. */
static bool runs_across(const struct lines *lines, int operand) {
    const struct loop_dim *const across = &lines->starts.dims[0];
    return across->size > 1 &&
           (lines->length == 1 || abs64(across->strides[operand]) < abs64(lines->strides[operand]));
}

static void choose_dtypes(struct summation *job) {
    const opsift_dtype out = job->lines->starts.dtypes[LINES_VALUES];
    const bool is_wide = dtype_width(out) == 8;
    if (dtype_kind(out) == KIND_INTEGER) {
        job->dtype = job->carrier = is_wide ? OPSIFT_INT64 : OPSIFT_INT32;
    } else {
        job->dtype = is_wide ? OPSIFT_FLOAT64 : OPSIFT_FLOAT32;
        job->carrier = dtype_width(out) == 2 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    }
}

static bool needs_staging(const struct summation *job, int operand) {
    const struct loop *const starts = &job->lines->starts;
    if (starts->dtypes[operand] != job->dtype)
        return true;
    if (job->is_across)
        return starts->dims[0].strides[operand] != dtype_width(job->dtype);
    return starts->dims[0].size >= CUMSUM_ACROSS_FEWEST_LINES && runs_across(job->lines, operand);
}

/* A tile is long in the direction of the output's memory. */
static void plan_tiles(struct summation *job, int64_t neighbours) {
    const struct lines *const lines = job->lines;
    const int64_t bytes = job->workspace.bytes / 2;
    const int64_t elements = bytes / dtype_width(job->dtype);
    const int64_t most_lines = min64(neighbours, bytes / dtype_width(job->carrier));
    job->is_across = neighbours >= CUMSUM_ACROSS_FEWEST_LINES && job->interleaves;
    job->stages_input = needs_staging(job, LINES_INPUT);
    job->stages_output = needs_staging(job, LINES_VALUES);
    const bool transposes = runs_across(lines, LINES_INPUT) != job->is_across;
    if (job->is_across) {
        const int64_t steps = transposes ? min64(lines->length, CUMSUM_TRANSPOSED_TILE_SIDE) : 1;
        job->tile_lines = clamp64(elements / steps, 1, most_lines);
    } else {
        const int64_t fewest = transposes ? CUMSUM_TRANSPOSED_TILE_SIDE : CUMSUM_INTERLEAVED_LINES;
        job->tile_lines = min64(max64(elements / lines->length, fewest), most_lines);
    }
    job->tile_steps = elements / job->tile_lines;
}

opsift_status cpu_cumsum(struct call *call, struct lines *lines) {
    choose_group_dim(lines);
    struct summation job = {.lines = lines};
    choose_dtypes(&job);
    const int64_t count = lines->starts.count;
    const int width = dtype_width(lines->starts.dtypes[LINES_VALUES]);
    const int64_t line_cost = lines->length * (width + CUMSUM_ELEMENT_COST_BYTES);
    job.interleaves = runs_across(lines, LINES_VALUES);
    /* Two workers would fight over a cache line that both store to. */
    job.unit = job.interleaves ? CACHE_LINE / width : 1;
    const int line_workers = workers_for(call, line_cost / THREAD_TEAM_WORK_FACTOR);
    const int workers = (int)min64(workers_for(call, count * line_cost), ceil_div(count, job.unit));
    const bool splits =
        dtype_kind(job.dtype) == KIND_INTEGER && !job.interleaves && line_workers >= 2 * workers;
    const int64_t tile_bytes = min64(CUMSUM_TILE_BYTES, count * lines->length * 8);
    job.workspace =
        call_workspace(call, splits ? line_workers : workers, 2 * round_up(tile_bytes, CACHE_LINE));
    plan_tiles(&job, splits ? 1 : lines->starts.dims[0].size);
    if (splits)
        sum_split_lines(call, &job);
    else
        run_workers(call, job.workspace.workers, sum_whole_lines, &job);
    return OPSIFT_OK;
}
