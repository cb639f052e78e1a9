/* Gathers and scatters through index tensors. */
#include "cpu/kernels/move.h"
#include "cpu/kernels/offsets.h"

#include <stdatomic.h>

enum { SHORT_ROW = 16, SHORT_ROWS_AT_ONCE = 256 };

struct job {
    const struct indexing *indexing;
    bool scatters;
    struct range reach; /* of the offsets */
    int workers;
    atomic_bool met_bad_index;
};

/* One rectangle of the loop. */
struct rectangle {
    struct job *job;
    struct range owned;
    int operands;
    struct plane planes[LOOP_OPERANDS];
    int64_t rows, cols;
    _Alignas(CACHE_LINE) int64_t offsets[OFFSET_BLOCK];
};

enum direction { ACROSS, DOWN };

static struct plane plane_along(const struct rectangle *rectangle, int operand, int64_t row,
                                int64_t col, enum direction direction) {
    const struct plane plane = plane_at(rectangle->planes[operand], row, col);
    return direction == ACROSS ? plane : plane_transposed(plane);
}

static void unflatten(int64_t *offsets, int64_t count, const struct loop *positions) {
    const int last = positions->ndim - 1;
    for (int64_t i = 0; i < count; i++) {
        int64_t position = offsets[i], offset = 0;
        for (int dim = 0; dim < last; dim++) {
            offset += position % positions->dims[dim].size * positions->dims[dim].strides[0];
            position /= positions->dims[dim].size;
        }
        offsets[i] = offset + position * positions->dims[last].strides[0];
    }
}

static void resolve(struct rectangle *rectangle, int64_t row, int64_t col, enum direction direction,
                    int64_t count) {
    const struct axis *const axes = rectangle->job->indexing->axes;
    for (int i = 0; i < rectangle->operands - INDEXING_FIRST_INDEX; i++) {
        const struct plane index =
            plane_along(rectangle, INDEXING_FIRST_INDEX + i, row, col, direction);
        if (!resolve_indices(rectangle->offsets, &index, count, &axes[i], i > 0))
            atomic_store_explicit(&rectangle->job->met_bad_index, true, memory_order_relaxed);
    }
    if (rectangle->job->indexing->flattened)
        unflatten(rectangle->offsets, count, rectangle->job->indexing->flattened);
}

/* Moves `count` items in the direction that was resolved, each `length` elements the other way. */
static void move(const struct rectangle *rectangle, int64_t row, int64_t col,
                 enum direction direction, int64_t count, int64_t length) {
    const struct job *const job = rectangle->job;
    const struct move items = {
        .dense = plane_transposed(plane_along(rectangle, INDEXING_DENSE, row, col, direction)),
        .base = plane_transposed(plane_along(rectangle, INDEXING_BASE, row, col, direction)),
        .offsets = rectangle->offsets,
        .count = count,
        .cols = length,
        .is_distant = job->reach.end - job->reach.begin > NEAR_BYTES};
    if (job->scatters)
        scatter_items(&items, rectangle->owned);
    else
        gather_items(&items);
}

/* Each row has one index, and moves whole. */
static void move_slices(struct rectangle *rectangle) {
    for (int64_t row = 0; row < rectangle->rows; row += OFFSET_BLOCK) {
        const int64_t count = min64(OFFSET_BLOCK, rectangle->rows - row);
        resolve(rectangle, row, 0, DOWN, count);
        move(rectangle, row, 0, DOWN, count, rectangle->cols);
    }
}

static void move_by_columns(struct rectangle *rectangle) {
    for (int64_t row = 0; row < rectangle->rows; row += SHORT_ROWS_AT_ONCE) {
        const int64_t count = min64(SHORT_ROWS_AT_ONCE, rectangle->rows - row);
        for (int64_t col = 0; col < rectangle->cols; col++) {
            resolve(rectangle, row, col, DOWN, count);
            move(rectangle, row, col, DOWN, count, 1);
        }
    }
}

static void move_by_rows(struct rectangle *rectangle, bool rows_share_indices) {
    const bool keeps_offsets = rows_share_indices && rectangle->cols <= OFFSET_BLOCK;
    for (int64_t row = 0; row < rectangle->rows; row++) {
        for (int64_t col = 0; col < rectangle->cols; col += OFFSET_BLOCK) {
            const int64_t count = min64(OFFSET_BLOCK, rectangle->cols - col);
            if (row == 0 || !keeps_offsets)
                resolve(rectangle, row, col, ACROSS, count);
            move(rectangle, row, col, ACROSS, count, 1);
        }
    }
}

static bool indices_vary(const struct loop *loop, int dim) {
    bool vary = false;
    for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++)
        vary |= loop->dims[dim].strides[i] != 0;
    return vary;
}

/* Whether positions that differ in `dim` may store to the same element, so that order matters. */
static bool may_collide(const struct job *job, const struct loop *loop, int dim) {
    return job->scatters && (loop->is_serial || loop->dims[dim].strides[INDEXING_BASE] == 0);
}

static void move_part(struct job *job, const struct loop *loop, struct range owned) {
    struct rectangle rectangle;
    rectangle.job = job;
    rectangle.owned = owned;
    rectangle.operands = loop->operands;
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        rectangle.rows = walk.rows;
        rectangle.cols = walk.cols;
        for (int i = 0; i < loop->operands; i++)
            rectangle.planes[i] = walk_plane(&walk, i);
        if (!indices_vary(loop, 0))
            move_slices(&rectangle);
        else if (walk.cols < SHORT_ROW && walk.rows > walk.cols &&
                 !(may_collide(job, loop, 0) && may_collide(job, loop, 1)))
            move_by_columns(&rectangle);
        else
            move_by_rows(&rectangle, !indices_vary(loop, 1));
    }
}

static void move_slice_of_loop(const struct loop *part, void *job) {
    move_part(job, part, ALL_OFFSETS);
}

/* Every worker reads all the indices, and stores only within its own stretch of the target. */
static void scatter_owned(void *argument, int worker) {
    struct job *const job = argument;
    const struct range share = share_of(job->reach.end - job->reach.begin, worker, job->workers);
    move_part(job, &job->indexing->loop,
              (struct range){job->reach.begin + share.begin, job->reach.begin + share.end});
}

static void start_job(struct job *job, const struct indexing *indexing, bool scatters) {
    *job = (struct job){.indexing = indexing, .scatters = scatters, .reach = {0, 1}};
    for (int i = 0; i < indexing->loop.operands - INDEXING_FIRST_INDEX; i++) {
        const int64_t extent = (indexing->axes[i].size - 1) * indexing->axes[i].stride;
        job->reach.begin += min64(extent, 0);
        job->reach.end += max64(extent, 0);
    }
}

/* In bytes of streaming; an element with an index of its own costs far more than its width. */
static int64_t position_cost(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[INDEXING_BASE]);
    return 2 * width + 32 / (indices_vary(loop, 0) ? 1 : loop->dims[0].size);
}

/* The outermost dimension that workers can divide with no element, nor many cache lines, in
 * common; -1 if there is none. */
static int independent_dim(const struct job *job, const struct loop *loop) {
    for (int dim = loop->ndim - 1; dim >= 0; dim--) {
        const struct loop_dim *const candidate = &loop->dims[dim];
        const int64_t bytes = candidate->size * abs64(candidate->strides[INDEXING_BASE]);
        if (divides_well(candidate->size, job->workers) && bytes >= 4 * KIB * job->workers)
            return dim;
    }
    return -1;
}

opsift_status cpu_scatter(struct call *call, const struct indexing *indexing) {
    const struct loop *const loop = &indexing->loop;
    struct job job;
    start_job(&job, indexing, true);
    job.workers = loop->is_serial ? 1 : workers_for(call, loop->count * position_cost(loop));
    const int dim = job.workers > 1 ? independent_dim(&job, loop) : -1;
    const bool stores_dominate =
        !indices_vary(loop, 0) || job.reach.end - job.reach.begin > NEAR_BYTES;
    if (dim >= 0)
        run_on_slices(call, loop, dim, job.workers, move_slice_of_loop, &job);
    else if (job.workers > 1 && stores_dominate)
        run_workers(call, job.workers, scatter_owned, &job);
    else
        move_part(&job, loop, ALL_OFFSETS);
    return OPSIFT_OK;
}

opsift_status cpu_gather(struct call *call, const struct indexing *indexing, bool *met_bad_index) {
    struct job job;
    start_job(&job, indexing, false);
    run_on_loop(call, &indexing->loop, position_cost(&indexing->loop), move_slice_of_loop, &job);
    *met_bad_index = job.met_bad_index;
    return OPSIFT_OK;
}
