/* Bitonic networks that sort each lane across an array of vectors. With a constant count every
 * loop unrolls, and the vectors stay in registers. */
#ifndef OPSIFT_CPU_ORDER_KEYS_NETWORK_H
#define OPSIFT_CPU_ORDER_KEYS_NETWORK_H

#include "cpu/order/keys/keys.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum { MOST_VECTORS = 16 };

INLINE void order_vectors(vec *low, vec *high) {
    const vec a = *low, b = *high;
    if (KEY_BITS == 64 && !HAS_PARTIAL_ACCESS) { /* no minimum instruction, so compare just once */
        const vec change = vec_select(vec_less(b, a, KEY_BYTES), a ^ b, (vec){0}, KEY_BYTES);
        *low = a ^ change;
        *high = b ^ change;
    } else {
        *low = vec_min(a, b, KEY_BYTES);
        *high = vec_max(a, b, KEY_BYTES);
    }
}

/* The steps of a merge from `distance` down to 1. */
INLINE void merge_across_vectors(vec *v, int count, int distance) {
    UNROLLED
    for (int step = MOST_VECTORS / 2; step > 0; step /= 2) {
        UNROLLED
        for (int i = 0; i < count; i++)
            if (step <= distance && !(i & step))
                order_vectors(&v[i], &v[i + step]);
    }
}

INLINE void sort_each_lane(vec *v, int count) {
    UNROLLED
    for (int run = 2; run <= count; run *= 2) {
        UNROLLED
        for (int i = 0; i < count; i++)
            if (!(i & run / 2))
                order_vectors(&v[i], &v[i ^ (run - 1)]);
        merge_across_vectors(v, count, run / 4);
    }
}

/* For any power of two. */
void sort_lanes(vec *sorted, const vec *keys, int64_t count) PER_KEY(sort_lanes);

#endif
