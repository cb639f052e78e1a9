/* The stable sort of one contiguous line. A key and its position are packed into one word, which
 * makes any sort of the words a stable one. */
#ifndef OPSIFT_CPU_ORDER_SORT_SORTER_H
#define OPSIFT_CPU_ORDER_SORT_SORTER_H

#include "cpu/order/keys/survey.h"

struct sorter {
    const struct call *call;
    struct codec codec;
    int workers;
    void *scratch; /* sorter_scratch_bytes() for the longest line */
};

/* Sorting costs about as much as copying this many bytes for each element. */
enum { SORT_COST_BYTES = 96 };

/* Beyond this length, few keys leave room for a position in 32 bits. */
enum { MOST_NARROW_WORDS = 1 << 30 };

/* A counting sort takes a table for each of its workers. */
enum { SHORTEST_COUNTED_LINE = 512, COUNTING_TABLE_BYTES = 4 << 10 };

/* Room for 32-bit words, or in their place for at least one such table. */
INLINE int64_t sorter_scratch_bytes(int64_t length) {
    const int64_t words = round_up(min64(length, MOST_NARROW_WORDS), CACHE_LINE);
    return max64(words * 4, length >= SHORTEST_COUNTED_LINE ? COUNTING_TABLE_BYTES : 0);
}

/* Stores the positions in sorted order, and the elements too unless `values` is NULL. */
void sort_line(const struct sorter *sorter, const char *elements, int64_t count, char *values,
               int64_t *order) PER_KEY(sort_line);

/* The way that sort_line() tries first. False unless the keys have a small range, and if another
 * thread changed them, which would leave places without a position. */
bool sort_by_counting(const struct sorter *sorter, struct survey survey, const char *elements,
                      int64_t count, char *values, int64_t *order) PER_KEY(sort_by_counting);

/* The elements alone, into a padded buffer; for keys of 32 and 64 bits, which need no packing. */
void sort_elements(const struct sorter *sorter, const char *elements, int64_t count, key *sorted)
    PER_KEY(sort_elements);

/* Rows of `cols` contiguous elements. */
struct rows {
    const char *data;
    int64_t cols;
    struct codec codec;
};

/* Sorts rising row numbers by the rows' columns from `col` on. */
void sort_row_numbers(const struct rows *rows, int64_t col, int64_t *numbers, int64_t count)
    PER_KEY(sort_row_numbers);

/* A word has a digit above a position. Its sign bit is flipped, since words sort as signed. */
INLINE int64_t word_of(uint64_t digit, int64_t position, int position_bits, int word_bytes) {
    return (int64_t)((digit << position_bits | (uint64_t)position) ^ (uint64_t)1
                                                                         << (8 * word_bytes - 1));
}

#endif
