/* Gathers and scatters with any number of index tensors, and elements of any width. */
#ifndef OPSIFT_CPU_INDEX_TILES_H
#define OPSIFT_CPU_INDEX_TILES_H

#include "cpu/index/combine.h"
#include "cpu/index/indexed_move.h"
#include "cpu/index/loop_order.h"
#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"

/* The room that each item of a tile takes: a step, an offset and a staged index. */
enum {
    TILE_ITEM_BYTES = 3 * sizeof(int64_t),
    FULL_TILE_BYTES = TILE_ITEM_BYTES * INDEX_FULL_TILE_ITEMS
};

/* An item is one element, or a whole row if the indices do not change along it. Unless the loop
 * is serial, two items either have the same offset, or have no element of the base in common. */
INLINE int64_t item_elements(const struct loop *loop) {
    return indices_vary(loop, 0) ? 1 : loop->dims[0].size;
}

INLINE int64_t item_count(const struct loop *loop) {
    return loop->count / item_elements(loop);
}

/* The positions in the loop of a range of its items. */
INLINE struct range positions_of_items(const struct loop *loop, struct range items) {
    return (struct range){items.begin * item_elements(loop), items.end * item_elements(loop)};
}

/* What to add to the offsets of a tile, so that they count from the loop's first position. */
INLINE int64_t origin_of(const struct listed_items *tile, const struct loop *loop) {
    return tile->base.data - loop->data[INDEXING_BASE];
}

/* Items of `loop` that come from anywhere in it. The caller adds their count, their offsets in the
 * base, and as `picked_rows` their offsets in the dense operand. */
INLINE struct listed_items items_from_anywhere(const struct loop *loop, int64_t span) {
    struct plane dense = loop_plane(loop, INDEXING_DENSE);
    dense.row_stride = 1;
    return (struct listed_items){.dense = dense,
                                 .base = loop_plane(loop, INDEXING_BASE),
                                 .cols = item_elements(loop),
                                 .span = span};
}

/* The step of a scatter that writes to the base. */
INLINE void store_items(const struct indexed_move *move, const struct listed_items *items) {
    if (move->indexing->combination)
        combine_by_offsets(items, move->combining);
    else
        scatter_by_offsets(items);
}

typedef void tile_task(const struct listed_items *tile, void *argument);

/* Lists the items at `positions` in their order, and passes them to `task` in tiles as large as
 * `room` allows, up to INDEX_FULL_TILE_ITEMS. */
void for_each_tile(struct indexed_move *move, const struct loop *loop, struct range positions,
                   struct room room, tile_task *task, void *argument) PER_ISA(for_each_tile);

/* Gathers or scatters those items. */
void move_in_tiles(struct indexed_move *move, const struct loop *loop, struct range positions,
                   struct room room) PER_ISA(move_in_tiles);

#endif
