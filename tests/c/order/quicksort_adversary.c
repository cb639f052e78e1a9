/* The adversary must see each step of the sort, so this file compiles a quicksort of its own. */
#include "order/quicksort_adversary.h"

#define ISA tested
#define KEY_BITS 64
// NOLINTBEGIN(bugprone-suspicious-include)
#include "cpu/order/quicksort/bitonic.c"
#include "cpu/order/quicksort/quicksort.c"
// NOLINTEND(bugprone-suspicious-include)

/* Decides the keys from which a long segment takes its pivot: twelve vectors. */
static void decide_sample(key *input, const struct segment *segment, key value) {
    const int64_t count = segment->count;
    for (int64_t i = 0; i < 12L * LANES; i++) {
        const int64_t vector = i / LANES;
        key *const sampled = segment->keys + (vector / 3 * 2 + 1) * (count / 25) +
                             vector % 3 * (count / 3) + i % LANES;
        if (*sampled > UINT32_MAX)
            *sampled = input[*sampled & UINT32_MAX] = value;
    }
}

int defeat_quicksort(int64_t *input, int64_t *keys, int64_t count, int *sampled_levels) {
    copy_bytes(keys, input, count * KEY_BYTES);
    *sampled_levels = QUICKSORT_SAMPLED_LEVELS_PER_BIT * bit_length((uint64_t)count);
    struct segment larger = {keys, count, ALL_KEYS, *sampled_levels}, other;
    int levels = 0;
    for (; larger.count > count / 2; levels++) {
        decide_sample(input, &larger, levels);
        split_segment(&larger, &other);
        if (other.count > larger.count)
            larger = other;
    }
    return levels;
}
