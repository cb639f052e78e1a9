/* Tuning constants of cpu/index/. None affects a result. Those that it shares with the moves by
 * offsets are in copy.h.
 *
 * A cost is in "bytes": the size of a plain copy that would take as long. */
#ifndef OPSIFT_CPU_TUNING_INDEX_H
#define OPSIFT_CPU_TUNING_INDEX_H

#include "core/base.h"
#include "cpu/tuning/processor.h"

/* ---- One index for each element: by_index.c -------------------------------------------------- */

/* How far ahead to prefetch. Too near arrives late. Too far may be evicted before its use, and
 * leaves the start of each row without help. */
enum { INDEX_PREFETCH_AHEAD_ELEMENTS = 128 };

/* ---- Tiles of offsets: tiles.c and offsets.c ------------------------------------------------- */

enum {
    /* How many indices become offsets at a time. A full tile spreads its fixed costs better, but
     * must be allocated. A small one fits the call's arena. */
    INDEX_FULL_TILE_ITEMS = 2048,
    INDEX_SMALL_TILE_ITEMS = 256,

    /* Allocating full tiles pays in a loop of at least this many elements, or in one of more than
     * the second number if each element takes a place in a tile. */
    INDEX_FULL_TILES_LEAST_ELEMENTS = 8 * INDEX_FULL_TILE_ITEMS,
    INDEX_SMALL_TILES_MOST_ITEMS = 4 * INDEX_SMALL_TILE_ITEMS,

    /* Where all rows have the same indices, making their offsets once pays from this many elements
     * and this many rows on. */
    INDEX_REUSED_OFFSETS_LEAST_ELEMENTS = 8 * INDEX_FULL_TILE_ITEMS,
    INDEX_REUSED_OFFSETS_LEAST_ROWS = 8,

    /* How many flat positions become offsets at a time. Each takes 16 bytes of stack. */
    INDEX_UNFLATTEN_BATCH_ITEMS = 256
};

/* ---- The order of the loop: loop_order.c ----------------------------------------------------- */

/* What a strip of a dimension may touch: half of the nearest cache, so that it stays there while
 * the other dimensions come back to it. */
#define INDEX_STRIP_BYTES (processor.l1_bytes / 2)

/* A scatter follows the memory of its index only if one row of that reaches no more cache lines of
 * the base than this. They then stay in the core's cache for the next rows. */
#define INDEX_REVISITED_MOST_LINES (processor.l2_bytes / 4 / CACHE_LINE)

enum {
    /* A dimension of this size makes a good loop, so the search for a longer one ends there. */
    INDEX_LONG_DIM_STEPS = 16,

    /* A dimension takes the place of an inner one only if it is this many times as long. */
    INDEX_LONGER_DIM_FACTOR = 2,

    /* Two inner dimensions with fewer elements do not repay the setting up of a kernel. */
    INDEX_SMALL_PLANE_ELEMENTS = 128,

    /* Where rows are contiguous runs, the same holds for fewer rows than this, unless each has at
     * least this many bytes. */
    INDEX_FEW_RUNS_ROWS = 8,
    INDEX_LONG_RUN_BYTES = 2048,

    /* Runs of up to a cache line move so quickly that it holds for fewer rows than this. */
    INDEX_FEW_SHORT_RUNS_ROWS = 64,

    /* A smaller plane is not worth transposing. */
    INDEX_TRANSPOSED_PLANE_LEAST_ELEMENTS = 32,

    /* Where neighbouring rows share cache lines, they are taken this many columns at a time. Fewer
     * keep those lines in the cache, and more make longer loops. */
    INDEX_STRIP_COLS = 1024
};

/* ---- Planning and threads: gather_scatter.c -------------------------------------------------- */

/* The least of the target that a scattering worker gets. A processor prefetches so far that, with
 * less, it would take cache lines away from the neighbouring worker. */
#define SCATTER_SLICE_LEAST_BYTES (3 * KIB)

/* Dividing a target takes further passes, and waits. If the workers are few, or one core's cache
 * holds the target, only a scatter of this cost repays them. */
#define SCATTER_LONG_COST_BYTES (16 * MIB)

enum {
    /* Up to this many elements, choosing an order for the loop costs more than it saves. */
    INDEX_UNPLANNED_MOST_ELEMENTS = 96,

    /* A row of indices seldom meets a cache line twice if it has less than one index for this many
     * bytes of its axis. */
    INDEX_SPARSE_SPACING_BYTES = CACHE_LINE / 2,

    /* What it costs to read and check an index. */
    INDEX_LOOKUP_COST_BYTES = 16,

    /* An element of a strided row costs as much as its stride, but no more than this. */
    INDEX_STRIDED_COST_MOST_BYTES = CACHE_LINE / 2,

    /* Asking which worker owns a row costs about as much as storing a short one within the cache.
     * So for rows wider than an element can be, workers divide the target among them only from this
     * size on. */
    SCATTER_OWNED_ROW_LEAST_BYTES = 4 * CACHE_LINE,

    /* Workers that share a target do up to about this many times the work of those that each have
     * a slice of their own. So slices win even if they leave some workers idle. */
    SCATTER_SHARED_TARGET_COST_FACTOR = 2,

    /* Up to this many workers, it costs less that each tests every item than to deal them out. */
    SCATTER_OWNERS_MOST_WORKERS = 4,

    /* The first look at whether items are sorted takes this many. Few pass it by chance. */
    SCATTER_ORDER_PROBE_ITEMS = 64
};

/* ---- Scatters to a small target: last_writers.c ---------------------------------------------- */

/* A shorter scatter does not repay the allocation of tables, and a second parallel step. */
#define LAST_WRITERS_LEAST_COST_BYTES (2 * MIB)

/* A worker's table takes a store for each item, so it should stay in the core's cache. */
#define LAST_WRITERS_TABLE_MOST_BYTES MIB

/* A table is cleared and merged, so its worker must have this many times its size in other work. */
enum { LAST_WRITERS_TABLE_COST_FACTOR = 6 };

/* ---- Scatters on many cores: dealing.c ------------------------------------------------------- */

/* A worker's memory for the items of one batch. More means fewer waits for the other workers, and
 * longer lists for each owner, but it should stay in the core's cache. */
#define DEALING_BATCH_BYTES (256 * KIB)

enum {
    /* Items up to this size are dealt as they are. Of a longer one only the address is, since the
     * owner then wastes little of the cache lines that it fetches. */
    DEALING_COPIED_ITEM_MOST_BYTES = CACHE_LINE,

    /* Owners get blocks of the target of this many address bits. A page suits the processor's
     * cache of address translations. A small target is cut finer, down to a cache line, so that
     * each owner gets about this many blocks, and so about the same number of items. */
    DEALING_BLOCK_MOST_BITS = 12,
    DEALING_BLOCK_LEAST_BITS = 6,
    DEALING_BLOCKS_PER_OWNER = 16
};

/* ---- Scatters that accumulate: combine.c and means.c ----------------------------------------- */

/* A cell is read before it is written, so a miss delays more than that of a plain store does. Cells
 * are prefetched long before they fill the core's cache, since the values that stream through it
 * push them out. */
#define COMBINE_PREFETCH_SPAN_BYTES (processor.l2_bytes / 4)

/* Rows up to this length are combined by unrolled scalar code, with no set-up for vectors. */
enum { COMBINE_SHORT_ROW_MOST_ELEMENTS = 4 };

/* Of n random values, about ln n are a new extreme. From this many for each cell on, that is under
 * a tenth, and it costs less to mispredict those than to store every time. */
enum { COMBINE_CROWDED_CELL_VALUES = 64 };

/* What it costs to divide one cell by its count. */
enum { MEANS_DIVISION_COST_BYTES = 16 };

#endif
