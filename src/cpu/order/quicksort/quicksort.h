/* Sorts plain integers in place, on one thread and with no scratch. This folder is compiled only
 * for 32 and 64 bits, and sample_sort.h is its interface to the others. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H
#define OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H

#include "cpu/order/keys/keys.h"

/* Keys that are at most the pivot go to `left` and upwards. The others go to just below `right`,
 * and downwards. */
struct split_ends {
    key *left, *right;
    vec pivot;
};

/* Stores the first `count` lanes of `v`. It may overwrite a whole vector on each side. */
INLINE void split_vector(struct split_ends *split, vec v, int64_t count) {
    const uint64_t is_right = bits_less(split->pivot, v) & low_bits(count);
    vec_store_split(split->left, split->right, v, is_right ^ ALL_LANES, KEY_BYTES);
    split->left += count - count_bits(is_right);
    split->right -= count_bits(is_right);
}

#define ALL_KEYS ((struct key_range){KEY_MIN, KEY_MAX})

/* All keys must be within `range`. */
void quicksort(key *keys, int64_t count, struct key_range range) PER_KEY(quicksort);

#endif
