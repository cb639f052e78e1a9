/* Sorts as many keys as the registers hold. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_BITONIC_H
#define OPSIFT_CPU_ORDER_QUICKSORT_BITONIC_H

#include "cpu/order/keys/network.h"

enum { FEW_KEYS = MOST_VECTORS * LANES };

void sort_few(key *keys, int64_t count) PER_KEY(sort_few);

#endif
