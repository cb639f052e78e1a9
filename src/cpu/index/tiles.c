/* The general gather and scatter, in two passes over each tile of the loop. The first adds up
 * the offsets that all index tensors give, and the second moves the items at those offsets. An
 * item is an element, or a whole row if the indices do not change along it.
 *
 * For example, x[i, j] on a 4 x 5 matrix of bytes, with i = {0, 3} and j = {2, 1}, gathers from
 * the offsets {0 * 5 + 2, 3 * 5 + 1}. */
#include "cpu/index/tiles.h"

#include "cpu/copy/plane.h"
#include "cpu/index/offsets.h"
#include "cpu/tuning/index.h"

/* How a part of the loop is cut into tiles, and the buffers for one tile. Items are numbered row
 * by row. */
struct index_tiling {
    struct indexed_move *move;
    const struct loop *loop;
    bool items_are_rows;
    int64_t rows, cols;   /* in items */
    bool has_steps;       /* false if all of `steps` would be 0 */
    const char *resolved; /* the indices that `offsets` was last made from, and how many */
    int64_t resolved_count;
    int64_t *steps; /* each item's offset in the base from the tile's first, before indices apply */
    int64_t *offsets;
    char *staged_indices;
};

static void plan_tiles(struct index_tiling *tiling, struct room room) {
    const int64_t capacity = min64(room.bytes / TILE_ITEM_BYTES, INDEX_FULL_TILE_ITEMS);
    tiling->steps = take_room(&room, capacity * 8);
    tiling->offsets = take_room(&room, capacity * 8);
    tiling->staged_indices = take_room(&room, capacity * 8);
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

/* Fills in `offsets` for the tile that starts at `row` and `col`. Where the base is indexed as if
 * it were flat, the indices give positions, which unflatten() turns into offsets. */
static void resolve_tile(struct index_tiling *tiling, const struct walk *walk, int64_t row,
                         int64_t col, int64_t rows, int64_t cols) {
    const struct indexing *const indexing = tiling->move->indexing;
    const int count = tiling->loop->operands - INDEXING_FIRST_INDEX;
    const int64_t *start = tiling->has_steps ? tiling->steps : NULL;
    for (int i = 0; i < count; i++, start = tiling->offsets) {
        struct plane index = plane_at(walk_plane(walk, INDEXING_FIRST_INDEX + i), row, col);
        /* A broadcast index gives tile after tile the same indices, so the offsets can be kept. */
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
            note_bad_index(tiling->move);
    }
    for (int64_t done = 0; indexing->flattened && done < rows * cols;
         done += INDEX_UNFLATTEN_BATCH_ITEMS)
        unflatten(tiling->offsets + done, min64(INDEX_UNFLATTEN_BATCH_ITEMS, rows * cols - done),
                  indexing->flattened);
}

INLINE struct listed_items list_tile(struct index_tiling *tiling, const struct walk *walk,
                                     int64_t row, int64_t col) {
    const struct indexed_move *const move = tiling->move;
    const int64_t rows = min64(tiling->rows, walk->rows - row);
    const int64_t cols = min64(tiling->cols, walk->cols - col);
    resolve_tile(tiling, walk, row, col, rows, cols);
    const struct plane dense = plane_at(walk_plane(walk, INDEXING_DENSE), row, col);
    return (struct listed_items){
        .dense = tiling->items_are_rows ? dense : plane_transposed(dense),
        .base = plane_at(walk_plane(walk, INDEXING_BASE), row, col),
        .offsets = tiling->offsets,
        .count = rows * cols,
        .cols = tiling->items_are_rows ? walk->cols : 1,
        .span =
            length_of(tiling->rows > 1 && tiling->has_steps ? move->total_span : move->index_span),
        .is_ordered = tiling->loop->is_serial};
}

void for_each_tile(struct indexed_move *move, const struct loop *loop, struct range positions,
                   struct room room, tile_task *task, void *argument) {
    struct index_tiling tiling;
    tiling.move = move;
    tiling.loop = loop;
    plan_tiles(&tiling, room);
    struct walk walk;
    for (walk_start(&walk, loop, positions); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row += tiling.rows) {
            for (int64_t col = 0; col < (tiling.items_are_rows ? 1 : walk.cols);
                 col += tiling.cols) {
                const struct listed_items tile = list_tile(&tiling, &walk, row, col);
                task(&tile, argument);
            }
        }
    }
}

static void move_tile(const struct listed_items *tile, void *argument) {
    const struct indexed_move *const move = argument;
    if (move->scatters)
        store_items(move, tile);
    else
        gather_by_offsets(tile);
}

void move_in_tiles(struct indexed_move *move, const struct loop *loop, struct range positions,
                   struct room room) {
    for_each_tile(move, loop, positions, room, move_tile, move);
}
