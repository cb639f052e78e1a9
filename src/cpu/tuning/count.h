/* Tuning constants of the histograms and counts in cpu/reduce/. None affects a result.
 *
 * A cost is in "bytes": the size of a plain copy that would take as long. */
#ifndef OPSIFT_CPU_TUNING_COUNT_H
#define OPSIFT_CPU_TUNING_COUNT_H

#include "core/base.h"

/* ---- tally.h --------------------------------------------------------------------------------- */

/* The copies of a small table. An increment takes about this many cycles to reach the next one of
 * the same slot. */
enum { TALLY_COPIES = 4 };

/* ---- Histograms: bins.c and histogram.c ------------------------------------------------------ */

enum {
    /* The elements whose bins are found at once. More spread the cost of starting a batch, and each
     * takes up to 12 bytes of stack. */
    HISTOGRAM_BATCH_ELEMENTS = 512,

    /* While a batch is counted, the input this far ahead is fetched, a piece at a time. Fetching a
     * whole batch at once would stall until memory has caught up. */
    HISTOGRAM_PREFETCH_BYTES = 4096,
    HISTOGRAM_PIECE_ELEMENTS = 32,

    /* The cost of finding an element's bin and counting it, and what each step of a search among
     * uneven edges adds. */
    HISTOGRAM_ELEMENT_COST_BYTES = 16,
    HISTOGRAM_SEARCH_STEP_COST_BYTES = 8,

    /* Copies of a larger table would crowd the nearest cache. */
    HISTOGRAM_COPIED_TABLE_MOST_BINS = 4096,

    /* A larger table has a byte for each bin, so that more of it stays in the cache. */
    HISTOGRAM_WORD_TABLE_MOST_BINS = 1 << 16,

    /* All tables together have at most this many slots for each element, or clearing and summing
     * them would cost more than they save. docs/operators.md gives the memory that follows. */
    HISTOGRAM_SLOTS_PER_ELEMENT = 2,

    /* Fewer elements are counted straight into the totals. */
    HISTOGRAM_TABLE_LEAST_ELEMENTS = 2048,

    /* Sums are made this many at a time, so that they stay in the nearest cache. */
    HISTOGRAM_SUMMED_BINS = 2048,

    /* One thread must add all weights, but this many or more repay handing it the bins that they
     * have found. Each finds a round of this many at a time. */
    HISTOGRAM_LEAST_FINDERS = 3,
    HISTOGRAM_ROUND_ELEMENTS = 16384,

    /* bincount guesses its number of bins from a sample of this size, and adds a quarter and this
     * many spare ones for what the sample missed. */
    BINCOUNT_SAMPLE_ELEMENTS = 128,
    BINCOUNT_SPARE_BINS = 256,

    /* A guess saves reading the input twice, but the totals must then be copied. That pays for an
     * input this long, with this many elements for each bin. */
    BINCOUNT_GUESS_LEAST_ELEMENTS = 16384,
    BINCOUNT_GUESS_ELEMENTS_PER_BIN = 8
};

/* ---- Counts along dimensions: nonzero_tiles.c and nonzero_planes.c --------------------------- */

enum {
    /* The most input that one tile spans across its results. A page at a time keeps the hardware's
     * prefetcher going, and each byte takes one of stack. */
    COUNT_TILE_BYTES = 4096,

    /* A tile that would cover fewer elements does not repay its start. It is laid along an outer
     * dimension instead, if that is this many times as long. It then has at most this many results,
     * so that its input stays in the cache for the tiles beside it. */
    COUNT_SMALL_TILE_ELEMENTS = 128,
    COUNT_LONGER_DIM_FACTOR = 4,
    COUNT_OUTER_TILE_RESULTS = 512,

    /* Workers split the elements of one result only if each gets this many. That bounds their
     * partial counts, whose size docs/operators.md gives. */
    COUNT_PART_LEAST_ELEMENTS = 64,

    /* A tile takes this many elements of each result at a time. After each such stretch, `any` and
     * `all` stop if they have every answer. Columns are shorter, since a tile has many. */
    COUNT_ROW_STRETCH_ELEMENTS = 16384,
    COUNT_COLUMN_STRETCH_ELEMENTS = 248,

    /* Within one row, they look for their answer after this many. A multiple of 64. */
    COUNT_ROW_BLOCK_ELEMENTS = 4096,

    /* In a long row they first look after only this many, since most answers come early. */
    COUNT_FIRST_BLOCK_ELEMENTS = 256,

    /* Adjacent lines of up to this length share a bitmap, which saves starting on each. */
    COUNT_SHORT_LINE_ELEMENTS = 256,

    /* Counters are loaded and stored once for this many rows. */
    COUNT_ROWS_AT_ONCE = 4,

    /* Adjacent narrow rows are read as one of up to this size, if this many of those remain. */
    COUNT_FOLDED_ROW_BYTES = 512,
    COUNT_LEAST_FOLDED_ROWS = 8,

    /* Strided input is made contiguous in pieces of this size, which holds a row of a tile. A side
     * with fewer elements than this is too short to be the contiguous one. */
    COUNT_STAGING_BYTES = 16384,
    COUNT_SHORT_SIDE_ELEMENTS = 16,

    /* What a result costs, beyond reading its elements. */
    COUNT_RESULT_COST_BYTES = 16
};

#endif
