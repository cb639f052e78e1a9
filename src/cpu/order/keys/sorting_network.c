/* Bitonic sorting networks of any size. Runs of NETWORK_VECTORS are sorted in registers, and then
 * merged in pairs. */
#include "cpu/order/keys/sorting_network.h"

INLINE void run_in_registers(vec *to, const vec *from, int count, bool only_merges) {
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

/* Both halves are sorted. Only the steps too wide for the registers go through memory. */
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
        run_in_registers(run, run, NETWORK_VECTORS, true);
}

void sort_lanes(vec *sorted, const vec *keys, int64_t count) {
    switch (count) {
    case 1: run_in_registers(sorted, keys, 1, false); return;
    case 2: run_in_registers(sorted, keys, 2, false); return;
    case 4: run_in_registers(sorted, keys, 4, false); return;
    case 8: run_in_registers(sorted, keys, 8, false); return;
    default: break;
    }
    for (int64_t i = 0; i < count; i += NETWORK_VECTORS)
        run_in_registers(sorted + i, keys + i, NETWORK_VECTORS, false);
    for (int64_t run = 2L * NETWORK_VECTORS; run <= count; run *= 2)
        for (int64_t i = 0; i < count; i += run)
            merge_halves(sorted + i, run);
}
