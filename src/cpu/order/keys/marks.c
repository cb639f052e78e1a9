#include "cpu/order/keys/marks.h"

#include "cpu/order/keys/fine_keys.h"

/* Elements whose marks are stored together, as whole bytes. */
enum { STEP = LANES < 8 ? 8 : LANES };

struct counters {
    vec below, nans;
};

/* Returns the lanes outside the range. */
INLINE uint64_t mark_vector(struct counters *counters, enum marking marking, struct codec codec,
                            struct bracket range, vec fine) {
    const vmask is_above = vec_less(splat(range.high), fine, KEY_BYTES);
    if (marking == UP_TO_HIGH)
        return mask_bits(is_above, KEY_BYTES);
    const vmask is_below = vec_less(fine, splat(range.low), KEY_BYTES);
    const key infinity = (key)((unsigned_key)codec.infinity + fine_offset(codec));
    counters->below = vec_count_up(counters->below, is_below, KEY_BYTES);
    if (marking == COUNTING_NANS_TOO)
        counters->nans = count_less(counters->nans, splat(infinity), fine);
    return mask_bits(mask_or(is_above, is_below, KEY_BYTES), KEY_BYTES);
}

INLINE void mark_with(struct marks *marks, enum marking marking, struct codec codec,
                      struct bracket range, const char *elements, int64_t count) {
    struct counters counters = {0};
    char *const bytes = (char *)marks->words;
    const int64_t whole = count - count % STEP, word_count = ceil_div(count, WORD_BITS);
    marks->words[word_count - 1] = UINT64_MAX;
#pragma GCC unroll 4
    for (int64_t step = 0; step < whole / STEP; step++) {
        const char *const from = elements + step * STEP * KEY_BYTES;
        __builtin_prefetch(from + PREFETCH_BYTES);
        uint64_t outside = 0;
#pragma GCC unroll 4
        for (int64_t i = 0; i < STEP; i += LANES)
            outside |= mark_vector(&counters, marking, codec, range,
                                   fine_keys_of(codec, vec_load(from + i * KEY_BYTES)))
                       << i;
        store_integer(bytes + step * (STEP / 8), (int64_t)outside, STEP / 8);
    }
    marks->below = marks->nans = 0;
    for (int64_t i = whole; i < count; i += LANES) {
        const int64_t lanes = min64(LANES, count - i);
        struct counters last = {0};
        const vec fine =
            fine_keys_of(codec, vec_load_part(elements + i * KEY_BYTES, lanes * KEY_BYTES));
        const uint64_t inside = ~mark_vector(&last, marking, codec, range, fine) & low_bits(lanes);
        marks->words[word_count - 1] ^= inside << i % WORD_BITS;
        marks->below += count_bits(bits_less((vec){0}, last.below) & low_bits(lanes));
        marks->nans += count_bits(bits_less((vec){0}, last.nans) & low_bits(lanes));
    }
    marks->below += marking == UP_TO_HIGH ? 0 : sum_of_lanes(counters.below);
    marks->nans += marking == COUNTING_NANS_TOO ? sum_of_lanes(counters.nans) : 0;
    int64_t found = 0;
    for (int64_t i = 0; i < word_count; i++) {
        marks->words[i] = ~marks->words[i];
        found += count_bits(marks->words[i]);
    }
    marks->positions.count = found;
}

void mark_block(struct marks *marks, enum marking marking, struct codec codec, struct bracket range,
                const char *elements, int64_t count) {
    if (marking == UP_TO_HIGH)
        mark_with(marks, UP_TO_HIGH, codec, range, elements, count);
    else if (marking == COUNTING_BELOW)
        mark_with(marks, COUNTING_BELOW, codec, range, elements, count);
    else
        mark_with(marks, COUNTING_NANS_TOO, codec, range, elements, count);
}

void copy_marked(char *to, int64_t most, struct marks *marks, const char *elements, int64_t count) {
    list_bits(marks->words, ceil_div(count, WORD_BITS), &marks->positions);
    const uint16_t *const at = marks->positions.at;
    int64_t i = 0;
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
