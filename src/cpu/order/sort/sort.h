/* Sorts of one contiguous line: stable with positions, plain without them, and of rows by their
 * columns. */
#ifndef OPSIFT_CPU_ORDER_SORT_SORT_H
#define OPSIFT_CPU_ORDER_SORT_SORT_H

#include "cpu/order/keys/key_stats.h"
#include "cpu/tuning/sort.h"

/* What a sort needs beside its data: the codec that makes its keys, threads and scratch. */
struct sort_setup {
    const struct call *call;
    struct codec codec;
    int workers;
    void *scratch; /* sort_scratch_bytes() for the longest line */
};

/* A counting sort takes a table for each of its workers. */
enum { COUNTING_TABLE_BYTES = sizeof(struct range) << COUNTING_SORT_MOST_DIGIT_BITS };

/* Room for a 32-bit word for each element, or instead for at least one such table. */
INLINE int64_t sort_scratch_bytes(int64_t length) {
    const int64_t words = round_up(min64(length, SORT_NARROW_MOST_WORDS), CACHE_LINE);
    return max64(words * 4, length >= COUNTING_SORT_FEWEST_KEYS ? COUNTING_TABLE_BYTES : 0);
}

/* Stores the positions in sorted order, and the elements too unless `values` is NULL. */
void stable_sort(const struct sort_setup *setup, const char *elements, int64_t count, char *values,
                 int64_t *order) PER_KEY(stable_sort);

/* The same by counting sort, which stable_sort() tries before it packs words. It returns false if
 * the line is short or its keys have too wide a range. It also does if another thread changed the
 * elements meanwhile, which could leave places in `order` without a position. */
bool try_counting_sort(const struct sort_setup *setup, struct key_stats stats, const char *elements,
                       int64_t count, char *values, int64_t *order) PER_KEY(try_counting_sort);

/* Sorts the elements alone, upwards, into a padded buffer. Only for keys of 32 and 64 bits, which
 * quicksort takes as they are. */
void sort_elements(const struct sort_setup *setup, const char *elements, int64_t count, key *sorted)
    PER_KEY(sort_elements);

/* Rows of `cols` contiguous elements. */
struct rows {
    const char *data;
    int64_t cols;
    struct codec codec;
};

/* Sorts row numbers, which must come in ascending order, by the columns of their rows from `col`
 * on. Equal rows keep their order. */
void sort_row_numbers(const struct rows *rows, int64_t col, int64_t *numbers, int64_t count)
    PER_KEY(sort_row_numbers);

/* Packs a digit above a position, so that words order by digit and then by position. The top bit is
 * inverted, since quicksort takes words as signed. */
INLINE int64_t pack_word(uint64_t digit, int64_t position, int position_bits, int word_bytes) {
    return (int64_t)((digit << position_bits | (uint64_t)position) ^ (uint64_t)1
                                                                         << (8 * word_bytes - 1));
}

#endif
