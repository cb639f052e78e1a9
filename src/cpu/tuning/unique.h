/* Tuning constants of cpu/order/unique/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_UNIQUE_H
#define OPSIFT_CPU_TUNING_UNIQUE_H

#include "cpu/tuning/dictionary.h"
#include "cpu/tuning/sort.h"

/* ---- Sorting: sorted_runs.c ------------------------------------------------------------------ */

/* The cost of comparing a row with its neighbour, beyond reading it. */
enum { UNIQUE_ROW_COST_BYTES = 4 };

/* The cost of sorting one element, with its position and without. */
enum {
    UNIQUE_STABLE_SORT_COST_BYTES = SORT_KEY_COST_BYTES / 2,
    UNIQUE_PLAIN_SORT_COST_BYTES = SORT_KEY_COST_BYTES / 4
};

/* Rows are read, and the inverse is stored, in scattered order. Both are prefetched this far
 * ahead. */
enum { UNIQUE_PREFETCH_ROWS = 32 };

/* Compressing a vector costs about as much as copying this many of its lanes one by one. */
enum { UNIQUE_COMPRESSED_FEWEST_LANES = 3 };

/* ---- Reading for a table: batches.c ---------------------------------------------------------- */

/* The keys in a batch. More spread the cost of starting one, and take more stack. A multiple of
 * VEC_BYTES. */
enum { UNIQUE_BATCH_KEYS = DICTIONARY_BATCH_KEYS };

/* A batch of runs covers at most this much input, so that their first elements are still in the
 * nearest cache when they are fetched. Below 2^16. */
enum { UNIQUE_BATCH_MOST_BYTES = 16384 };

/* A run costs about as much as this many single elements, so shorter ones are not collapsed. */
enum { UNIQUE_SHORTEST_MEAN_RUN = 3 };

/* The end of a run costs a mispredicted branch if the inverse is filled run by run. That pays from
 * this length on. */
enum { UNIQUE_FILLED_MEAN_RUN = 24 };

/* After a vain search for runs, this many elements are read before the next. A shorter input is not
 * searched at all. */
enum { UNIQUE_PLAIN_STRETCH_KEYS = 32 * UNIQUE_BATCH_KEYS };

/* ---- Tables of counts: count_table.c --------------------------------------------------------- */

/* Counting beats sorting while the table is not much larger than the input, since every slot is
 * cleared and read. The tables of all threads together are held to the same ratio. The scratch
 * bounds in docs/operators.md depend on this and on the next two. */
enum { UNIQUE_TABLE_SLOTS_PER_ELEMENT = 2 };

/* A small table is cheaper for each slot, so it may be sparser. */
enum { UNIQUE_SMALL_TABLE_SLOTS = 1 << 16, UNIQUE_SMALL_TABLE_SLOTS_PER_ELEMENT = 8 };

/* Neighbours are counted in different copies of a table, but copies of a large one would crowd the
 * cache. */
enum { UNIQUE_COPIED_TABLE_MOST_SLOTS = 1024 };

/* The cost of counting one element, or of looking up its place. */
enum { UNIQUE_COUNTING_COST_BYTES = 16 };

/* The cost of clearing, summing and listing one slot, beyond a byte for each worker's table. */
enum { UNIQUE_SLOT_COST_BYTES = 8 };

/* A table of bytes misses the cache less often, but must be cleared and summed too. For a lone
 * worker that pays if the allowance of slots would hold this many tables. */
enum { UNIQUE_BYTE_TABLE_LEAST_FILL = 4 };

/* Sums are made this many at a time, so that they stay in the nearest cache. */
enum { UNIQUE_SUMMED_SLOTS = 4096 };

/* ---- The sample: sample.c -------------------------------------------------------------------- */

/* A shorter input is sorted or counted too quickly to repay a sample. */
enum { UNIQUE_SAMPLED_FEWEST_ELEMENTS = 16384 };

/* A glance takes this many keys, and a sample grows by as many at a time. */
enum { UNIQUE_SAMPLE_STEP_KEYS = 64 };

/* A sample of s keys from d distinct ones has about s^2 / 2d pairs. So its largest size is a
 * multiple of the input's square root, which expects 8 to 16 pairs at the limit for hashing. */
enum { UNIQUE_SAMPLE_KEYS_PER_ROOT = 1 };

/* With this many pairs, chance seldom puts the estimate off by a factor of 2. */
enum { UNIQUE_SAMPLE_TELLING_PAIRS = 16 };

/* For runs of this length, hashing them costs less than a pass that measures the keys. */
enum { UNIQUE_HASHED_MEAN_RUN = 48 / KEY_BYTES };

/* ---- Hashing: hashing.c ---------------------------------------------------------------------- */

/* The cost of hashing one element. */
enum { UNIQUE_HASHING_COST_BYTES = 16 };

/* A dictionary's capacity is one key for this many elements of its share. A new key costs far more
 * than a known one, since it misses the cache and must then be sorted. With the inverse, the sort
 * that hashing replaces is slower. The scratch bounds in docs/operators.md depend on these. */
enum { UNIQUE_ELEMENTS_PER_KEY = 16, UNIQUE_ELEMENTS_PER_KEY_WITH_INVERSE = 8 };

/* Hashing is tried only if the capacity is this many times the sample's estimate. */
enum { UNIQUE_CAPACITY_PER_EXPECTED_KEY = 2 };

/* A dictionary's growth is forecast once it has this many times the expected keys, and one part in
 * so many of its capacity. Earlier forecasts are wild, and little is yet lost. */
enum { UNIQUE_TOLERATED_UNDERESTIMATE = 2, UNIQUE_FORECAST_FROM_PART = 16 };

/* Each doubling of the input is forecast to bring this much of the last one's gain, since the stock
 * of rare keys runs down. It suits Zipf's law. */
enum { UNIQUE_FORECAST_GAIN_PERCENT = 95 };

#endif
