/* Scans for the first NaN of a line. */
#include "cpu/order/select/first_nan.h"

#include "cpu/tuning/select.h"

enum { STRETCH = NAN_PROBE_VECTORS_PER_TEST * LANES };

/* What codec_for() gives for an ascending float, with the fields that are constant in plain
 * sight of the compiler. */
INLINE struct codec float_codec(opsift_dtype dtype) {
    return (struct codec){.infinity = (key)dtype_infinity_bits(dtype)};
}

/* Of elements without their signs, only a NaN is above infinity. */
INLINE vec magnitudes_at(const char *elements, int64_t position) {
    return vec_load(elements + position * KEY_BYTES) & splat(KEY_MAX);
}

/* A bit for each of the first NAN_PROBE_FEWEST_ELEMENTS, set if it is a NaN. */
INLINE uint64_t leading_nans(struct codec codec, const char *elements) {
    uint64_t nans = 0;
#pragma GCC unroll 16
    for (int64_t i = 0; i < NAN_PROBE_FEWEST_ELEMENTS; i += LANES)
        nans |= bits_less(splat(codec.infinity), magnitudes_at(elements, i)) << i;
    return nans;
}

/* The position of the first NaN among contiguous elements, or `count`. A constant `stores` says
 * whether the keys up to there are stored as well. */
INLINE int64_t scan(struct codec codec, bool stores, key *keys, const char *elements,
                    int64_t count) {
    int64_t i = 0;
    for (; i + STRETCH <= count; i += STRETCH) {
        vec largest = {0};
#pragma GCC unroll 8
        for (int64_t next = i; next < i + STRETCH; next += LANES) {
            const vec v = vec_load(elements + next * KEY_BYTES), magnitude = v & splat(KEY_MAX);
            largest = vec_max(largest, magnitude, KEY_BYTES);
            if (stores) {
                __builtin_prefetch(elements + next * KEY_BYTES + ORDER_PREFETCH_BYTES);
                vec_store(keys + next, vec_select(vec_less(v, (vec){0}, KEY_BYTES),
                                                  vec_subtract((vec){0}, magnitude, KEY_BYTES),
                                                  magnitude, KEY_BYTES));
            }
        }
        if (bits_less(splat(codec.infinity), largest))
            break;
    }
    for (; i < count; i += LANES) {
        const vec own = count - i >= LANES
                            ? load_keys_at(codec, elements, i)
                            : load_keys_part(codec, elements + i * KEY_BYTES, count - i);
        if (stores)
            vec_store(keys + i, own);
        const uint64_t nans = bits_equal(own, splat(KEY_MAX));
        if (nans)
            return i + __builtin_ctzll(nans);
    }
    return count;
}

/* Where NaNs are common, the first few vectors settle it with no branch that is hard to predict. */
INLINE int64_t first_nan(struct codec codec, bool stores, key *keys, const char *elements,
                         int64_t count) {
    const uint64_t nans =
        count >= max64(NAN_PROBE_FEWEST_ELEMENTS, LANES) ? leading_nans(codec, elements) : 0;
    return nans ? __builtin_ctzll(nans) : scan(codec, stores, keys, elements, count);
}

int64_t load_keys_until_nan(opsift_dtype dtype, key *keys, const char *elements, int64_t count) {
    return first_nan(float_codec(dtype), true, keys, elements, count);
}

INLINE int64_t first_nan_in_row(struct codec codec, struct plane row, struct range range) {
    if (row.col_stride == KEY_BYTES)
        return range.begin +
               first_nan(codec, false, NULL, plane_at(row, 0, range.begin).data, length_of(range));
    while (range.begin < range.end &&
           (load_signed(plane_at(row, 0, range.begin).data, KEY_BYTES) & KEY_MAX) <= codec.infinity)
        range.begin++;
    return range.begin;
}

int64_t first_nan_in_line(const struct line_group *group, int64_t line, struct range range) {
    const struct plane input = group_plane(group, LINES_INPUT);
    return first_nan_in_row(float_codec(input.dtype), plane_at(input, line, 0), range);
}

bool answer_with_leading_nans(const struct line_group *group, const struct rank_rule *rule,
                              int workers) {
    const int64_t length = group->lines->length;
    const struct answers answers = answers_of(group, rule);
    const struct codec codec = codec_for(answers.input.dtype, false);
    if (length < 2L * NAN_PROBE_FEWEST_ELEMENTS || !nan_wins(rule, codec))
        return false;
    const int64_t probed = min64(length / NAN_PROBE_DIVISOR, NAN_PROBE_MOST_ELEMENTS);
    const struct range start = {0, max64(probed / workers, NAN_PROBE_FEWEST_ELEMENTS)};
    for (int64_t line = 0; line < group->count; line++) {
        const int64_t position = first_nan_in_row(codec, plane_at(answers.input, line, 0), start);
        if (position == start.end)
            return false;
        answer_with_nan(&answers, rule, line, position);
    }
    return true;
}
