/* Tuning constants of cpu/order/quicksort/ and sort/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_SORT_H
#define OPSIFT_CPU_TUNING_SORT_H

#include "cpu/tuning/order.h"

/* ---- Quicksort ---- */

/* Up to this many vectors go to the sorting network, which needs room for them on the stack. A
 * larger network takes more steps for each key, but short partitions spend most of their time on
 * choosing a pivot and on mispredicted branches. A power of two, from 32 on. */
enum { BITONIC_MOST_VECTORS = 64 };

/* The partition reads this many vectors each time that it has chosen a side to read from. It holds
 * three such batches in registers, and two must be less than BITONIC_MOST_VECTORS. */
enum { QUICKSORT_BATCH_VECTORS = VEC_BYTES == 64 ? 8 : 4 };

/* How far ahead it prefetches on each side. The processor's own prefetcher stops at each page. */
enum { QUICKSORT_PREFETCH_BYTES = 2048 };

/* From this length a more even split repays a sample four times as large. */
enum { QUICKSORT_WIDE_SAMPLE_FROM_KEYS = 4096 };

/* The levels of recursion that may use sampled pivots, for each bit of the number of keys. Perfect
 * pivots would need one. */
enum { QUICKSORT_SAMPLED_LEVELS_PER_BIT = 2 };

/* ---- Sample sort ---- */

/* The sample has count^(2/3) words over this divisor, which balances its cost against that of
 * unequal buckets. The limit makes them equal within about 3%. */
enum { SAMPLE_SORT_SAMPLE_DIVISOR = 4, SAMPLE_SORT_MOST_SAMPLES_PER_BUCKET = 1024 };

/* A worker splits a block with this much for each bucket at a time, within these bounds. Larger
 * blocks give longer pieces to copy, and smaller ones stay in the L1 cache. The scratch bounds in
 * docs/operators.md depend on the upper one. */
enum {
    SAMPLE_SORT_BLOCK_BYTES_PER_BUCKET = 1024,
    SAMPLE_SORT_BLOCK_LEAST_BYTES = 8192,
    SAMPLE_SORT_BLOCK_MOST_BYTES = 32768
};

/* To count, comparing each word with this many splitters is quicker than splitting by them. */
enum { SAMPLE_SORT_COMPARED_SPLITTERS = 7 };

/* ---- Stable sort ---- */

/* The cost of sorting one element, with its position and without. */
enum { SORT_KEY_COST_BYTES = 96, SORT_VALUE_COST_BYTES = KEY_BITS == 64 ? 64 : 32 };

/* Sort and top-k also cost this many reads of each line, whatever k is. */
enum { SORT_LINE_READS = 2 };

/* The fixed cost of each line. */
#define SORT_LINE_COST_BYTES (4 * KIB)

/* A line within both limits is sorted by comparing all pairs, which is quadratic but needs no
 * preparation. The keys must fit the 64 bits of a mask. */
enum { RANK_SORT_MOST_VECTORS = 2, RANK_SORT_MOST_KEYS = 32 };

/* In lines up to this long, keys truncated to fit 32-bit words leave so few false ties that mending
 * those is quicker than sorting 64-bit words. A float64 spends more of the bits that remain on its
 * exponent. At most SORT_NARROW_MOST_WORDS. */
enum { SORT_TRUNCATED_MOST_KEYS = 2048, SORT_TRUNCATED_MOST_FLOAT64_KEYS = 512 };

/* Longer lines always take 64-bit words, since few keys would leave room for a position in 32 bits.
 * A position must take fewer than 32 bits. */
enum { SORT_NARROW_MOST_WORDS = 1 << 30 };

/* Before a team checks whether a line is in order, one worker looks at this many elements. */
enum { SORT_ORDER_PROBE_ELEMENTS = 256 };

/* Ties count as common if there is one among this many neighbouring words. */
enum { SORT_TIE_SAMPLE_WORDS = 16 };

/* If sorting truncated 32-bit words leaves more than one key in this many below its predecessor,
 * the line is sorted again in 64-bit words rather than mended. */
enum { SORT_KEYS_PER_TOLERATED_DESCENT = 32 };

/* Each value of a digit has its own stream of stores, and more streams would crowd the L1 cache. It
 * sizes tables on the stack, and a digit is held in a byte. */
enum { COUNTING_SORT_MOST_DIGIT_BITS = 8 };

/* Shorter lines do not repay the table. Quicksort keeps up for longer with 64-byte vectors. */
enum { COUNTING_SORT_FEWEST_KEYS = VEC_BYTES == 64 ? 32768 : 512 };

/* How far ahead each stream of stores prefetches. */
enum { COUNTING_SORT_PREFETCH_POSITIONS = 16 };

/* So few rows are sorted by insertion, which is quadratic but packs no words. */
enum { ROW_SORT_INSERTION_MOST_ROWS = 6 };

/* The cost of sorting a row by one column. */
enum { ROW_SORT_COST_BYTES = SORT_KEY_COST_BYTES / 2 };

/* How many runs of tied rows may wait for a team, for each of its workers. Any more are left to
 * single workers. */
enum { ROW_SORT_WAITING_RUNS_PER_WORKER = 4 };

/* ---- Insertion sort of short lines. A step compares one vector of keys with one entry ---- */

/* The largest k. At most INSERTION_TILE_ELEMENTS, since the values reuse the tile, and at most
 * OPSIFT_TOPK_ALWAYS_SORTED. */
enum { INSERTION_MOST_ENTRIES = 127 };

/* The longest line. Its positions must fit in a key. */
enum { INSERTION_MOST_ELEMENTS = KEY_BITS == 8 ? INT8_MAX : 4096 };

/* Longer lines are transposed this many elements at a time, which keeps the tile small. */
enum { INSERTION_TILE_ELEMENTS = 128 };

/* Elements that are inserted together share the load and the store of each entry, and each takes
 * three registers. */
enum { INSERTION_BATCH_ELEMENTS = 4 };

/* The cost of filling one vector of the tile. Contiguous lines must be transposed. */
enum { INSERTION_CONTIGUOUS_LOAD_STEPS = 3, INSERTION_STRIDED_LOAD_STEPS = 1 };

/* The cost of storing one entry of the result. */
enum { INSERTION_ENTRY_COST_BYTES = 16 };

/* What insertion must beat: the algorithms that take one line at a time cost a fixed part, and a
 * read of the line, which for a strided line includes a transposition. */
enum {
    TOPK_LINE_STEPS = 130,
    SORT_LINE_STEPS = 100,
    SORT_CONTIGUOUS_BYTES_PER_STEP = 128,
    SORT_STRIDED_BYTES_PER_STEP = 12
};

#endif
