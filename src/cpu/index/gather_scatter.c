/* Gathers and scatters through index tensors: the choice of a kernel, and the division among
 * threads.
 *
 * As a rule, a plane goes to by_index.c if each element has one int64 index, to an ordinary copy if
 * one index serves all of it, and otherwise to tiles.c. Rows that all repeat the same offsets also
 * go to tiles.c, which lists those just once.
 *
 * A gather can be divided anywhere. In a scatter the last store to an element must win, so it is
 * divided in the first of these ways that applies.
 *
 *   1. Along a dimension whose slices store to different parts of the base.
 *   2. Anywhere, if the target is small: see last_writers.c.
 *   3. Anywhere, if all stores are of the same value, and by_index.c can make them atomic.
 *   4. Between unequal indices, if they are sorted: see sorted_items.c.
 *   5. By parts of the target, where that pays. A few workers each pick out their own items
 *      (owners.c), and more have them dealt out (dealing.c).
 *   6. Not at all.
 *
 * A scatter that accumulates ends in combine.c. Each of its stores counts, so ways 2 and 3 are not
 * open to it. The others keep the order of all stores to an element. */
#include "cpu/copy/by_offsets.h"
#include "cpu/copy/plane.h"
#include "cpu/index/by_index.h"
#include "cpu/index/indexed_move.h"
#include "cpu/index/kernels.h"
#include "cpu/index/loop_order.h"
#include "cpu/index/offsets.h"
#include "cpu/index/shared_target.h"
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
           (move->indexing->combination || dtype_width(loop->dtypes[INDEXING_BASE]) < MAX_WIDTH);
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
    const struct combination *const combination = move->indexing->combination;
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
        const bool is_in_range = combination      ? combine_by_index(&elements, move->combining)
                                 : move->scatters ? scatter_by_index(&elements)
                                                  : gather_by_index(&elements);
        if (!is_in_range)
            note_bad_index(move);
    }
}

static void move_planes(struct loop *loop, void *argument, struct room room) {
    struct indexed_move *const move = argument;
    if (should_move_by_index(move, loop))
        move_by_index(loop, move, room);
    else if (indices_vary(loop, 0) || indices_vary(loop, 1) || loop->is_serial ||
             move->indexing->flattened || move->indexing->combination)
        move_in_tiles(move, loop, loop_all(loop), room);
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

static void start_move(struct indexed_move *move, struct indexing *indexing, bool scatters) {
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

/* A cut of the loop into slices that have no element of the base in common, and few cache lines. */
struct cut {
    int dim, workers;
    int speedup; /* over one worker, rounded down */
};

/* The outermost cut that keeps all workers busy, or else the one that comes nearest. */
static struct cut best_cut(const struct loop *loop, int workers) {
    struct cut best = {0, 1, 1};
    for (int dim = loop->ndim - 1; dim >= 0 && best.speedup < workers; dim--) {
        const int64_t size = loop->dims[dim].size;
        const int64_t bytes = size * abs64(loop->dims[dim].strides[INDEXING_BASE]);
        const int slices = (int)clamp64(bytes / SCATTER_SLICE_LEAST_BYTES, 1, workers);
        const int speedup =
            divides_well(size, slices) ? slices : (int)(size / ceil_div(size, slices));
        if (speedup > best.speedup)
            best = (struct cut){dim, slices, speedup};
    }
    return best;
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

/* Tries the ways in which all workers store to the same slices. False if none of them pays. */
static bool scatter_to_shared_target(struct call *call, struct indexed_move *move, int workers) {
    struct loop *const loop = &move->indexing->loop;
    const bool outgrows_cache = length_of(move->total_span) > MOVE_CORE_CACHE_BYTES;
    const bool is_long = move->cost_bytes >= SCATTER_LONG_COST_BYTES;
    const bool are_many = workers > SCATTER_OWNERS_MOST_WORKERS;
    const bool overwrites = !move->indexing->combination;
    if (overwrites && (are_many || is_long) && scatter_last_writers(call, move, workers))
        return true;
    if (overwrites && outgrows_cache && fills_aligned_elements(move, loop)) {
        move->shares_elements = true;
        run_on_loop(call, loop, position_cost(loop), &(struct loop_work){move_by_index, move, 0});
        return true;
    }
    if (are_many)
        return (outgrows_cache || is_long) &&
               (scatter_if_sorted(call, move, workers) || scatter_by_dealing(call, move, workers));
    if (is_long && scatter_if_sorted(call, move, workers))
        return true;
    /* Owners of long rows also divide the reading of the values, which is most of an accumulation
     * into a small target. */
    const bool reads_long_rows = !overwrites && is_long &&
                                 item_elements(loop) * dtype_width(loop->dtypes[INDEXING_DENSE]) >=
                                     SCATTER_OWNED_ROW_LEAST_BYTES;
    return (outgrows_cache || reads_long_rows) && owning_pays(move, loop) &&
           scatter_by_owners(call, move, workers);
}

opsift_status cpu_scatter(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    struct loop *const loop = &indexing->loop;
    struct indexed_move move;
    start_move(&move, indexing, true);
    move.cost_bytes = loop->count * position_cost(loop);
    if (indexing->combination) {
        const int64_t bytes = loop->count * dtype_width(loop->dtypes[INDEXING_BASE]);
        move.combining =
            (struct combining){indexing->combination,
                               bytes / COMBINE_CROWDED_CELL_VALUES >= length_of(move.total_span)};
    }
    const int workers = loop->is_serial ? 1 : workers_for(call, move.cost_bytes);
    const struct cut cut = best_cut(loop, workers);
    if (cut.speedup * SCATTER_SHARED_TARGET_COST_FACTOR > workers ||
        !scatter_to_shared_target(call, &move, workers)) {
        const struct loop_work work = work_for_parts(&move, loop);
        run_on_slices(call, loop, cut.dim, cut.workers, &work);
    }
    *met_bad_index = move.met_bad_index;
    return OPSIFT_OK;
}
