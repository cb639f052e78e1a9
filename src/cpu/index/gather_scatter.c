/* Gathers and scatters through index tensors: the choice of a kernel, and the division among
 * threads.
 *
 * As a rule, a plane goes to by_index.c if each element has one int64 index, to an ordinary copy if
 * one index serves all of it, and otherwise to tiles.c. Rows that all repeat the same offsets also
 * go to tiles.c, which lists those just once.
 *
 * A gather can be divided anywhere. In a scatter the last store to an element must win, so it is
 * divided in the first of these ways that applies. The second and third are used only if the target
 * outgrows a core's cache.
 *
 *   1. Along a dimension whose slices store to different parts of the base.
 *   2. Anywhere, if all stores are of the same value, and by_index.c can make them atomic.
 *   3. By ranges of the target ("owner computes"), where that pays.
 *   4. Not at all. */
#include "cpu/copy/by_offsets.h"
#include "cpu/copy/plane.h"
#include "cpu/index/by_index.h"
#include "cpu/index/indexed_move.h"
#include "cpu/index/kernels.h"
#include "cpu/index/loop_order.h"
#include "cpu/index/offsets.h"
#include "cpu/index/tiles.h"
#include "cpu/tuning/copy.h"
#include "cpu/tuning/index.h"

/* Where one index serves both inner dimensions, each plane is an ordinary copy. */
static void copy_planes(struct indexed_move *move, const struct loop *loop, struct room room) {
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        int64_t offset = 0;
        for (int i = INDEXING_FIRST_INDEX; i < loop->operands; i++) {
            const struct plane index = walk_plane(&walk, i);
            if (!resolve_indices(&offset, &offset, &index, 1,
                                 &move->indexing->axes[i - INDEXING_FIRST_INDEX]))
                note_bad_index(move);
        }
        struct plane base = walk_plane(&walk, INDEXING_BASE);
        const struct plane dense = walk_plane(&walk, INDEXING_DENSE);
        base.data += offset;
        copy_plane_through(move->scatters ? &base : &dense, move->scatters ? &dense : &base,
                           walk.rows, walk.cols, room);
    }
}

static bool can_move_by_index(const struct indexed_move *move, const struct loop *loop) {
    return loop->operands == INDEXING_FIRST_INDEX + 1 && !move->indexing->flattened &&
           loop->dtypes[INDEXING_FIRST_INDEX] == OPSIFT_INT64 &&
           dtype_width(loop->dtypes[INDEXING_BASE]) < MAX_WIDTH;
}

static bool should_move_by_index(const struct indexed_move *move, const struct loop *loop) {
    return indices_vary(loop, 0) && can_move_by_index(move, loop) && !offsets_repeat(loop);
}

static void move_by_index(struct loop *loop, void *argument, struct room unused) {
    (void)unused;
    struct indexed_move *const move = argument;
    /* If a row's indices are few for their axis, or the axis outgrows the cache, the row seldom
     * meets a cache line twice. Its accesses then miss as if they ranged over the whole base, so
     * that size decides on prefetches. */
    const bool is_sparse =
        length_of(move->index_span) > MOVE_CORE_CACHE_BYTES ||
        length_of(move->index_span) > loop->dims[0].size * INDEX_SPARSE_SPACING_BYTES;
    const int64_t span = length_of(is_sparse ? move->total_span : move->index_span);
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        const struct indexed_elements elements = {walk_plane(&walk, INDEXING_DENSE),
                                                  walk_plane(&walk, INDEXING_BASE),
                                                  walk_plane(&walk, INDEXING_FIRST_INDEX),
                                                  walk.rows,
                                                  walk.cols,
                                                  move->indexing->axes[0],
                                                  span,
                                                  move->shares_elements};
        if (!(move->scatters ? scatter_by_index(&elements) : gather_by_index(&elements)))
            note_bad_index(move);
    }
}

static void move_planes(struct loop *loop, void *argument, struct room room) {
    struct indexed_move *const move = argument;
    if (should_move_by_index(move, loop))
        move_by_index(loop, move, room);
    else if (indices_vary(loop, 0) || indices_vary(loop, 1) || loop->is_serial ||
             move->indexing->flattened)
        move_in_tiles(move, loop, ALL_OFFSETS, room);
    else
        copy_planes(move, loop, room);
}

static void move_part(struct loop *loop, void *argument, struct room room) {
    struct indexed_move *const move = argument;
    if (loop->count <= INDEX_UNPLANNED_MOST_ELEMENTS && can_move_by_index(move, loop))
        move_by_index(loop, move, room);
    else
        run_in_best_order(move->indexing, loop, move->scatters, move_planes, move, room);
}

/* The task for each part of the loop, with the room that it needs. Full tiles must be allocated,
 * which pays only if the loop is long or would fill several small ones. */
static struct loop_work work_for_parts(struct indexed_move *move, const struct loop *loop) {
    const bool has_full_tiles = loop->count >= INDEX_FULL_TILES_LEAST_ELEMENTS ||
                                (loop->count > INDEX_SMALL_TILES_MOST_ITEMS &&
                                 indices_vary(loop, 0) && !should_move_by_index(move, loop));
    return (struct loop_work){move_part, move,
                              (int64_t)TILE_ITEM_BYTES * (has_full_tiles ? INDEX_FULL_TILE_ITEMS
                                                                         : INDEX_SMALL_TILE_ITEMS)};
}

static void extend_span(struct range *range, int64_t size, int64_t stride) {
    range->begin += min64((size - 1) * stride, 0);
    range->end += max64((size - 1) * stride, 0);
}

static void start_move(struct indexed_move *move, const struct indexing *indexing, bool scatters) {
    const struct loop *const loop = &indexing->loop;
    *move = (struct indexed_move){.indexing = indexing, .scatters = scatters, .index_span = {0, 1}};
    for (int i = 0; i < loop->operands - INDEXING_FIRST_INDEX; i++)
        extend_span(&move->index_span, indexing->axes[i].size, indexing->axes[i].stride);
    move->total_span = move->index_span;
    for (int dim = 0; dim < loop->ndim; dim++)
        extend_span(&move->total_span, loop->dims[dim].size,
                    loop->dims[dim].strides[INDEXING_BASE]);
}

/* The size of a plain copy that takes as long as one position. An element costs far more than
 * its width if it has an index of its own, or lies apart from the next. */
static int64_t position_cost(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[INDEXING_BASE]);
    if (indices_vary(loop, 0))
        return width + INDEX_LOOKUP_COST_BYTES;
    const int64_t step = abs64(loop->dims[0].strides[INDEXING_BASE]);
    return clamp64(step, width, INDEX_STRIDED_COST_MOST_BYTES) +
           INDEX_LOOKUP_COST_BYTES / loop->dims[0].size;
}

opsift_status cpu_gather(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    struct indexed_move move;
    start_move(&move, indexing, false);
    const struct loop_work work = work_for_parts(&move, &indexing->loop);
    run_on_parts(call, &indexing->loop, position_cost(&indexing->loop), &work);
    *met_bad_index = move.met_bad_index;
    return OPSIFT_OK;
}

/* The outermost dimension whose slices have no element of the base in common, and few cache
 * lines; -1 if there is none. */
static int independent_dim(const struct loop *loop, int workers) {
    for (int dim = loop->ndim - 1; dim >= 0; dim--) {
        const struct loop_dim *const candidate = &loop->dims[dim];
        const int64_t bytes = candidate->size * abs64(candidate->strides[INDEXING_BASE]);
        if (divides_well(candidate->size, workers) && bytes >= SCATTER_SLICE_LEAST_BYTES * workers)
            return dim;
    }
    return -1;
}

/* Whether threads may share the target. If all stores are of one value, their order does not
 * matter. The elements must be aligned, so that the stores can be atomic. */
static bool fills_aligned_elements(const struct indexed_move *move, const struct loop *loop) {
    return loop_repeats(loop, INDEXING_DENSE) && indices_vary(loop, 0) &&
           can_move_by_index(move, loop) &&
           (uintptr_t)loop->data[INDEXING_BASE] %
                   (uintptr_t)dtype_width(loop->dtypes[INDEXING_BASE]) ==
               0;
}

/* Whether it pays to give each worker a range of the target. Every worker then tests every item,
 * which costs about as much as storing a short one within the cache. */
static bool owning_pays(const struct indexed_move *move, const struct loop *loop) {
    const int64_t bytes = loop->dims[0].size * dtype_width(loop->dtypes[INDEXING_BASE]);
    if (!indices_vary(loop, 0) && bytes > MAX_WIDTH)
        return bytes >= SCATTER_OWNED_ROW_LEAST_BYTES;
    return loop->ndim == 2 && (length_of(move->total_span) > MOVE_SHARED_CACHE_BYTES ||
                               !indices_vary(loop, 0) || !can_move_by_index(move, loop));
}

/* Every worker reads all the indices, and stores only within its own range of the target. */
static void scatter_owned(void *argument, int worker) {
    struct indexed_move *const move = argument;
    const struct range share = share_of(length_of(move->total_span), worker, move->owners.workers);
    move_in_tiles(
        move, &move->indexing->loop,
        (struct range){move->total_span.begin + share.begin, move->total_span.begin + share.end},
        room_of(&move->owners, worker));
}

/* False if memory is too short for more than one worker. */
static bool take_workspace_for_owners(struct call *call, struct indexed_move *move, int workers) {
    move->owners = call_workspace(call, workers,
                                  (int64_t)TILE_ITEM_BYTES * INDEX_FULL_TILE_ITEMS +
                                      spare_bytes_for(INDEX_FULL_TILE_ITEMS));
    return move->owners.workers > 1;
}

opsift_status cpu_scatter(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    struct loop *const loop = &indexing->loop;
    struct indexed_move move;
    start_move(&move, indexing, true);
    const int workers = loop->is_serial ? 1 : workers_for(call, loop->count * position_cost(loop));
    const int dim = workers > 1 ? independent_dim(loop, workers) : -1;
    const bool outgrows_cache = workers > 1 && length_of(move.total_span) > MOVE_CORE_CACHE_BYTES;
    const struct loop_work work = work_for_parts(&move, loop);
    if (dim >= 0) {
        run_on_slices(call, loop, dim, workers, &work);
    } else if (outgrows_cache && fills_aligned_elements(&move, loop)) {
        move.shares_elements = true;
        run_on_loop(call, loop, position_cost(loop), &(struct loop_work){move_by_index, &move, 0});
    } else if (outgrows_cache && owning_pays(&move, loop) &&
               take_workspace_for_owners(call, &move, workers)) {
        run_workers(call, workers, scatter_owned, &move);
    } else {
        run_on_slices(call, loop, 0, 1, &work);
    }
    *met_bad_index = move.met_bad_index;
    return OPSIFT_OK;
}
