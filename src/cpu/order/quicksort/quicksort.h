/* Sorts plain integers in place, on one thread and with no scratch. This folder is compiled only
 * for 32 and 64 bits, and sample_sort.h is its interface to the others. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H
#define OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H

#include "cpu/order/keys/keys.h"

#define ALL_KEYS ((struct key_range){KEY_MIN, KEY_MAX})

/* All keys must be within `range`. */
void quicksort(key *keys, int64_t count, struct key_range range) PER_KEY(quicksort);

#endif
