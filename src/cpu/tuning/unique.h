/* Tuning constants of cpu/order/unique/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_UNIQUE_H
#define OPSIFT_CPU_TUNING_UNIQUE_H

#include "cpu/tuning/sort.h"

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
