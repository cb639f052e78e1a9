/* Tuning constants of cpu/mask/. None affects a result.
 *
 * A cost is in "bytes": the size of a plain copy that would take as long. */
#ifndef OPSIFT_CPU_TUNING_MASK_H
#define OPSIFT_CPU_TUNING_MASK_H

#include "core/base.h"

/* ---- Bitmaps: snapshot.c, bitmap.c and nonzero.c --------------------------------------------- */

/* A strided mask is made contiguous in runs of this size, which hold many rows of a transposed one.
 * It must hold whole blocks of the bitmap at every width, so it is a multiple of 64 KiB. It is
 * scratch for each thread, and docs/operators.md gives its size. */
#define MASK_STAGING_BYTES (256 * KIB)

enum {
    /* A strided mask costs this many times its size. */
    MASK_STRIDED_COST_FACTOR = 4,

    /* How many positions a sparse word lists before it asks whether it has more. More waste stores,
     * and fewer mispredict that branch more often. */
    MASK_SPARSE_STEP_POSITIONS = 3,

    /* Listing a block costs about as much as moving this many of its set elements. */
    MASK_BLOCK_COST_ELEMENTS = 512,

    /* How many positions become coordinates at a time. More make longer loops, but each takes 8
     * bytes of stack or of the least workspace, which compaction.c asserts. */
    MASK_COORDINATE_BATCH_POSITIONS = 256,

    /* What nonzero costs for each element of the mask, besides the coordinates that it stores. */
    NONZERO_ELEMENT_COST_BYTES = 2
};

/* ---- Compaction: compaction.c ---------------------------------------------------------------- */

enum {
    /* Fewer items are too short a loop, so they are moved row by row if rows are longer. */
    COMPACTION_FEW_ITEMS = 16,

    /* From this density on, the base is read nearly in sequence and needs no software prefetch. */
    COMPACTION_SEQUENTIAL_PERCENT = 75,

    /* A chosen element costs this much beyond its width. */
    COMPACTION_CHOSEN_COST_BYTES = 8,

    /* Any element, chosen or not, costs its width, but no more than this. */
    COMPACTION_PASSED_COST_MOST_BYTES = 2
};

/* ---- where.c --------------------------------------------------------------------------------- */

enum {
    /* The most of the output in one tile. Larger tiles spread their fixed costs, and smaller ones
     * keep all staged operands in the cache. It must hold a unit of the widest elements. */
    WHERE_TILE_BYTES = 16 << 10,

    /* Tiles are multiples of this size, which keeps their buffers aligned. One unit of every
     * operand must fit the least workspace, which where.c asserts. */
    WHERE_TILE_UNIT_ELEMENTS = 32,

    /* The width of a tile with a transposed operand, which needs some height as well. */
    WHERE_TRANSPOSED_TILE_COLS = 64,

    /* Rows below this size spend much of their time on starting and ending, and are joined into one
     * if there are at least this many. */
    WHERE_SHORT_ROW_VECTORS = 8,
    WHERE_JOINED_LEAST_ROWS = 256,

    /* One row of up to this many elements is blended at once, without a plan. */
    WHERE_UNPLANNED_MOST_ELEMENTS = 4096,

    /* An element costs this many times its width: two are read and one is written. */
    WHERE_ELEMENT_COST_FACTOR = 3
};

#endif
