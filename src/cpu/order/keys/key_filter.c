/* Stream compaction of the elements whose keys are within a range, by way of a bitmap. */
#include "cpu/order/keys/key_filter.h"

#include "cpu/order/keys/lossless_keys.h"
#include "cpu/tuning/select.h"

/* Elements whose bits are stored together, as whole bytes. */
enum { STEP_ELEMENTS = LANES < 8 ? 8 : LANES };

struct lane_counts {
    vec below, nans;
};

/* Returns the lanes outside the range. */
INLINE uint64_t filter_vector(struct lane_counts *counters, enum filter_mode mode,
                              struct codec codec, struct key_range range, vec lossless) {
    const vmask is_above = vec_less(splat(range.high), lossless, KEY_BYTES);
    if (mode == UP_TO_HIGH)
        return mask_bits(is_above, KEY_BYTES);
    const vmask is_below = vec_less(lossless, splat(range.low), KEY_BYTES);
    const key infinity = (key)((unsigned_key)codec.infinity + lossless_offset(codec));
    counters->below = vec_count_up(counters->below, is_below, KEY_BYTES);
    if (mode == COUNTING_NANS_TOO)
        counters->nans = count_less(counters->nans, splat(infinity), lossless);
    return mask_bits(mask_or(is_above, is_below, KEY_BYTES), KEY_BYTES);
}

/* Comparisons yield the lanes outside the range, so the words hold those bits until they are
 * inverted at the end. A constant `mode` specialises the loop. */
INLINE void filter_in_mode(struct range_matches *matches, enum filter_mode mode, struct codec codec,
                           struct key_range range, const char *elements, int64_t count) {
    struct lane_counts counters = {0};
    char *const bytes = (char *)matches->words;
    const int64_t whole = count - count % STEP_ELEMENTS, word_count = ceil_div(count, WORD_BITS);
    matches->words[word_count - 1] = UINT64_MAX;
#pragma GCC unroll 4
    for (int64_t step = 0; step < whole / STEP_ELEMENTS; step++) {
        const char *const from = elements + step * STEP_ELEMENTS * KEY_BYTES;
        __builtin_prefetch(from + ORDER_PREFETCH_BYTES);
        uint64_t outside = 0;
#pragma GCC unroll 4
        for (int64_t i = 0; i < STEP_ELEMENTS; i += LANES)
            outside |= filter_vector(&counters, mode, codec, range,
                                     lossless_keys_of(codec, vec_load(from + i * KEY_BYTES)))
                       << i;
        store_integer(bytes + step * (STEP_ELEMENTS / 8), (int64_t)outside, STEP_ELEMENTS / 8);
    }
    matches->below = matches->nans = 0;
    for (int64_t i = whole; i < count; i += LANES) {
        const int64_t lanes = min64(LANES, count - i);
        struct lane_counts last = {0};
        const vec lossless =
            lossless_keys_of(codec, vec_load_part(elements + i * KEY_BYTES, lanes * KEY_BYTES));
        const uint64_t inside =
            ~filter_vector(&last, mode, codec, range, lossless) & low_bits(lanes);
        matches->words[word_count - 1] ^= inside << i % WORD_BITS;
        matches->below += count_bits(bits_less((vec){0}, last.below) & low_bits(lanes));
        matches->nans += count_bits(bits_less((vec){0}, last.nans) & low_bits(lanes));
    }
    matches->below += mode == UP_TO_HIGH ? 0 : sum_of_lanes(counters.below);
    matches->nans += mode == COUNTING_NANS_TOO ? sum_of_lanes(counters.nans) : 0;
    int64_t found = 0;
    for (int64_t i = 0; i < word_count; i++) {
        matches->words[i] = ~matches->words[i];
        found += count_bits(matches->words[i]);
    }
    matches->positions.count = found;
}

void filter_block(struct range_matches *matches, enum filter_mode mode, struct codec codec,
                  struct key_range range, const char *elements, int64_t count) {
    if (mode == UP_TO_HIGH)
        filter_in_mode(matches, UP_TO_HIGH, codec, range, elements, count);
    else if (mode == COUNTING_BELOW)
        filter_in_mode(matches, COUNTING_BELOW, codec, range, elements, count);
    else
        filter_in_mode(matches, COUNTING_NANS_TOO, codec, range, elements, count);
}

void copy_matches(char *to, int64_t most, struct range_matches *matches, const char *elements,
                  int64_t count) {
    list_bits(matches->words, ceil_div(count, WORD_BITS), &matches->positions);
    const uint16_t *const at = matches->positions.at;
    int64_t i = 0;
    if (VEC_BYTES >= 32 && LANES >= 8 && most * FILTER_DENSE_ELEMENTS_PER_MATCH > count) {
        const char *const bits = (const char *)matches->words;
        for (int64_t from = 0; from + LANES <= count && i + LANES <= most; from += LANES)
            i += vec_store_bits(to + i * KEY_BYTES, vec_load(elements + from * KEY_BYTES),
                                load_unsigned(bits + (uint64_t)from / 8, STEP_ELEMENTS / 8),
                                KEY_BYTES);
    }
#pragma GCC unroll 2
    for (; i + QUAD_BYTES / KEY_BYTES <= most; i += QUAD_BYTES / KEY_BYTES) {
        quad got = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < QUAD_BYTES / KEY_BYTES; lane++)
            got = quad_with(got, lane, elements + (int64_t)at[i + lane] * KEY_BYTES, KEY_BYTES);
        quad_store(to + i * KEY_BYTES, got);
    }
    for (; i < most; i++)
        copy_bytes(to + i * KEY_BYTES, elements + (int64_t)at[i] * KEY_BYTES, KEY_BYTES);
}

void copy_elements_with_key(char *to, int64_t most, struct codec codec, const char *elements,
                            int64_t count, key wanted) {
    int64_t found = 0, i = 0;
    for (; i + LANES <= count && found + LANES <= most; i += LANES) {
        const vec v = vec_load(elements + i * KEY_BYTES);
        found += vec_store_bits(to + found * KEY_BYTES, v,
                                bits_equal(keys_of(codec, v), splat(wanted)), KEY_BYTES);
    }
    for (; i < count && found < most; i += LANES) {
        const int64_t lanes = min64(LANES, count - i);
        uint64_t matches =
            low_bits(lanes) &
            bits_equal(splat(wanted), lanes == LANES
                                          ? load_keys_at(codec, elements, i)
                                          : load_keys_part(codec, elements + i * KEY_BYTES, lanes));
        for (; matches && found < most; matches &= matches - 1)
            copy_bytes(to + found++ * KEY_BYTES,
                       elements + (i + __builtin_ctzll(matches)) * KEY_BYTES, KEY_BYTES);
    }
}
