/* Tuning constants for the choices that are made before a CPU kernel runs: in cpu/costs.c, between
 * two ways to do an operator, and in cpu/table.c. */
#ifndef OPSIFT_CPU_TUNING_OPERATORS_H
#define OPSIFT_CPU_TUNING_OPERATORS_H

#include "core/base.h"

/* index_fill through a mask, in place of a copy and a scatter. */
enum {
    /* In a smaller output, the extra calls that build the mask cost more than the mask saves. It
     * must be positive. */
    INDEX_FILL_MASK_FEWEST_ELEMENTS = 8192,
    /* Storing one element through an index takes as long as `where` does for this many bytes. */
    INDEX_FILL_STORE_COST_BYTES = 32,
    /* Out of place, the scatter needs a copy first, so its stores count this many times. */
    INDEX_FILL_OUT_OF_PLACE_FACTOR = 2,
    /* Contiguous runs of at least this length are cheap to fill either way. A mask then only saves
     * copying what is about to be overwritten... */
    INDEX_FILL_LONG_RUN_BYTES = 256,
    /* ...which pays if at least one slice in this many is filled. */
    INDEX_FILL_SLICES_PER_FILLED = 4
};

/* Packing and unpacking sequences. A join has a fixed cost for each piece, and a strided copy a
 * larger one for each call. So the copy wins where pieces are small and many. */
enum {
    /* A piece is small if its rows are shorter than a cache line, or all of it than this. */
    PACK_SMALL_PIECE_BYTES = 1024,
    PACK_COPY_FEWEST_PIECES = 16
};

/* repeat_interleave by a gather, whose index is made once for all rows. That has no cost for each
 * run, but one for each small item, so it wins where runs are short. */
enum { REPEAT_BY_INDEX_FEWEST_ROWS = 4, REPEAT_BY_INDEX_LONGEST_MEAN_RUN = 4 };

/* Ordering kernels take short lines in groups, one line to a vector lane, from the innermost
 * dimension of the loop over lines. If that has too few, a longer dimension is moved there. */
enum {
    /* Longer lines fill vectors by themselves, so their loop is left in memory order. */
    LINE_GROUP_LONGEST_LINE_ELEMENTS = 64,
    /* An innermost dimension with this many lines stays. */
    LINE_GROUP_ENOUGH_LINES = 8,
    /* Another needs this many, to make up for its larger stride. */
    LINE_GROUP_REORDER_LINES = 16
};

/* An accumulation in place works on a copy of its target to spare a pass over the indices. That
 * pays if they are too many to stay in the core's cache, and take this many times the target's
 * bytes, which are read twice and written twice. */
#define ACCUMULATE_COPY_LEAST_INDEX_BYTES (512 * KIB)
enum { ACCUMULATE_COPY_COST_FACTOR = 4 };

#endif
