/* Vectorised quickselect with two pivots. Each round takes pivots from a sample, on either
 * side of where the rank should be. It counts the keys below and above them, and keeps only the
 * part that holds the rank. For rank 3 with the pivots 4 and 6:
 *
 *     keys   8 5 1 6 9 4 2      2 below, 2 above      next round: rank 1 in 5 6 4
 *
 * As in introselect, sampling is given up if it makes too little progress. The pivots then divide
 * the range of possible keys in three, which bounds the rounds by the bits of a key. */
#include "cpu/order/select/quickselect.h"

#include "cpu/order/keys/sorting_network.h"
#include "cpu/tuning/select.h"

enum { RANKED_MOST_KEYS = QUICKSELECT_RANKED_MOST_VECTORS * LANES };

/* The largest key that has at most `rank` keys below it, among a constant number of vectors. It
 * compares all pairs. Keys from `count` on must be KEY_MAX, so that they need not be counted. */
INLINE key key_of_rank(const key *keys, int vectors, int64_t count, int64_t rank) {
    enum { STEP_KEYS = LANES < 8 ? LANES : 8 };
    vec own[QUICKSELECT_RANKED_MOST_VECTORS] = {0}, less[QUICKSELECT_RANKED_MOST_VECTORS][2] = {0};
    UNROLLED
    for (int64_t v = 0; v < vectors; v++)
        own[v] = vec_load(keys + v * LANES);
    for (const key *step = keys; step < keys + count; step += STEP_KEYS) {
        UNROLLED
        for (int i = 0; i < STEP_KEYS; i++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                less[v][i % 2] = count_less(less[v][i % 2], splat(step[i]), own[v]);
        }
    }
    vec best = splat(KEY_MIN);
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        const vmask is_past =
            vec_less(splat(rank), vec_add(less[v][0], less[v][1], KEY_BYTES), KEY_BYTES);
        best = vec_select(is_past, best, vec_max(best, own[v], KEY_BYTES), KEY_BYTES);
    }
    return (key)vec_largest(best, KEY_BYTES);
}

/* For as many keys as need the last of a constant number of vectors. */
INLINE struct occurrence select_among_few(const key *keys, int vectors, int64_t count,
                                          int64_t rank) {
    _Alignas(VEC_BYTES) key padded[RANKED_MOST_KEYS];
    UNROLLED
    for (int64_t i = 0; i < (int64_t)vectors * LANES; i += LANES)
        vec_store(padded + i,
                  i + LANES < (int64_t)vectors * LANES
                      ? vec_load(keys + i)
                      : vec_select(vec_less(vec_iota(KEY_BYTES), splat(count - i), KEY_BYTES),
                                   vec_load(keys + i), splat(KEY_MAX), KEY_BYTES));
    /* Stopping at `count` costs a mispredicted branch, which pays only with many lanes. */
    const key value =
        key_of_rank(padded, vectors, LANES > 16 ? count : (int64_t)vectors * LANES, rank);
    UNROLLED
    for (int64_t i = 0; i < (int64_t)vectors * LANES; i += LANES)
        rank -= count_bits(bits_less(vec_load(padded + i), splat(value)));
    return (struct occurrence){value, rank};
}

/* The sample is NETWORK_VECTORS evenly spaced vectors of keys, as the rows of a table. A network
 * sorts each column, with no shuffle. The keys of a row then scatter around one quantile, and their
 * median is nearly as good an estimate of it as a sort of the whole table would give:
 *
 *     sample   7 2 9      sorted columns   1 2 3      medians   2
 *              1 8 3                       4 5 6                5
 *              4 5 6                       7 8 9                8
 *
 * A place among the rows may lie between two. The nearest row then gives a key to that side of its
 * median. Places count in ROW_STEPS to a row, and the middle of the first row is half of that. */
enum { ROW_STEPS = QUICKSELECT_STEPS_PER_ROW, PLACES = NETWORK_VECTORS * ROW_STEPS };

INLINE key key_at_place(const union lanes *rows, uint64_t place) {
    enum { SPREAD = QUICKSELECT_ROW_SPREAD_ROWS * ROW_STEPS };
    const uint64_t rank = LANES * ((SPREAD - ROW_STEPS) / 2 + place % ROW_STEPS) / SPREAD;
    return key_of_rank(rows[place / ROW_STEPS].each, 1, LANES, (int64_t)rank);
}

/* The error of a pivot falls with the root of the number of columns. */
INLINE uint64_t margin_steps(int64_t count) {
    const double root = __builtin_sqrt(LANES);
    return count > (int64_t)QUICKSELECT_FEW_VECTORS * LANES
               ? (uint64_t)(QUICKSELECT_MARGIN_STEPS / root)
               : (uint64_t)(QUICKSELECT_FEW_MARGIN_STEPS / root);
}

/* Pivots `margin` steps to each side of where `rank` falls in the sample. One that would lie beyond
 * the sample is the end of `range`. With a margin of 0 they are one key, and the round is sure to
 * make progress. */
INLINE struct key_range sample_pivots(const key *keys, int64_t count, int64_t rank,
                                      struct key_range range, uint64_t margin) {
    const uint64_t place = (uint64_t)rank * PLACES / (uint64_t)count,
                   span = (uint64_t)(count - LANES);
    vec v[NETWORK_VECTORS];
    union lanes rows[NETWORK_VECTORS];
    UNROLLED
    for (uint64_t i = 0; i < NETWORK_VECTORS; i++)
        v[i] = vec_load(keys + span * (2 * i + 1) / (2UL * NETWORK_VECTORS));
    sort_lanes_in_registers(v, NETWORK_VECTORS);
    UNROLLED
    for (int i = 0; i < NETWORK_VECTORS; i++)
        vec_store(rows[i].each, v[i]);
    const key low = place < margin ? range.low : key_at_place(rows, place - margin);
    const key high = place + margin >= PLACES ? range.high : key_at_place(rows, place + margin);
    return (struct key_range){(key)min64(low, high), high};
}

INLINE struct split count_around(const key *keys, int64_t count, struct key_range range) {
    const vec low = splat(range.low), high = splat(range.high);
    int64_t i = 0, below = 0, above = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES) {
        below += count_bits(bits_less(vec_load(keys + i), low));
        above += count_bits(bits_less(high, vec_load(keys + i)));
    }
    below += count_bits(bits_less(vec_load(keys + i), low) & low_bits(count - i));
    above += count_bits(bits_less(high, vec_load(keys + i)) & low_bits(count - i));
    return (struct split){below, count - below - above};
}

struct split count_within(const key *keys, int64_t count, struct key_range range) {
    return count_around(keys, count, range);
}

/* Compacts the keys within `range` into `to`. Shifting the range to start at KEY_MIN makes the test
 * one comparison. A constant `counts_below` specialises the loop. */
INLINE struct split compact(key *to, const key *keys, int64_t count, struct key_range range,
                            bool counts_below) {
    const vec low = splat(range.low), shift = vec_subtract(splat(KEY_MIN), low, KEY_BYTES);
    const vec top = vec_add(splat(range.high), shift, KEY_BYTES);
    struct split split = {0, 0};
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i + LANES <= count; i += LANES) {
        const vec v = vec_load(keys + i);
        split.below += counts_below ? count_bits(bits_less(v, low)) : 0;
        split.within +=
            vec_store_bits(to + split.within, v,
                           bits_less(top, vec_add(v, shift, KEY_BYTES)) ^ ALL_LANES, KEY_BYTES);
    }
    if (i < count) {
        const vec v = vec_load(keys + i);
        const uint64_t lanes = low_bits(count - i);
        split.below += counts_below ? count_bits(bits_less(v, low) & lanes) : 0;
        split.within += vec_store_bits(
            to + split.within, v, ~bits_less(top, vec_add(v, shift, KEY_BYTES)) & lanes, KEY_BYTES);
    }
    return split;
}

struct split keep_within(key *to, const key *keys, int64_t count, struct key_range range) {
    return compact(to, keys, count, range, true);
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
    const int64_t room = count;
    int64_t sampling_budget = QUICKSELECT_SAMPLED_READS * count;
    bool is_stalled = false;
    while (count > RANKED_MOST_KEYS) {
        const struct key_range pivots =
            sampling_budget < 0
                ? middle_third(range)
                : sample_pivots(keys, count, rank, range, is_stalled ? 0 : margin_steps(count));
        sampling_budget -= count;
        /* The rank is usually between the pivots, so those keys are kept in the same read that
         * counts them, if there is room to do so without overwriting any. */
        key *const vacant = keys != spare ? spare : spare + padded_length(count);
        const bool keeps_at_once =
            pivots.low < pivots.high && (keys != spare || padded_length(count) + count <= room);
        const struct split split = keeps_at_once ? compact(vacant, keys, count, pivots, true)
                                                 : count_around(keys, count, pivots);
        const int64_t up_to_high = split.below + split.within;
        const bool is_between = split.below <= rank && rank < up_to_high;
        int64_t kept;
        if (is_between) {
            range = pivots;
            rank -= split.below;
            kept = split.within;
        } else if (rank < split.below) {
            range.high = (key)(pivots.low - 1);
            kept = split.below;
        } else {
            range.low = (key)(pivots.high + 1);
            rank -= up_to_high;
            kept = count - up_to_high;
        }
        if (range.low == range.high)
            return (struct occurrence){range.low, rank};
        /* A round that keeps most keys has probably met ties, so the next takes a single pivot. */
        is_stalled = kept > count - count / QUICKSELECT_STALL_DIVISOR && !is_stalled;
        if (kept == count)
            continue;
        key *const to = keeps_at_once ? vacant : spare;
        if (!(keeps_at_once && is_between))
            compact(to, keys, count, range, false);
        keys = to;
        count = kept;
    }
    UNROLLED
    for (int vectors = 1; vectors < QUICKSELECT_RANKED_MOST_VECTORS; vectors++)
        if (count <= (int64_t)vectors * LANES)
            return select_among_few(keys, vectors, count, rank);
    return select_among_few(keys, QUICKSELECT_RANKED_MOST_VECTORS, count, rank);
}

int64_t find_occurrence(const key *keys, int64_t count, struct occurrence occurrence) {
    enum { STRETCH = FIND_VECTORS_PER_TEST * LANES < 64 ? FIND_VECTORS_PER_TEST * LANES : 64 };
    const vec wanted = splat(occurrence.value);
    for (int64_t i = 0; i < count;) {
        const int64_t first = i;
        uint64_t matches = 0;
        if (i + STRETCH <= count) {
#pragma GCC unroll 8
            for (int64_t lane = 0; lane < STRETCH; lane += LANES)
                matches |= bits_equal(vec_load(keys + i + lane), wanted) << lane;
            i += STRETCH;
        } else {
            for (; i < count; i += LANES)
                matches |= bits_equal(vec_load(keys + i), wanted) << (i - first);
        }
        if (count_bits(matches) > occurrence.earlier) {
            for (; occurrence.earlier > 0; occurrence.earlier--)
                matches &= matches - 1;
            return min64(first + __builtin_ctzll(matches), count - 1);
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
