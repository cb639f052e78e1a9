/* Vector scans for the first NaN of a line. */
#include "cpu/order/select/first_nan.h"

#include "cpu/tuning/select.h"

/* Of elements without their signs, only a NaN is above infinity. */
INLINE vec magnitudes_at(const char *elements, int64_t position) {
    return vec_load(elements + position * KEY_BYTES) & splat(KEY_MAX);
}

int64_t first_nan(struct codec codec, const char *elements, int64_t count) {
    enum { STRETCH = NAN_PROBE_VECTORS_PER_TEST * LANES };
    const vec infinity = splat(codec.infinity);
    int64_t i = 0;
    for (; i + STRETCH <= count; i += STRETCH) {
        vec largest = magnitudes_at(elements, i);
#pragma GCC unroll 3
        for (int64_t next = LANES; next < STRETCH; next += LANES)
            largest = vec_max(largest, magnitudes_at(elements, i + next), KEY_BYTES);
        if (bits_less(infinity, largest))
            break;
    }
    for (; i < count; i += LANES) {
        const vec keys = count - i >= LANES
                             ? load_keys_at(codec, elements, i)
                             : load_keys_part(codec, elements + i * KEY_BYTES, count - i);
        const uint64_t nans = bits_equal(keys, splat(nan_key(codec)));
        if (nans)
            return i + __builtin_ctzll(nans);
    }
    return count;
}

int64_t first_nan_in_line(const struct line_group *group, int64_t line, struct range range) {
    const struct line_group alone = line_of_group(group, line);
    const struct codec codec = codec_for(group->lines->starts.dtypes[LINES_INPUT], false);
    key staging[ORDER_BLOCK_KEYS];
    /* A strided line is copied before it is read. Steps start small, so that little is copied in
     * vain if a NaN comes early. */
    for (int64_t step = LANES; range.begin < range.end;
         step = min64(NAN_PROBE_GROWTH_FACTOR * step, ORDER_BLOCK_KEYS)) {
        const int64_t count = min64(step, length_of(range));
        const int64_t position = first_nan(
            codec, contiguous_lines(&alone, range.begin, count, (char *)staging).data, count);
        range.begin += position;
        if (position < count)
            break;
    }
    return range.begin;
}

bool answer_with_leading_nans(const struct line_group *group, const struct rank_rule *rule) {
    const int64_t length = group->lines->length;
    const struct answers answers = answers_of(group, rule);
    if (length < 2L * NAN_PROBE_FEWEST_ELEMENTS ||
        !nan_wins(rule, codec_for(answers.input.dtype, false)))
        return false;
    const struct range start = {
        0, clamp64(length / NAN_PROBE_DIVISOR, NAN_PROBE_FEWEST_ELEMENTS, NAN_PROBE_MOST_ELEMENTS)};
    for (int64_t line = 0; line < group->count; line++) {
        const int64_t position = first_nan_in_line(group, line, start);
        if (position == start.end)
            return false;
        answer_with_nan(&answers, rule, line, position);
    }
    return true;
}
