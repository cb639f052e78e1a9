/* Batcher's bitonic sorting network, applied across an array of vectors so that each lane is sorted
 * by itself. A network is a fixed sequence of compare-exchanges, with no branch on the data.
 *
 * Two sorted runs are merged by comparing the first with the mirror image of the second, and then
 * comparing at half the distance, and so on down to 1. For four vectors the pairs are:
 *
 *     runs of 2:  (0,1) (2,3)
 *     runs of 4:  (0,3) (1,2), then (0,1) (2,3)
 *
 * With a constant count every loop unrolls, and the vectors stay in registers. */
#ifndef OPSIFT_CPU_ORDER_KEYS_SORTING_NETWORK_H
#define OPSIFT_CPU_ORDER_KEYS_SORTING_NETWORK_H

#include "cpu/order/keys/keys.h"

#define UNROLLED _Pragma("GCC unroll 16")

/* The largest network that is unrolled. */
enum { NETWORK_VECTORS = 16 };

/* Leaves the smaller key of each lane in `low`, and the larger in `high`. */
INLINE void compare_exchange(vec *low, vec *high) {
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
    for (int step = NETWORK_VECTORS / 2; step > 0; step /= 2) {
        UNROLLED
        for (int i = 0; i < count; i++)
            if (step <= distance && !(i & step))
                compare_exchange(&v[i], &v[i + step]);
    }
}

INLINE void sort_lanes_in_registers(vec *v, int count) {
    UNROLLED
    for (int run = 2; run <= count; run *= 2) {
        UNROLLED
        for (int i = 0; i < count; i++)
            if (!(i & run / 2))
                compare_exchange(&v[i], &v[i ^ (run - 1)]);
        merge_across_vectors(v, count, run / 4);
    }
}

/* Sorts each lane across `count` vectors in memory: a power of two, or a multiple of
 * NETWORK_VECTORS. */
void sort_lanes(vec *sorted, const vec *keys, int64_t count) PER_KEY(sort_lanes);

#endif
