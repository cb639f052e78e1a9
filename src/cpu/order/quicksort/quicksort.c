/* Vectorised quicksort of integers, in place and not stable. The partition compares a vector of
 * keys with the pivot, and stores its lanes packed at the two ends of the array. Short segments are
 * finished by a bitonic network.
 *
 * A pivot is the median of a sample. As in introsort, the depth is limited: when the levels for
 * sampled pivots are used up, the pivot is the middle of the range that the keys can have. That
 * range then halves at each level, so no more levels follow than a key has bits. */
#include "cpu/order/quicksort/quicksort.h"

#include "cpu/order/quicksort/bitonic.h"

enum {
    BATCH_KEYS = QUICKSORT_BATCH_VECTORS * LANES,
    PREFETCH_KEYS = QUICKSORT_PREFETCH_BYTES / KEY_BYTES
};

/* A partition in progress. The gaps are what has been read and not yet overwritten:
 *
 *     | <= pivot | gap | unread | gap | > pivot |
 *                ^ left               ^ right */
struct partition_cursors {
    struct split_ends split;
    key *unread_left, *unread_right;
};

/* Reads `vectors` from the side with the smaller gap, and stores as many that were read before.
 * Both gaps then have room for those. Choosing a side thus need not wait for the comparisons of the
 * last vectors that were read. */
INLINE void partition_next(struct partition_cursors *cursors, vec *held, int64_t vectors) {
    const int64_t count = vectors * LANES;
    const bool takes_left =
        cursors->unread_left - cursors->split.left <= cursors->split.right - cursors->unread_right;
    const key *const from = takes_left ? cursors->unread_left : cursors->unread_right - count;
    cursors->unread_left += takes_left ? count : 0;
    cursors->unread_right -= takes_left ? 0 : count;
    const key *const ahead = from + (takes_left ? PREFETCH_KEYS : -PREFETCH_KEYS);
    vec next[QUICKSORT_BATCH_VECTORS];
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++) {
        next[i] = vec_load(from + i * LANES);
        if (i * VEC_BYTES % CACHE_LINE == 0)
            __builtin_prefetch(ahead + i * LANES);
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++) {
        split_vector(&cursors->split, held[i], LANES);
        held[i] = next[i];
    }
}

/* Moves the keys that are at most `pivot` to the front, and returns their number. There must be at
 * least two batches of keys, and one vector more. */
static int64_t partition_keys(key *keys, int64_t count, key pivot) {
    struct partition_cursors cursors = {
        {keys, keys + count, splat(pivot)}, keys + BATCH_KEYS, keys + count - BATCH_KEYS};
    /* Setting a batch aside at each end opens the gaps. */
    vec held[QUICKSORT_BATCH_VECTORS], last[QUICKSORT_BATCH_VECTORS];
#pragma GCC unroll 8
    for (int64_t i = 0; i < QUICKSORT_BATCH_VECTORS; i++) {
        held[i] = vec_load(keys + i * LANES);
        last[i] = vec_load(cursors.unread_right + i * LANES);
    }
    const int64_t odd = count % LANES;
    split_vector(&cursors.split, vec_load(cursors.unread_left), odd);
    cursors.unread_left += odd;
    while ((cursors.unread_right - cursors.unread_left) % BATCH_KEYS != 0)
        partition_next(&cursors, held, 1);
    while (cursors.unread_left < cursors.unread_right)
        partition_next(&cursors, held, QUICKSORT_BATCH_VECTORS);
#pragma GCC unroll 8
    for (int i = 0; i < QUICKSORT_BATCH_VECTORS; i++) {
        split_vector(&cursors.split, held[i], LANES);
        split_vector(&cursors.split, last[i], LANES);
    }
    return cursors.split.left - keys;
}

INLINE vec median_of_three(vec a, vec b, vec c) {
    return vec_max(vec_min(a, b, KEY_BYTES), vec_min(vec_max(a, b, KEY_BYTES), c, KEY_BYTES),
                   KEY_BYTES);
}

INLINE vec medians_from(const key *keys, int64_t step) {
    return median_of_three(vec_load(keys), vec_load(keys + step), vec_load(keys + 2 * step));
}

/* The median of one or four vectors of medians of three, which are drawn a third of the keys
 * apart. */
static key sample_pivot(const key *keys, int64_t count) {
    _Alignas(VEC_BYTES) key sample[4 * LANES];
    if (count < QUICKSORT_WIDE_SAMPLE_FROM_KEYS) {
        vec_store(sample, medians_from(keys + count / 8, count / 3));
        bitonic_sort(sample, LANES);
        return sample[(LANES - 1) / 2];
    }
    for (int64_t i = 0; i < 4; i++)
        vec_store(sample + i * LANES, medians_from(keys + (2 * i + 1) * (count / 25), count / 3));
    bitonic_sort(sample, 4L * LANES);
    return sample[2 * LANES - 1];
}

struct segment {
    key *keys;
    int64_t count;
    struct key_range range; /* all its keys are within this */
    int sampled_levels;     /* the levels left for sampled pivots */
};

INLINE bool needs_splitting(const struct segment *segment) {
    return segment->count > BITONIC_MOST_KEYS && segment->range.low < segment->range.high;
}

/* Partitions `left`, which keeps the keys up to the pivot and gives the others to `right`. A pivot
 * at the top of the range would move nothing, so it is lowered by one. That splits off the keys
 * equal to the top, which need no more sorting. */
INLINE void split_segment(struct segment *left, struct segment *right) {
    const struct key_range range = left->range;
    const key pivot =
        left->sampled_levels-- > 0
            ? (key)min64(sample_pivot(left->keys, left->count), range.high - 1)
            : (key)((uint64_t)range.low + ((uint64_t)range.high - (uint64_t)range.low) / 2);
    const int64_t count = partition_keys(left->keys, left->count, pivot);
    *right = (struct segment){left->keys + count,
                              left->count - count,
                              {(key)(pivot + 1), range.high},
                              left->sampled_levels};
    left->count = count;
    left->range.high = pivot;
}

// NOLINTNEXTLINE(misc-no-recursion): only into the smaller half
static void sort_segment(struct segment segment) {
    while (needs_splitting(&segment)) {
        struct segment other;
        split_segment(&segment, &other);
        const bool is_smaller = segment.count < other.count;
        sort_segment(is_smaller ? segment : other);
        segment = is_smaller ? other : segment;
    }
    if (segment.count > 1 && segment.range.low < segment.range.high)
        bitonic_sort(segment.keys, segment.count);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the keys are written through the segment
void quicksort(key *keys, int64_t count, struct key_range range) {
    sort_segment((struct segment){keys, count, range,
                                  QUICKSORT_SAMPLED_LEVELS_PER_BIT * bit_length((uint64_t)count)});
}
