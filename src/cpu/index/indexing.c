/* Gathers and scatters through index tensors. */
#include "cpu/copy/move.h"
#include "cpu/index/arrange.h"
#include "cpu/index/kernels.h"
#include "cpu/index/offsets.h"

#include <stdatomic.h>

/* Up to this many elements, nothing is worth planning. */
enum { FEW_ELEMENTS = 96 };

/* An item of a tile has a step, an offset and a staged index. Small tiles need no allocation. */
enum { ITEM_BYTES = 3 * sizeof(int64_t), SMALL_TILE = 256, UNFLATTEN_BATCH = 256 };

/* A processor prefetches far enough to take the lines of a smaller share from its neighbour. */
#define SMALLEST_SHARE_BYTES (3 * KIB)

struct job {
    const struct indexing *indexing;
    bool scatters;
    bool shares_elements;    /* workers fill with one value, and divide the indices among them */
    struct range reach;      /* of the offsets that the indices give */
    struct range extent;     /* of all that may be touched, from the base's data */
    struct workspace owners; /* of the workers that each own a stretch of the target */
    atomic_bool met_bad_index;
};

/* How a part of the loop is cut into tiles, whose items are resolved together, row by row. An item
 * is an element, or a whole row that has a single index. */
struct tiling {
    struct job *job;
    const struct loop *loop;
    struct range owned; /* from the base's data */
    bool items_are_rows;
    int64_t rows, cols; /* in items */
    bool has_steps;
    const char *resolved; /* the indices that the offsets are those of, and how many */
    int64_t resolved_count;
    int64_t *steps; /* the base's own, from a tile's first item */
    int64_t *offsets;
    char *staged_indices;
    int64_t *spare; /* for the moves, if not all is owned */
};

static void note_bad_index(struct job *job) {
    atomic_store_explicit(&job->met_bad_index, true, memory_order_relaxed);
}

/* Within 2^51, a whole number added to this stands in the low bits of the sum. Unlike a cast, that
 * needs no instruction that AVX2 lacks. */
#define INTEGER_BIAS 0x1.8p52

INLINE int64_t bits_of(double value) {
    return load_signed(&value, sizeof value);
}

/* Dividing by a reciprocal is exact here: the half keeps the dividend off a whole quotient. */
OWN_FRAME void unflatten(int64_t *restrict offsets, int64_t count, const struct loop *positions) {
    _Alignas(CACHE_LINE) double remaining[UNFLATTEN_BATCH], sums[UNFLATTEN_BATCH];
    for (int64_t i = 0; i < count; i++) {
        const int64_t biased = offsets[i] + bits_of(INTEGER_BIAS);
        memcpy(&remaining[i], &biased, sizeof biased);
        remaining[i] -= INTEGER_BIAS;
        sums[i] = INTEGER_BIAS;
    }
    for (int dim = 0; dim + 1 < positions->ndim; dim++) {
        const double size = (double)positions->dims[dim].size, reciprocal = 1 / size;
        const double stride = (double)positions->dims[dim].strides[0];
        for (int64_t i = 0; i < count; i++) {
            const double quotient = __builtin_floor((remaining[i] + 0.5) * reciprocal);
            sums[i] += (remaining[i] - quotient * size) * stride;
            remaining[i] = quotient;
        }
    }
    const double stride = (double)positions->dims[positions->ndim - 1].strides[0];
    for (int64_t i = 0; i < count; i++)
        offsets[i] = bits_of(sums[i] + remaining[i] * stride) - bits_of(INTEGER_BIAS);
}

static void plan_tiles(struct tiling *tiling, struct room room) {
    const int64_t capacity = min64(room.bytes / ITEM_BYTES, OFFSET_BLOCK);
    tiling->steps = take_room(&room, capacity * 8);
    tiling->offsets = take_room(&room, capacity * 8);
    tiling->staged_indices = take_room(&room, capacity * 8);
    tiling->spare = (int64_t *)(void *)room.memory;
    const struct loop_dim *const across = &tiling->loop->dims[0], *const down = across + 1;
    tiling->items_are_rows = !indices_vary(tiling->loop, 0);
    tiling->cols = tiling->items_are_rows ? 1 : min64(across->size, capacity);
    const bool rows_continue =
        tiling->items_are_rows || loop_rows_continue(tiling->loop, INDEXING_DENSE);
    tiling->rows = rows_continue ? min64(capacity / tiling->cols, down->size) : 1;
    tiling->resolved = NULL;
    tiling->resolved_count = 0;
    tiling->has_steps = (tiling->rows > 1 && down->strides[INDEXING_BASE] != 0) ||
                        (tiling->cols > 1 && across->strides[INDEXING_BASE] != 0);
    int64_t *restrict const steps = tiling->steps;
    const int64_t rows = tiling->has_steps ? tiling->rows : 0, cols = tiling->cols;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t col = 0; col < cols; col++)
            steps[row * cols + col] =
                row * down->strides[INDEXING_BASE] + col * across->strides[INDEXING_BASE];
}

static void resolve_tile(struct tiling *tiling, const struct walk *walk, int64_t row, int64_t col,
                         int64_t rows, int64_t cols) {
    const struct indexing *const indexing = tiling->job->indexing;
    const int count = tiling->loop->operands - INDEXING_FIRST_INDEX;
    const int64_t *start = tiling->has_steps ? tiling->steps : NULL;
    for (int i = 0; i < count; i++, start = tiling->offsets) {
        struct plane index = plane_at(walk_plane(walk, INDEXING_FIRST_INDEX + i), row, col);
        /* A broadcast index comes round again, and its offsets still stand. */
        if (count == 1 && index.data == tiling->resolved && rows * cols <= tiling->resolved_count)
            return;
        tiling->resolved = index.data;
        tiling->resolved_count = rows * cols;
        if (tiling->items_are_rows) {
            index = plane_transposed(index);
        } else if (rows > 1 && index.row_stride != cols * index.col_stride) {
            const struct plane staged = dense_plane(tiling->staged_indices, cols, index.dtype);
            copy_plane(&staged, &index, rows, cols);
            index = staged;
        }
        if (!resolve_indices(tiling->offsets, start, &index, rows * cols, &indexing->axes[i]))
            note_bad_index(tiling->job);
    }
    for (int64_t done = 0; indexing->flattened && done < rows * cols; done += UNFLATTEN_BATCH)
        unflatten(tiling->offsets + done, min64(UNFLATTEN_BATCH, rows * cols - done),
                  indexing->flattened);
}

static void move_tile(struct tiling *tiling, const struct walk *walk, int64_t row, int64_t col) {
    const struct job *const job = tiling->job;
    const int64_t rows = min64(tiling->rows, walk->rows - row);
    const int64_t cols = min64(tiling->cols, walk->cols - col);
    resolve_tile(tiling, walk, row, col, rows, cols);
    const struct plane dense = plane_at(walk_plane(walk, INDEXING_DENSE), row, col);
    const struct move move = {
        .dense = tiling->items_are_rows ? dense : plane_transposed(dense),
        .base = plane_at(walk_plane(walk, INDEXING_BASE), row, col),
        .offsets = tiling->offsets,
        .count = rows * cols,
        .cols = tiling->items_are_rows ? walk->cols : 1,
        .reach = length_of(tiling->rows > 1 && tiling->has_steps ? job->extent : job->reach),
        .is_ordered = tiling->loop->is_serial,
        .spare = tiling->spare};
    if (!job->scatters) {
        gather_items(&move);
        return;
    }
    const int64_t shift =
        tiling->owned.begin == INT64_MIN ? 0 : move.base.data - tiling->loop->data[INDEXING_BASE];
    scatter_items(&move, (struct range){tiling->owned.begin - shift, tiling->owned.end - shift});
}

/* Where one index serves both inner dimensions, each plane is an ordinary copy. */
static void copy_planes(struct job *job, const struct loop *loop, struct room room) {
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        int64_t offset = 0;
        for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++) {
            const struct plane index = walk_plane(&walk, i);
            if (!resolve_indices(&offset, &offset, &index, 1,
                                 &job->indexing->axes[i - INDEXING_FIRST_INDEX]))
                note_bad_index(job);
        }
        struct plane base = walk_plane(&walk, INDEXING_BASE);
        const struct plane dense = walk_plane(&walk, INDEXING_DENSE);
        base.data += offset;
        copy_plane_through(job->scatters ? &base : &dense, job->scatters ? &dense : &base,
                           walk.rows, walk.cols, room);
    }
}

static void move_by_offsets(struct job *job, const struct loop *loop, struct range owned,
                            struct room room) {
    struct tiling tiling;
    tiling.job = job;
    tiling.loop = loop;
    tiling.owned = owned;
    plan_tiles(&tiling, room);
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);)
        for (int64_t row = 0; row < walk.rows; row += tiling.rows)
            for (int64_t col = 0; col < (tiling.items_are_rows ? 1 : walk.cols); col += tiling.cols)
                move_tile(&tiling, &walk, row, col);
}

static bool can_move_directly(const struct job *job, const struct loop *loop) {
    return loop->operands == INDEXING_FIRST_INDEX + 1 && !job->indexing->flattened &&
           loop->dtypes[INDEXING_FIRST_INDEX] == OPSIFT_INT64 &&
           dtype_width(loop->dtypes[INDEXING_BASE]) < MAX_WIDTH;
}

static bool prefers_direct_moves(const struct job *job, const struct loop *loop) {
    return indices_vary(loop, 0) && can_move_directly(job, loop) && !offsets_repeat(loop);
}

static void move_directly(struct loop *loop, void *argument, struct room unused) {
    (void)unused;
    struct job *const job = argument;
    /* Where a row seldom comes back to a cached line, it misses as if it ranged over all rows. */
    const bool is_sparse = length_of(job->reach) > NEAR_BYTES ||
                           length_of(job->reach) > loop->dims[0].size * (CACHE_LINE / 2);
    const int64_t reach = length_of(is_sparse ? job->extent : job->reach);
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        const struct direct_move move = {walk_plane(&walk, INDEXING_DENSE),
                                         walk_plane(&walk, INDEXING_BASE),
                                         walk_plane(&walk, INDEXING_FIRST_INDEX),
                                         walk.rows,
                                         walk.cols,
                                         job->indexing->axes[0],
                                         reach,
                                         job->shares_elements};
        if (!(job->scatters ? scatter_directly(&move) : gather_directly(&move)))
            note_bad_index(job);
    }
}

static void move_planes(struct loop *loop, void *argument, struct room room) {
    struct job *const job = argument;
    if (prefers_direct_moves(job, loop))
        move_directly(loop, job, room);
    else if (indices_vary(loop, 0) || indices_vary(loop, 1) || loop->is_serial ||
             job->indexing->flattened)
        move_by_offsets(job, loop, ALL_OFFSETS, room);
    else
        copy_planes(job, loop, room);
}

static void move_part(struct loop *loop, void *argument, struct room room) {
    struct job *const job = argument;
    if (loop->count <= FEW_ELEMENTS && can_move_directly(job, loop))
        move_directly(loop, job, room);
    else
        run_arranged(job->indexing, loop, job->scatters, move_planes, job, room);
}

/* Full tiles are allocated, which pays only in a job that is long or would fill several small ones.
 */
static struct loop_work moving_parts(struct job *job, const struct loop *loop) {
    const bool has_full_tiles = loop->count >= 8L * OFFSET_BLOCK ||
                                (loop->count > 4L * SMALL_TILE && indices_vary(loop, 0) &&
                                 !prefers_direct_moves(job, loop));
    return (struct loop_work){move_part, job,
                              (int64_t)ITEM_BYTES * (has_full_tiles ? OFFSET_BLOCK : SMALL_TILE)};
}

static void widen_by(struct range *range, int64_t size, int64_t stride) {
    range->begin += min64((size - 1) * stride, 0);
    range->end += max64((size - 1) * stride, 0);
}

static void start_job(struct job *job, const struct indexing *indexing, bool scatters) {
    const struct loop *const loop = &indexing->loop;
    *job = (struct job){.indexing = indexing, .scatters = scatters, .reach = {0, 1}};
    for (int i = 0; i < loop->operands - INDEXING_FIRST_INDEX; i++)
        widen_by(&job->reach, indexing->axes[i].size, indexing->axes[i].stride);
    job->extent = job->reach;
    for (int dim = 0; dim < loop->ndim; dim++)
        widen_by(&job->extent, loop->dims[dim].size, loop->dims[dim].strides[INDEXING_BASE]);
}

/* In bytes copied. An element costs far more than its width if it has an index of its own, or lies
 * apart from the next. */
static int64_t position_cost(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[INDEXING_BASE]);
    if (indices_vary(loop, 0))
        return width + 16;
    const int64_t step = abs64(loop->dims[0].strides[INDEXING_BASE]);
    return clamp64(step, width, CACHE_LINE / 2) + 16 / loop->dims[0].size;
}

opsift_status cpu_gather(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    struct job job;
    start_job(&job, indexing, false);
    const struct loop_work work = moving_parts(&job, &indexing->loop);
    run_on_parts(call, &indexing->loop, position_cost(&indexing->loop), &work);
    *met_bad_index = job.met_bad_index;
    return OPSIFT_OK;
}

/* The outermost dimension that workers can divide with no element, nor many cache lines, in
 * common; -1 if there is none. */
static int independent_dim(const struct loop *loop, int workers) {
    for (int dim = loop->ndim - 1; dim >= 0; dim--) {
        const struct loop_dim *const candidate = &loop->dims[dim];
        const int64_t bytes = candidate->size * abs64(candidate->strides[INDEXING_BASE]);
        if (divides_well(candidate->size, workers) && bytes >= SMALLEST_SHARE_BYTES * workers)
            return dim;
    }
    return -1;
}

/* Where all stores are of one value, their order does not matter. */
static bool fills_aligned_elements(const struct job *job, const struct loop *loop) {
    return loop_repeats(loop, INDEXING_DENSE) && indices_vary(loop, 0) &&
           can_move_directly(job, loop) &&
           (uintptr_t)loop->data[INDEXING_BASE] %
                   (uintptr_t)dtype_width(loop->dtypes[INDEXING_BASE]) ==
               0;
}

/* Asking who owns an item costs about as much as storing a short one within the cache. */
static bool owning_pays(const struct job *job, const struct loop *loop) {
    const int64_t bytes = loop->dims[0].size * dtype_width(loop->dtypes[INDEXING_BASE]);
    if (!indices_vary(loop, 0) && bytes > MAX_WIDTH)
        return bytes >= 4L * CACHE_LINE;
    return loop->ndim == 2 && (length_of(job->extent) > CACHED_BYTES || !indices_vary(loop, 0) ||
                               !can_move_directly(job, loop));
}

/* Every worker reads all the indices, and stores only within its own stretch of the target. */
static void scatter_owned(void *argument, int worker) {
    struct job *const job = argument;
    const struct range share = share_of(length_of(job->extent), worker, job->owners.workers);
    move_by_offsets(job, &job->indexing->loop,
                    (struct range){job->extent.begin + share.begin, job->extent.begin + share.end},
                    room_of(&job->owners, worker));
}

/* False if memory is too short for more than one worker. */
static bool equip_owners(struct call *call, struct job *job, int workers) {
    job->owners = call_workspace(
        call, workers, (int64_t)ITEM_BYTES * OFFSET_BLOCK + spare_bytes_for(OFFSET_BLOCK));
    return job->owners.workers > 1;
}

opsift_status cpu_scatter(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    struct loop *const loop = &indexing->loop;
    struct job job;
    start_job(&job, indexing, true);
    const int workers = loop->is_serial ? 1 : workers_for(call, loop->count * position_cost(loop));
    const int dim = workers > 1 ? independent_dim(loop, workers) : -1;
    const bool is_far = workers > 1 && length_of(job.extent) > NEAR_BYTES;
    const struct loop_work work = moving_parts(&job, loop);
    if (dim >= 0) {
        run_on_slices(call, loop, dim, workers, &work);
    } else if (is_far && fills_aligned_elements(&job, loop)) {
        job.shares_elements = true;
        run_on_loop(call, loop, position_cost(loop), &(struct loop_work){move_directly, &job, 0});
    } else if (is_far && owning_pays(&job, loop) && equip_owners(call, &job, workers)) {
        run_workers(call, workers, scatter_owned, &job);
    } else {
        run_on_slices(call, loop, 0, 1, &work);
    }
    *met_bad_index = job.met_bad_index;
    return OPSIFT_OK;
}
