/* Vectorised quickselect with two pivots. Each round takes pivots from a small sample, on either
 * side of where the rank should be. It counts the keys below and above them, and keeps only the
 * part that holds the rank. For rank 3 with the pivots 4 and 6:
 *
 *     keys   8 5 1 6 9 4 2      2 below, 2 above      next round: rank 1 in 5 6 4
 *
 * As in introselect, sampling is given up if it makes too little progress. The pivots then divide
 * the range of possible keys in three, which bounds the rounds by the bits of a key. */
#include "cpu/order/select/quickselect.h"

#include "cpu/tuning/select.h"

enum { RANKED_VECTORS = (QUICKSELECT_RANKED_MOST_KEYS + LANES - 1) / LANES };

/* A few keys, and for each how many of them are less. Lanes past the last key hold some other value
 * with its true count, so key_of_rank() is right without masking them. */
struct ranking {
    vec keys[RANKED_VECTORS], less[RANKED_VECTORS];
    int vectors;
};

INLINE void rank_few(struct ranking *ranking, const key *keys, int64_t count) {
    ranking->vectors = (int)ceil_div(count, LANES);
    for (int64_t v = 0; v < ranking->vectors; v++) {
        const vec own = vec_load(keys + v * LANES);
        vec even = {0}, odd = {0};
        int64_t i = 0;
        for (; i + 1 < count; i += 2) {
            even = count_less(even, splat(keys[i]), own);
            odd = count_less(odd, splat(keys[i + 1]), own);
        }
        if (i < count)
            even = count_less(even, splat(keys[i]), own);
        ranking->keys[v] = own;
        ranking->less[v] = vec_add(even, odd, KEY_BYTES);
    }
}

/* The largest key that has at most `rank` keys below it. */
INLINE key key_of_rank(const struct ranking *ranking, int64_t rank) {
    vec best = splat(KEY_MIN);
    for (int v = 0; v < ranking->vectors; v++)
        best = vec_select(vec_less(splat(rank), ranking->less[v], KEY_BYTES), best,
                          vec_max(best, ranking->keys[v], KEY_BYTES), KEY_BYTES);
    return (key)vec_largest(best, KEY_BYTES);
}

/* Pivots `margin` ranks to each side of where `rank` falls in an evenly spaced sample of `size`
 * keys. With a margin of 0 they are one key, and the round is sure to make progress. */
INLINE struct key_range sample_pivots(const key *keys, int64_t count, int64_t rank, int64_t size,
                                      int64_t margin) {
    _Alignas(VEC_BYTES) key sample[RANKED_VECTORS * LANES] = {0};
    const int64_t step = count / size, first = (count - step * (size - 1)) / 2;
    for (int64_t i = 0; i < size; i++)
        sample[i] = keys[first + i * step];
    struct ranking ranking;
    rank_few(&ranking, sample, size);
    const int64_t centre = (int64_t)((double)rank * (double)size / (double)count);
    return (struct key_range){key_of_rank(&ranking, max64(centre - margin, 0)),
                              key_of_rank(&ranking, min64(centre + margin, size - 1))};
}

INLINE void count_outside(const key *keys, int64_t count, struct key_range bracket, int64_t *below,
                          int64_t *above) {
    const vec low = splat(bracket.low), high = splat(bracket.high);
    int64_t i = 0, less = 0, greater = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES) {
        less += count_bits(bits_less(vec_load(keys + i), low));
        greater += count_bits(bits_less(high, vec_load(keys + i)));
    }
    *below = less + count_bits(bits_less(vec_load(keys + i), low) & low_bits(count - i));
    *above = greater + count_bits(bits_less(high, vec_load(keys + i)) & low_bits(count - i));
}

/* Compacts the keys within `range` into `to`. Shifting the range to start at KEY_MIN makes the test
 * one comparison. */
INLINE void keep_within(key *to, const key *keys, int64_t count, struct key_range range) {
    const vec shift = vec_subtract(splat(KEY_MIN), splat(range.low), KEY_BYTES);
    const vec top = vec_add(splat(range.high), shift, KEY_BYTES);
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES) {
        const vec v = vec_load(keys + i);
        to += vec_store_bits(to, v, bits_less(top, vec_add(v, shift, KEY_BYTES)) ^ ALL_LANES,
                             KEY_BYTES);
    }
    const vec v = vec_load(keys + i);
    to += vec_store_bits(to, v, ~bits_less(top, vec_add(v, shift, KEY_BYTES)) & low_bits(count - i),
                         KEY_BYTES);
    vec_store(to, v);
}

static key smallest_key(const key *keys, int64_t count) {
    vec least = vec_load(keys + count - LANES);
    for (int64_t i = 0; i < count - LANES; i += LANES)
        least = vec_min(least, vec_load(keys + i), KEY_BYTES);
    return (key)vec_smallest(least, KEY_BYTES);
}

struct occurrence quickselect(const key *keys, int64_t count, int64_t rank, key *spare) {
    if (rank == 0 && count >= LANES)
        return (struct occurrence){smallest_key(keys, count), 0};
    struct key_range range = {KEY_MIN, KEY_MAX};
    int64_t sampling_budget = QUICKSELECT_SAMPLED_READS * count, below, above;
    bool is_stalled = false;
    while (count > QUICKSELECT_RANKED_MOST_KEYS) {
        struct key_range pivots;
        if (sampling_budget < 0)
            pivots = middle_third(range);
        else if (count >= QUICKSELECT_LARGE_SAMPLE_FROM_KEYS)
            pivots = sample_pivots(keys, count, rank, QUICKSELECT_RANKED_MOST_KEYS,
                                   is_stalled ? 0 : QUICKSELECT_LARGE_MARGIN_RANKS);
        else
            pivots = sample_pivots(keys, count, rank, QUICKSELECT_SMALL_SAMPLE_KEYS,
                                   is_stalled ? 0 : QUICKSELECT_SMALL_MARGIN_RANKS);
        sampling_budget -= count;
        count_outside(keys, count, pivots, &below, &above);
        const bool is_below = rank < below, is_above = rank >= count - above;
        const int64_t kept = is_below ? below : is_above ? above : count - below - above;
        rank -= is_below ? 0 : is_above ? count - above : below;
        if (is_below)
            range.high = (key)(pivots.low - 1);
        else if (is_above)
            range.low = (key)(pivots.high + 1);
        else
            range = pivots;
        if (range.low == range.high)
            return (struct occurrence){range.low, rank};
        /* A round that keeps most keys has probably met ties, so the next takes a single pivot. */
        is_stalled = kept > count - count / QUICKSELECT_STALL_DIVISOR && !is_stalled;
        if (kept < count) {
            keep_within(spare, keys, count, range);
            keys = spare;
            count = kept;
        }
    }
    struct ranking ranking;
    rank_few(&ranking, keys, count);
    const key value = key_of_rank(&ranking, rank);
    count_outside(keys, count, (struct key_range){value, value}, &below, &above);
    return (struct occurrence){value, rank - below};
}

int64_t find_occurrence(const key *keys, int64_t count, struct occurrence occurrence) {
    const vec wanted = splat(occurrence.value);
    for (int64_t i = 0; i < count; i += LANES) {
        uint64_t matches = bits_equal(vec_load(keys + i), wanted);
        if (count_bits(matches) > occurrence.earlier) {
            for (; occurrence.earlier > 0; occurrence.earlier--)
                matches &= matches - 1;
            return min64(i + __builtin_ctzll(matches), count - 1);
        }
        occurrence.earlier -= count_bits(matches);
    }
    return count - 1;
}

int64_t count_key(const key *keys, int64_t count, key value) {
    int64_t i = 0, found = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES)
        found += count_bits(bits_equal(vec_load(keys + i), splat(value)));
    return found + count_bits(bits_equal(vec_load(keys + i), splat(value)) & low_bits(count - i));
}
