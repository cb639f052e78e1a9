/* Tuning constants of cpu/copy/. None affects a result.
 *
 * A cost is in "bytes": the size of a plain copy that would take as long. Costs decide only how
 * many threads take part. */
#ifndef OPSIFT_CPU_TUNING_COPY_H
#define OPSIFT_CPU_TUNING_COPY_H

#include "core/base.h"
#include "cpu/tuning/processor.h"

/* ---- Caches ---------------------------------------------------------------------------------- */

/* What a core's own cache holds. Within this, scattered accesses are cheap. */
#define MOVE_CORE_CACHE_BYTES (processor.l2_bytes)

/* What a core may hope to keep in the last cache, which cores share. It is a constant, because
 * virtual machines misreport the size of that cache. */
#define MOVE_SHARED_CACHE_BYTES (16 * MIB)

/* ---- Rows: rows.h and rows.c ----------------------------------------------------------------- */

/* x86's string instruction is slow to start, so it takes only runs of at least this size. */
#define COPY_STRING_LEAST_BYTES (4 * KIB)

enum {
    /* A row that is reversed, or takes every second element, is copied by vector shuffles if it
     * fills this many vectors. A shorter one would be mostly the loop's scalar remainder. */
    COPY_SHUFFLED_ROW_LEAST_VECTORS = 2,

    /* The processor prefetches neither ahead of a short run nor far across a gap. So software
     * prefetches rows of up to this size, whose stride is more than this many times their size. */
    COPY_PREFETCHED_ROW_MOST_BYTES = 1024,
    COPY_PREFETCHED_ROW_STRIDE_FACTOR = 2,

    /* How far ahead. Too near arrives late, and too far may be evicted before its use. */
    COPY_PREFETCH_AHEAD_BYTES = 2048
};

/* ---- Planes: plane.c and copy.c -------------------------------------------------------------- */

enum {
    /* Strided rows with fewer elements are mostly loop overhead, so they are copied by columns. */
    COPY_SHORT_ROW_ELEMENTS = 8,

    /* That is done for this many rows at a time, which stay cached until their last column. */
    COPY_BY_COLUMNS_ROWS = 128,

    /* A transposition of up to this many elements is not worth setting up vectors for. */
    COPY_SCALAR_TRANSPOSE_MOST_ELEMENTS = 32,

    /* A copy whose planes are transposed and larger than this keeps its two inner dimensions. With
     * smaller ones it gains more from taking a longer dimension as its second. */
    COPY_SMALL_TRANSPOSED_PLANE_ELEMENTS = 64,

    /* A copy that is one plane of up to this many elements is made at once, without a plan. */
    COPY_UNPLANNED_MOST_ELEMENTS = 4096,

    /* An element that is strided or cast costs this many times its width, and this much more. */
    COPY_STRIDED_COST_FACTOR = 2,
    COPY_STRIDED_COST_BYTES = 2
};

/* What it costs to start each copy of a batch. */
#define COPY_BATCH_START_COST_BYTES KIB

/* ---- Casts: cast.c and plane.c --------------------------------------------------------------- */

enum {
    /* The buffer for values on their way between two dtypes. A larger one means fewer changes of
     * loop, but it is on the stack. It also stages the transpositions of a cast, so it should be at
     * least TRANSPOSE_STAGING_LEAST_BYTES. It must be a multiple of 8. */
    CAST_BUFFER_BYTES = 4 << 10,

    /* The tile in which strided elements are made contiguous, before and after a cast. It is on the
     * stack too. It must be a power of two, and hold CAST_TRANSPOSED_TILE_ROWS elements of both of
     * the widest dtypes. */
    CAST_TILE_BYTES = 4 << 10,

    /* The least height of a tile whose source is transposed, if it has that many rows. A
     * transposition loads 16 bytes from each column, and 16 rows give that even for 1-byte
     * elements. */
    CAST_TRANSPOSED_TILE_ROWS = 16,

    /* Contiguous rows of this length repay a call each. Shorter ones are joined in tiles. */
    CAST_UNTILED_ROW_LEAST_ELEMENTS = 256
};

/* ---- Transposition: transpose.c -------------------------------------------------------------- */

/* Lines at a multiple of this stride fall into a few sets of the cache, and evict each other. */
#define TRANSPOSE_CONFLICT_STRIDE_BYTES KIB

/* A copy of this size outgrows the core's cache, and then gains from a larger staging buffer. */
#define TRANSPOSE_LARGE_COPY_BYTES MOVE_CORE_CACHE_BYTES

/* A tensor of this size comes from main memory, so prefetching it in blocks pays. */
#define TRANSPOSE_PREFETCHED_TENSOR_LEAST_BYTES (12 * MIB)

enum {
    /* That needs rows and columns of at least this size, which must hold a vector. */
    TRANSPOSE_PREFETCHED_SIDE_LEAST_BYTES = 4 * CACHE_LINE,

    /* What a block reads from each column, and writes to each row. Longer runs suit the memory, but
     * two blocks must stay in the core's cache. Both must be multiples of a cache line. */
    TRANSPOSE_BLOCK_COLUMN_BYTES = 512,
    TRANSPOSE_BLOCK_ROW_BYTES = 512,

    /* Elements of 1 or 2 bytes would make such a block too large, so they get shorter columns. */
    TRANSPOSE_BLOCK_NARROW_COLUMN_BYTES = 256,

    /* The staging buffer: the least that a caller may give, the one on the stack that serves
     * otherwise, and the most that helps below that size. Each must hold TRANSPOSE_STAGED_ROWS
     * cache lines. */
    TRANSPOSE_STAGING_LEAST_BYTES = 4 << 10,
    TRANSPOSE_STAGING_STACK_BYTES = 8 << 10,
    TRANSPOSE_STAGING_MOST_BYTES = 16 << 10,

    /* The height of a staged block. It makes each column a whole number of cache lines, even for
     * 1-byte elements. */
    TRANSPOSE_STAGED_ROWS = 64,

    /* Up to this many columns are not staged: a set of the cache holds about as many lines. */
    TRANSPOSE_UNSTAGED_MOST_COLS = 8,

    /* The staging buffer for one block of a tensor that is prefetched. */
    TRANSPOSE_STAGED_BLOCK_BYTES = TRANSPOSE_STAGED_ROWS * TRANSPOSE_BLOCK_ROW_BYTES,

    /* While it is stored, the target is prefetched this far ahead. More would evict each other. */
    TRANSPOSE_STORE_AHEAD_ROWS = 4,

    /* How many columns are transposed together. Their addresses are on the stack. */
    TRANSPOSE_PANEL_COLS = 256,

    /* How much is read from each column before moving on to the next ones. More makes longer reads,
     * and fewer keeps fewer rows of the target in the cache. It must be a multiple of 16. */
    TRANSPOSE_PANEL_COLUMN_BYTES = 512,

    /* The processor does not foresee short columns that lie far apart. So software prefetches
     * columns of up to this size, at more than this stride, if there are more than this many. */
    TRANSPOSE_PREFETCHED_COLUMN_MOST_BYTES = 2 * CACHE_LINE,
    TRANSPOSE_FAR_STRIDE_BYTES = 4 * CACHE_LINE,
    TRANSPOSE_UNPREFETCHED_MOST_COLS = 2 * TRANSPOSE_PANEL_COLS,

    /* Columns below 16 bytes are transposed in vectors only from this many on, since the last 8 are
     * left to a scalar loop in any case. */
    TRANSPOSE_SHORT_COLUMNS_LEAST_COLS = 32
};

/* ---- Lists of offsets: by_offsets.c, and its callers in cpu/index/ and cpu/mask/ ------------- */

/* Software prefetches pay only where the offsets range over more than these sizes. The processor
 * keeps enough loads of single elements, or of runs within a cache line, under way without help,
 * unless they go to main memory. Stores and longer runs already gain once they outgrow the core's
 * cache. */
#define GATHER_PREFETCH_SPAN_BYTES MOVE_SHARED_CACHE_BYTES
#define GATHER_SHORT_RUN_PREFETCH_SPAN_BYTES (MOVE_SHARED_CACHE_BYTES / 2)
#define SCATTER_PREFETCH_SPAN_BYTES (2 * MOVE_CORE_CACHE_BYTES)
#define MOVE_ROW_PREFETCH_SPAN_BYTES MOVE_CORE_CACHE_BYTES

enum {
    /* How far ahead to prefetch. Too near arrives late. Too far may be evicted before its use, and
     * leaves the start of each list without help. */
    GATHER_PREFETCH_AHEAD_ELEMENTS = 128,
    SCATTER_PREFETCH_AHEAD_ELEMENTS = 64,
    MOVE_PREFETCH_AHEAD_STRIDED_ROWS = 12,

    /* For contiguous rows the distance is in bytes, within these limits in rows. */
    MOVE_PREFETCH_AHEAD_BYTES = 2048,
    MOVE_PREFETCH_AHEAD_LEAST_ROWS = 2,
    MOVE_PREFETCH_AHEAD_MOST_ROWS = 24,

    /* Only the start of a row is prefetched. The processor foresees the rest. */
    MOVE_PREFETCHED_ROW_MOST_BYTES = 512,

    /* A row with fewer elements is mostly loop overhead, so kernels loop along something else, or
     * unroll the row. */
    MOVE_SHORT_ROW_ELEMENTS = 8,

    /* A strided row of this length repays a call of copy_strided(), which may use shuffles. */
    MOVE_LONG_ROW_ELEMENTS = 64,

    /* Where each element of a row has a cache line of its own, all items go through this many
     * columns at a time. Fewer keep their lines in the cache, and more make longer loops. */
    MOVE_BAND_COLS = 32,

    /* How many items are moved together when the loop runs down the columns. They should stay
     * cached until their last column, and their addresses may be on the stack. */
    MOVE_BY_COLUMNS_ITEMS = 256
};

/* ---- Permuting small dimensions: permute.c --------------------------------------------------- */

enum {
    /* The longest list of offsets, which is on the stack, and the shortest that is worth a call. */
    PERMUTE_MOST_OFFSETS = 512,
    PERMUTE_LEAST_OFFSETS = 32,

    /* A list must serve this many blocks to repay its making. */
    PERMUTE_LEAST_USES = 12,

    /* A smaller copy could not use a list of a useful length that often. */
    PERMUTE_LEAST_ELEMENTS = 64 * PERMUTE_LEAST_USES,

    /* Transposing in vectors is better for a plane of this size, or for this many rows of
     * interleaved channels. */
    PERMUTE_TRANSPOSED_PLANE_LEAST_BYTES = 1024,
    PERMUTE_INTERLEAVED_LEAST_ROWS = 32,

    /* What an element costs beyond its width. */
    PERMUTE_ELEMENT_COST_BYTES = 16
};

/* ---- Joins: join.c --------------------------------------------------------------------------- */

enum {
    /* Pieces that lie side by side fill this much of the output together, so that it is still in
     * the cache when the next piece comes. */
    JOIN_BAND_BYTES = 128 << 10,

    /* A band has at least this many rows. Narrow pieces share cache lines with their neighbours,
     * and need a low band to find them cached. Wide ones gain more from long reads. */
    JOIN_NARROW_BAND_LEAST_ROWS = 16,
    JOIN_WIDE_BAND_LEAST_ROWS = 64,
    JOIN_WIDE_PIECE_LEAST_BYTES = 2 * CACHE_LINE,

    /* How many one-column pieces are transposed together. Their addresses are on the stack. */
    JOIN_PANEL_PIECES = 256,

    /* The same for pieces of different lengths, and the most of each that is staged with its
     * padding. Their product sizes a worker's workspace. One element of each piece must fit the
     * least workspace, which join.c asserts. */
    JOIN_RAGGED_PANEL_PIECES = 64,
    JOIN_RAGGED_COLUMN_BYTES = 512,

    /* From this many pieces on, reading those before a worker's first takes longer than one more
     * parallel step, which counts their elements. Two workers would save nothing. */
    JOIN_TALLIED_LEAST_PIECES = 2048,

    /* What it costs to start each piece. */
    JOIN_PIECE_COST_BYTES = 256,

    /* Pieces that lie side by side cost this many times their size, since they are strided. */
    JOIN_SIDE_BY_SIDE_COST_FACTOR = 2
};

#endif
