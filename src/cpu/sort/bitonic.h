/* Sorts as many keys as the registers hold. */
#ifndef OPSIFT_CPU_SORT_BITONIC_H
#define OPSIFT_CPU_SORT_BITONIC_H

#include "cpu/order/keys.h"

enum { MOST_VECTORS = 16, FEW_KEYS = MOST_VECTORS * LANES };

void sort_few(key *keys, int64_t count) PER_KEY(sort_few);

#endif
