/* Sorts a few times as many keys as the registers hold. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_BITONIC_H
#define OPSIFT_CPU_ORDER_QUICKSORT_BITONIC_H

#include "cpu/order/keys/sorting_network.h"
#include "cpu/tuning/sort.h"

enum { BITONIC_MOST_KEYS = BITONIC_MOST_VECTORS * LANES };

/* For up to BITONIC_MOST_KEYS. */
void bitonic_sort(key *keys, int64_t count) PER_KEY(bitonic_sort);

#endif
