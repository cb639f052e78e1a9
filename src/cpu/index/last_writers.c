/* A scatter of many items to a small target, by privatisation. A cell is a place in the target for
 * one item. Each worker notes in a table of its own which item of its share is the last for each
 * cell. The largest number in any table is then the cell's last writer, and only that item is
 * stored. With two workers, three cells, and items numbered from 1:
 *
 *     indices   2 0 2 | 0 0 0      tables   2 0 3 | 6 0 0      last writers   6 none 3 */
#include "cpu/index/offsets.h"
#include "cpu/index/shared_target.h"
#include "cpu/index/tiles.h"

struct last_writers {
    struct indexed_move *move;
    struct workspace workspace; /* each part begins with a table */
    int64_t cell_stride;        /* in bytes */
    struct range cells;         /* cell 0 is at the loop's first position */
    struct listed_items items;  /* what the lists of last writers have in common */
};

INLINE int32_t *table_of(const struct last_writers *writers, int worker) {
    return (int32_t *)(void *)room_of(&writers->workspace, worker).memory;
}

INLINE int64_t table_bytes(const struct last_writers *writers) {
    return round_up(length_of(writers->cells) * (int64_t)sizeof(int32_t), CACHE_LINE);
}

struct table_filler {
    const struct loop *loop;
    int32_t *cell_zero;
    int64_t items_before;
};

static void note_tile(const struct listed_items *tile, void *argument) {
    struct table_filler *const filler = argument;
    int32_t *const table = filler->cell_zero + origin_of(tile, filler->loop);
    const int64_t *const cells = tile->offsets, count = tile->count;
    const int64_t first = filler->items_before + 1;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        table[cells[i]] = (int32_t)(first + i);
    filler->items_before += count;
}

static void fill_table(void *argument, int worker) {
    const struct last_writers *const writers = argument;
    const struct loop *const loop = &writers->move->indexing->loop;
    const struct range share = share_of(item_count(loop), worker, writers->workspace.workers);
    struct room room = room_of(&writers->workspace, worker);
    int32_t *const table = take_room(&room, table_bytes(writers));
    memset(table, 0, (size_t)table_bytes(writers));
    for_each_tile(writers->move, loop, positions_of_items(loop, share), room, note_tile,
                  &(struct table_filler){loop, table - writers->cells.begin, share.begin});
}

static void keep_larger(int32_t *restrict largest, const int32_t *restrict other, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        largest[i] = other[i] > largest[i] ? other[i] : largest[i];
}

/* Merges some cells of all tables into the first table, and stores their items. `lists` has room
 * for two entries for each cell. */
static void store_cells(const struct last_writers *writers, struct range cells, int64_t *lists) {
    int32_t *const last = table_of(writers, 0);
    for (int other = 1; other < writers->workspace.workers; other++)
        keep_larger(last + cells.begin, table_of(writers, other) + cells.begin, length_of(cells));
    int64_t *const offsets = lists, *const sources = lists + length_of(cells);
    struct listed_items items = writers->items;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        offsets[items.count] = (writers->cells.begin + cell) * writers->cell_stride;
        sources[items.count] = last[cell] - 1;
        items.count += last[cell] > 0;
    }
    unflatten(sources, items.count, &writers->move->indexing->loop);
    items.offsets = offsets;
    items.picked_rows = sources;
    scatter_by_offsets(&items);
}

/* The workers take turns at groups of cells, since the indices may crowd into some of them. */
static void store_last_writers(void *argument, int worker) {
    const struct last_writers *const writers = argument;
    const int64_t workers = writers->workspace.workers, cells = length_of(writers->cells);
    const int64_t group =
        clamp64(cells / workers / THREAD_BALANCED_SHARE_ITEMS, 1, INDEX_UNFLATTEN_BATCH_ITEMS);
    void *const lists = room_of(&writers->workspace, worker).memory + table_bytes(writers);
    for (int64_t first = worker * group; first < cells; first += workers * group)
        store_cells(writers, (struct range){first, min64(first + group, cells)}, lists);
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return abs64(a);
}

/* The cells lie at the largest stride of which the offsets of all items are multiples. */
static void find_cells(struct last_writers *writers, int first_dim) {
    const struct indexing *const indexing = writers->move->indexing;
    const struct loop *const loop = &indexing->loop;
    struct range span = writers->move->index_span;
    int64_t stride = 0;
    for (int i = 0; i < loop->operands - INDEXING_FIRST_INDEX; i++)
        if (indexing->axes[i].size > 1)
            stride = greatest_common_divisor(stride, indexing->axes[i].stride);
    for (int dim = first_dim; dim < loop->ndim; dim++) {
        if (loop->dims[dim].size > 1)
            stride = greatest_common_divisor(stride, loop->dims[dim].strides[INDEXING_BASE]);
        extend_span(&span, loop->dims[dim].size, loop->dims[dim].strides[INDEXING_BASE]);
    }
    writers->cell_stride = stride = max64(stride, 1);
    writers->cells = (struct range){span.begin / stride, (span.end - 1) / stride + 1};
}

/* Rescales the base's strides, so that tiles list cells in place of offsets. */
static void count_in_cells(struct indexing *indexing, int64_t cell_stride) {
    for (int i = 0; i < indexing->loop.operands - INDEXING_FIRST_INDEX; i++)
        indexing->axes[i].stride /= cell_stride;
    for (int dim = 0; dim < indexing->loop.ndim; dim++)
        indexing->loop.dims[dim].strides[INDEXING_BASE] /= cell_stride;
}

bool scatter_last_writers(struct call *call, struct indexed_move *move, int workers) {
    struct loop *const loop = &move->indexing->loop;
    const int dims_in_item = !indices_vary(loop, 0);
    struct last_writers writers = {.move = move,
                                   .items = items_from_anywhere(loop, length_of(move->total_span))};
    find_cells(&writers, dims_in_item);
    if (move->cost_bytes < LAST_WRITERS_LEAST_COST_BYTES || item_count(loop) > INT32_MAX ||
        table_bytes(&writers) > LAST_WRITERS_TABLE_MOST_BYTES ||
        table_bytes(&writers) * LAST_WRITERS_TABLE_COST_FACTOR > move->cost_bytes / workers)
        return false;
    writers.workspace = call_workspace(call, workers, table_bytes(&writers) + FULL_TILE_BYTES);
    if (writers.workspace.workers == 1)
        return false;
    count_in_cells(move->indexing, writers.cell_stride);
    run_workers(call, workers, fill_table, &writers);
    /* An item's number becomes its position in the loop, which unflatten() needs. */
    loop_drop_dims(loop, loop, dims_in_item);
    run_workers(call, workers, store_last_writers, &writers);
    return true;
}
