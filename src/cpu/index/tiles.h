/* Gathers and scatters with any number of index tensors, and elements of any width. */
#ifndef OPSIFT_CPU_INDEX_TILES_H
#define OPSIFT_CPU_INDEX_TILES_H

#include "cpu/index/indexed_move.h"
#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"

/* The room that each item of a tile takes: a step, an offset and a staged index. */
enum { TILE_ITEM_BYTES = 3 * sizeof(int64_t) };

/* Moves all of `loop`, in tiles as large as `room` allows, up to INDEX_FULL_TILE_ITEMS. A scatter
 * stores only at the offsets in `owned`. Unless that is ALL_OFFSETS, `room` must hold a full tile
 * and spare_bytes_for() it. */
void move_in_tiles(struct indexed_move *move, const struct loop *loop, struct range owned,
                   struct room room) PER_ISA(move_in_tiles);

#endif
