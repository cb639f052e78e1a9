/* Tuning constants of the kernels in cpu/order/. Within the bounds that their comments give, they
 * change only speed and scratch, and never a result.
 *
 * A name that ends in COST_BYTES is a time, as the number of bytes that could be copied in it. Such
 * costs go to workers_for() and form_teams(), which decide how many threads to use. */
#ifndef OPSIFT_CPU_TUNING_ORDER_H
#define OPSIFT_CPU_TUNING_ORDER_H

#include "core/base.h"
#include "cpu/tuning/processor.h"

#if !defined(KEY_BITS) || !defined(VEC_BYTES)
#error "Some values depend on KEY_BITS and VEC_BYTES: include cpu/order/keys/keys.h instead."
#endif

/* ---- Passes over keys ---- */

/* A pass that needs keys in a buffer converts this many at a time on the stack. Larger blocks
 * spread the cost of starting one, and take more stack. A multiple of VEC_BYTES. */
enum { ORDER_BLOCK_KEYS = KEY_BITS == 64 ? 512 : 1024 };

/* How far ahead a pass over a whole line prefetches: far enough to hide the latency of memory, and
 * near enough that the data is still in the cache when the pass gets there. */
enum { ORDER_PREFETCH_BYTES = 8192 };

/* Strided lines are copied to contiguous memory in groups of neighbours, which span up to this many
 * cache lines at each position. The scratch bounds in docs/operators.md depend on it. */
enum { ORDER_STAGED_MOST_CACHE_LINES = 4 };

/* A group spans more than one cache line only while its copy stays within this, so that it is still
 * in the cache when it is read. */
INLINE int64_t order_staged_bytes(void) {
    return processor.l2_bytes / 4;
}

/* Very short lines are transposed many vectors of lines at a time, until the tile has about this
 * many vectors, to spread the cost of starting a copy. At most INSERTION_TILE_ELEMENTS. */
enum { ORDER_TILE_FEWEST_VECTORS = 64 };

/* ---- Quicksort ---- */

/* The partition reads this many vectors each time that it has chosen a side to read from. It sets
 * one batch aside at each end, so two batches must be less than the 16 vectors that the sorting
 * network takes. */
enum { QUICKSORT_BATCH_VECTORS = 4 };

/* From this length a more even split repays a sample four times as large. */
enum { QUICKSORT_WIDE_SAMPLE_FROM_KEYS = 4096 };

/* The levels of recursion that may use sampled pivots, for each bit of the number of keys. Perfect
 * pivots would need one. */
enum { QUICKSORT_SAMPLED_LEVELS_PER_BIT = 2 };

/* Threads split the keys until each can expect several segments, which evens out their loads. The
 * list of segments is on the stack. */
enum { QUICKSORT_SEGMENTS_PER_THREAD = 4, QUICKSORT_MOST_SEGMENTS = 256 };

/* ---- Stable sort ---- */

/* The cost of sorting one element. */
enum { SORT_KEY_COST_BYTES = 96 };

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

/* Ties count as common if there is one among this many neighbouring words. */
enum { SORT_TIE_SAMPLE_WORDS = 16 };

/* If sorting truncated 32-bit words leaves more than one key in this many below its predecessor,
 * the line is sorted again in 64-bit words rather than mended. */
enum { SORT_KEYS_PER_TOLERATED_DESCENT = 32 };

/* Each value of a digit has its own stream of stores, and more streams would crowd the L1 cache. It
 * sizes tables on the stack, and a digit is held in a byte. */
enum { COUNTING_SORT_MOST_DIGIT_BITS = 8 };

/* Shorter lines do not repay the table. Quicksort keeps up for longer with 64-byte vectors. The
 * first decides which lines get scratch for a table, so the second must not be less. */
enum { COUNTING_SORT_FEWEST_KEYS = 512, COUNTING_SORT_FEWEST_KEYS_WITH_WIDE_VECTORS = 32768 };

/* Each thread adds a table to sum, and makes the streams of stores more and shorter. */
enum { COUNTING_SORT_MOST_THREADS = 8 };

/* How far ahead each stream of stores prefetches. */
enum { COUNTING_SORT_PREFETCH_POSITIONS = 16 };

/* So few rows are sorted by insertion, which is quadratic but packs no words. */
enum { ROW_SORT_INSERTION_MOST_ROWS = 6 };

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

/* ---- Selection: the choice of an algorithm, and of the number of threads ---- */

/* The longest line for a sorting network, whose cost grows as n log^2 n. Its positions and counts
 * must fit in a key. */
enum { SELECT_SHORT_MOST_ELEMENTS = KEY_BITS == 8 ? INT8_MAX : 256 };

/* A step is one compare-exchange of the network. Beside those, each element is loaded and
 * converted, and then read twice to find the position of each answer. */
enum { SELECT_SHORT_STEPS_PER_ELEMENT = 4, SELECT_SHORT_STEPS_PER_ELEMENT_AND_ANSWER = 2 };

/* How much dearer a step is where vectors have no instruction for a 64-bit minimum. */
enum { SELECT_SHORT_EMULATED_MINIMUM_FACTOR = 2 };

/* The fixed cost of each vector of lines, and the cost of a step. */
enum { SELECT_SHORT_FIXED_STEPS = 64, SELECT_SHORT_STEP_COST_BYTES = 32 };

/* What the network must beat: one quickselect in a short line costs a fixed part and a part for
 * each key, up to a ceiling. */
enum { QUICKSELECT_FIXED_STEPS = 200, QUICKSELECT_STEPS_PER_KEY = 6, QUICKSELECT_MOST_STEPS = 550 };

/* That estimate counts at most this many for a line, since many answers can share one sort. */
enum { SELECT_MOST_COSTED_QUICKSELECTS = 4 };

/* From this length, sampling and reading the line once beats quickselect, which copies it and reads
 * it several times. The scratch bounds in docs/operators.md depend on it. */
enum { SELECT_LONG_FROM_ELEMENTS = 16384 };

/* With more answers than this for each line, one sort is quicker than a selection for each. The
 * scratch bounds in docs/operators.md depend on the second. */
enum { SELECT_MEDIUM_MOST_ANSWERS = 2, SELECT_LONG_MOST_ANSWERS = 12 };

/* One answer costs about as much as copying its line this many times. */
enum { SELECT_MEDIUM_READS = 4, SELECT_LONG_READS = 2 };

/* The fixed cost of an answer by quickselect. */
#define SELECT_MEDIUM_ANSWER_COST_BYTES (4 * KIB)

/* The cost of sorting one element with no position. */
enum { SELECT_SORTED_KEY_COST_BYTES = SORT_KEY_COST_BYTES / 2 };

/* ---- Quickselect ---- */

/* So few keys are ranked by comparing all pairs, which is quadratic but has no branch on the data.
 * It is also the size of the large sample. */
enum { QUICKSELECT_RANKED_MOST_KEYS = VEC_BYTES / (KEY_BITS / 8) >= 8 ? 32 : 16 };

/* A larger sample costs more to rank and discards more keys, so it pays only on many. The small one
 * must not exceed QUICKSELECT_RANKED_MOST_KEYS. */
enum { QUICKSELECT_SMALL_SAMPLE_KEYS = 16, QUICKSELECT_LARGE_SAMPLE_FROM_KEYS = 512 };

/* How far the pivots lie on each side of the expected rank, in each sample. A wider bracket misses
 * less often and keeps more keys. */
enum { QUICKSELECT_SMALL_MARGIN_RANKS = 2, QUICKSELECT_LARGE_MARGIN_RANKS = 3 };

/* A round has stalled if it discards less than one key in this many. */
enum { QUICKSELECT_STALL_DIVISOR = 3 };

/* Rounds with sampled pivots may read this many times the input before sampling is given up. */
enum { QUICKSELECT_SAMPLED_READS = 5 };

/* ---- Floyd-Rivest selection, and its partition ---- */

/* The sample has length^(2/3) keys over this divisor, up to the limit. That balances the cost of
 * sampling against that of the keys which the bracket keeps. */
enum { FLOYD_RIVEST_SAMPLE_DIVISOR = 2, FLOYD_RIVEST_SAMPLE_MOST_KEYS = 32768 };

/* A bracket reaches this many standard deviations to each side of the expected rank. The first
 * misses about 1 time in 400, and the second is tried after a miss. */
enum { FLOYD_RIVEST_MARGIN_DEVIATIONS = 3, FLOYD_RIVEST_RETRY_DEVIATIONS = 8 };

/* The buffer of kept keys has room for this many standard deviations above their expected number.
 * An overflow costs another read. The scratch bounds in docs/operators.md depend on it. */
enum { FLOYD_RIVEST_CAPACITY_DEVIATIONS = 4 };

/* This many positions are worked out before any is read, so that their cache misses overlap. */
enum { FLOYD_RIVEST_SAMPLE_BATCH_KEYS = 32 };

/* Counts are recorded for each block, and one block is read again to find a position. It must be at
 * most BITMAP_BLOCK, and few enough vectors that a lane as wide as a key can count them. */
enum { PARTITION_BLOCK_ELEMENTS = KEY_BITS == 8 ? 2048 : 4096 };

/* A thread gathers this many kept keys before it reserves room in the shared buffer, so that
 * threads rarely contend. */
enum { PARTITION_FLUSH_KEYS = 512 };

/* With more of a block than this within the bracket, filtering it first does not pay. */
enum { PARTITION_SPARSE_MOST_ELEMENTS = PARTITION_BLOCK_ELEMENTS / 5 };

/* The sieve first makes room for one element in this many. Bounds from a sample keep a few in a
 * hundred, and wider ones cost a second read. The scratch bounds in docs/operators.md depend on
 * it. */
enum { SIEVE_ELEMENTS_PER_KEPT_KEY = 16 };

/* Before a selection that a NaN would decide, one part in NAN_PROBE_DIVISOR of each line is probed
 * for one, within these bounds. That costs little beside the selection, even one that many threads
 * share. */
enum { NAN_PROBE_DIVISOR = 16, NAN_PROBE_FEWEST_ELEMENTS = 32, NAN_PROBE_MOST_ELEMENTS = 65536 };

/* The probe reads a line in stretches, each this many times as long as the last. A larger factor
 * makes fewer stretches, and a smaller one copies less in vain beyond the first NaN. */
enum { NAN_PROBE_GROWTH_FACTOR = 4 };

/* This many vectors share one test and branch, and are read again if they hold a NaN. */
enum { NAN_PROBE_VECTORS_PER_TEST = 4 };

/* ---- Top-k ---- */

/* With smaller blocks the minima are too many to save anything over an exact selection. */
enum { TOPK_BLOCK_FEWEST_VECTORS = 4 };

/* The cost of selecting among one more minimum, over that of reading one more element again. The
 * scratch bounds in docs/operators.md depend on it. */
#define TOPK_MINIMUM_COST_RATIO 2.0

/* If balancing those costs gives smaller blocks than this, the second read covers much of the line
 * anyway, and blocks are made as large as they may be. */
enum { TOPK_BALANCED_BLOCK_FEWEST_VECTORS = 8 };

/* The fewest minima for each of the k entries. More give a tighter threshold. At least 1. */
enum { TOPK_MINIMA_PER_ENTRY = 3 };

/* Up to these lengths, sorting the whole line is quicker than taking minima, and than a
 * selection. */
enum {
    TOPK_SORT_BEATS_MINIMA_ELEMENTS = VEC_BYTES,
    TOPK_SORT_BEATS_SELECTION_ELEMENTS = 4 * VEC_BYTES
};

/* Up to this many candidates for each entry, and these vectors more, are all sorted. Beyond that it
 * pays to select exactly k of them first. */
enum { TOPK_SORTED_CANDIDATES_PER_ENTRY = 2, TOPK_SORTED_EXTRA_VECTORS = 2 };

/* The cost of sorting one candidate. */
enum { TOPK_CANDIDATE_COST_BYTES = SORT_KEY_COST_BYTES / 2 };

/* ---- Unique ---- */

/* The cost of comparing a row with its neighbour, beyond reading it. */
enum { UNIQUE_ROW_COST_BYTES = 4 };

/* The cost of sorting one element, with its position and without. */
enum {
    UNIQUE_STABLE_SORT_COST_BYTES = SORT_KEY_COST_BYTES / 2,
    UNIQUE_PLAIN_SORT_COST_BYTES = SORT_KEY_COST_BYTES / 4
};

/* The inverse is stored in scattered order, so its places are prefetched this far ahead. */
enum { UNIQUE_INVERSE_PREFETCH_ROWS = 32 };

/* Counting beats sorting while the table is not much larger than the input, since every slot is
 * cleared and read. The tables of all threads together are held to the same ratio. The scratch
 * bounds in docs/operators.md depend on this and on the next two. */
enum { UNIQUE_TABLE_SLOTS_PER_ELEMENT = 2 };

/* A small table is cheaper for each slot, so it may be sparser. */
enum { UNIQUE_SMALL_TABLE_SLOTS = 1 << 16, UNIQUE_SMALL_TABLE_SLOTS_PER_ELEMENT = 8 };

/* Neighbours are counted in different copies of a table, so that an increment need not wait for the
 * last one of the same slot. Copies of a large table would crowd the cache. */
enum { UNIQUE_TABLE_COPIES = 4, UNIQUE_COPIED_TABLE_MOST_SLOTS = 1024 };

/* The cost of counting one element, or of looking up its place. */
enum { UNIQUE_COUNTING_COST_BYTES = 16 };

#endif
