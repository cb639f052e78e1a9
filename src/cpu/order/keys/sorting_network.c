/* Bitonic sorting networks for any power of two of vectors. Runs of NETWORK_VECTORS are sorted in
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

/* Merges the two sorted halves of `v`. Steps at a distance of NETWORK_VECTORS or more go through
 * memory, and the rest are done in registers. */
static void merge_halves(vec *v, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count / 2; i++)
        compare_exchange(&v[i], &v[count - 1 - i]);
    for (int64_t step = count / 4; step >= NETWORK_VECTORS; step /= 2)
        for (vec *run = v; run < v + count; run += 2 * step)
#pragma GCC unroll 4
            for (int64_t i = 0; i < step; i++)
                compare_exchange(&run[i], &run[i + step]);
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
    for (int64_t run = 2L * NETWORK_VECTORS; run <= count; run *= 2)
        for (int64_t i = 0; i < count; i += run)
            merge_halves(sorted + i, run);
}
