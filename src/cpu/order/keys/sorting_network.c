/* Bitonic sorting networks across vectors in memory. Runs of NETWORK_VECTORS are sorted in
 * registers, and then merged in pairs. */
#include "cpu/order/keys/sorting_network.h"

/* Loads `count` vectors into registers, sorts each lane, and stores them. `only_merges` applies
 * just the last steps of a merge, at distances from count / 2 down to 1. */
INLINE void apply_network(vec *to, const vec *from, int count, bool only_merges) {
    vec v[NETWORK_VECTORS];
    UNROLLED
    for (int i = 0; i < count; i++)
        v[i] = from[i];
    if (only_merges)
        merge_across_vectors(v, count, count / 2);
    else
        sort_lanes_in_registers(v, count);
    UNROLLED
    for (int i = 0; i < count; i++)
        to[i] = v[i];
}

/* Merges the sorted runs before and after `half`, of which the second may be the shorter. It is
 * as if padded with the largest key, which no step would move, so the steps that reach past `count`
 * are left out. Steps at a distance of NETWORK_VECTORS or more go through memory, and the rest are
 * done in registers. */
static void merge_runs(vec *v, int64_t half, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count - half; i++)
        compare_exchange(&v[half - 1 - i], &v[half + i]);
    for (int64_t step = half / 2; step >= NETWORK_VECTORS; step /= 2)
        for (int64_t run = 0; run + step < count; run += 2 * step) {
            const int64_t end = min64(run + step, count - step);
#pragma GCC unroll 4
            for (int64_t i = run; i < end; i++)
                compare_exchange(&v[i], &v[i + step]);
        }
    for (vec *run = v; run < v + count; run += NETWORK_VECTORS)
        apply_network(run, run, NETWORK_VECTORS, true);
}

void sort_lanes(vec *sorted, const vec *keys, int64_t count) {
    switch (count) {
    case 1: apply_network(sorted, keys, 1, false); return;
    case 2: apply_network(sorted, keys, 2, false); return;
    case 4: apply_network(sorted, keys, 4, false); return;
    case 8: apply_network(sorted, keys, 8, false); return;
    default: break;
    }
    for (int64_t i = 0; i < count; i += NETWORK_VECTORS)
        apply_network(sorted + i, keys + i, NETWORK_VECTORS, false);
    for (int64_t half = NETWORK_VECTORS; half < count; half *= 2)
        for (int64_t i = 0; i + half < count; i += 2 * half)
            merge_runs(sorted + i, half, min64(2 * half, count - i));
}
