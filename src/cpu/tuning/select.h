/* Tuning constants of cpu/order/select/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_SELECT_H
#define OPSIFT_CPU_TUNING_SELECT_H

#include "cpu/tuning/sort.h"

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

/* So many workers may share a line, however large their buffers are beside it. */
enum { SELECT_LONG_ASSURED_WORKERS = 4 };

/* One answer costs about as much as copying its line this many times. */
enum { SELECT_MEDIUM_READS = 4, SELECT_LONG_READS = 2 };

/* The fixed cost of an answer by quickselect. */
#define SELECT_MEDIUM_ANSWER_COST_BYTES (4 * KIB)

/* ---- Quickselect ---- */

/* So few keys are ranked by comparing all pairs, which is quadratic but has no branch on the data.
 * At least 1, and a key must be able to count them. */
enum { QUICKSELECT_RANKED_MOST_VECTORS = LANES == 64 ? 1 : LANES == 32 ? 2 : 4 };

/* The sample is a table whose columns are sorted. Places in it count in steps, this many to a
 * row. */
enum { QUICKSELECT_STEPS_PER_ROW = 64 };

/* Moving through all keys of one row passes about as much of the line as moving on by this many
 * rows. */
enum { QUICKSELECT_ROW_SPREAD_ROWS = 5 };

/* How far the pivots lie on each side of the expected rank, in steps, if a vector had one lane. A
 * wider bracket misses less often and keeps more keys. Up to QUICKSELECT_FEW_VECTORS the sample is
 * a large part of the keys, so its pivots are nearer the mark. */
enum {
    QUICKSELECT_MARGIN_STEPS = 240,
    QUICKSELECT_FEW_VECTORS = 40,
    QUICKSELECT_FEW_MARGIN_STEPS = 160
};

/* The search for a key's position tests this many vectors with one branch. */
enum { FIND_VECTORS_PER_TEST = 8 };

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

/* Where the entries up to a rank will be collected, a bracket that ends within the first part in
 * this many of the line is opened to take in all of that part. The kept keys must have room for
 * it. */
enum { FLOYD_RIVEST_OPEN_BRACKET_DIVISOR = 128 };

/* Workers wait while one of them selects among the kept keys. If the room for those, counted once
 * for each worker that waits, reaches this, they first narrow the keys down together. */
enum { SEARCH_TOLERATED_WAITING_KEYS = 1 << 18 };

/* A sample of this size narrows them to about 7%. Fewer keys do not repay it, and they must be more
 * than twice as many as the sample. */
enum { SEARCH_INNER_SAMPLE_KEYS = 2048, SEARCH_NARROWED_FROM_KEYS = 16384 };

/* Counts are recorded for each block, and one block is read again to find a position. It must be at
 * most BITMAP_BLOCK, and few enough vectors that a lane as wide as a key can count them. */
enum { PARTITION_BLOCK_ELEMENTS = KEY_BITS == 8 ? 2048 : 4096 };

/* A thread gathers this many kept keys before it reserves room in the shared buffer, so that
 * threads rarely contend. */
enum { PARTITION_FLUSH_KEYS = 512 };

/* With more of a block than this within the bracket, filtering it first does not pay. */
enum { PARTITION_SPARSE_MOST_ELEMENTS = PARTITION_BLOCK_ELEMENTS / 5 };

/* Where more than one element in this many matches a filter, compacting every vector is quicker
 * than gathering the matches. That takes an instruction which compacts eight lanes or more. */
enum { FILTER_DENSE_ELEMENTS_PER_MATCH = 5 };

/* The sieve first makes room for one element in this many. Bounds from a sample keep a few in a
 * hundred, and wider ones cost a second read. The scratch bounds in docs/operators.md depend on
 * it. */
enum { SIEVE_ELEMENTS_PER_KEPT_KEY = 16 };

/* Before a selection that a NaN would decide, one part in NAN_PROBE_DIVISOR of each line is probed
 * for one, within these bounds. Threads that wait to share the selection divide that, so that it
 * always costs little. */
enum { NAN_PROBE_DIVISOR = 16, NAN_PROBE_FEWEST_ELEMENTS = 32, NAN_PROBE_MOST_ELEMENTS = 65536 };

/* This many vectors share one test and branch, and are read again if they hold a NaN. */
enum { NAN_PROBE_VECTORS_PER_TEST = 4 };

#endif
