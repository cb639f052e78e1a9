/* McIlroy's adversary ("A Killer Adversary for Quicksort") fixes a key's value only when the sort
 * is about to sample it, and then makes it smaller than all undecided keys. */
#ifndef OPSIFT_TESTS_ORDER_QUICKSORT_ADVERSARY_H
#define OPSIFT_TESTS_ORDER_QUICKSORT_ADVERSARY_H

#include <stdint.h>

/* Turns `input` into a worst case for the portable quicksort. It arrives with undecided keys: each
 * has positive high 32 bits, and its position as its low 32. `keys` is room for as many. Returns
 * how many levels it took to split off half of them, and sets how many may use sampled pivots. */
int defeat_quicksort(int64_t *input, int64_t *keys, int64_t count, int *sampled_levels);

#endif
