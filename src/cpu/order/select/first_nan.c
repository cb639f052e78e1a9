#include "cpu/order/select/first_nan.h"

/* The start of a line is one part in START_SHARE of it, within these bounds in elements. So looking
 * there costs little beside a selection, even one that many threads share. */
enum { START_SHARE = 16, SHORTEST_START = 32, LONGEST_START = 65536 };

/* Of elements without their signs, only a NaN is above infinity. */
INLINE vec magnitudes_at(const char *elements, int64_t position) {
    return vec_load(elements + position * KEY_BYTES) & splat(KEY_MAX);
}

int64_t first_nan(struct codec codec, const char *elements, int64_t count) {
    enum { STRETCH = 4 * LANES };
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

int64_t first_nan_in_line(const struct group *group, int64_t line, struct range range) {
    const struct group alone = line_of_group(group, line);
    const struct codec codec = codec_for(group->lines->starts.dtypes[LINES_INPUT], false);
    key staging[KEY_BLOCK];
    /* A strided line is copied before it is read, so the steps start small. */
    for (int64_t step = LANES; range.begin < range.end; step = min64(4 * step, KEY_BLOCK)) {
        const int64_t count = min64(step, length_of(range));
        const int64_t position = first_nan(
            codec, contiguous_lines(&alone, range.begin, count, (char *)staging).data, count);
        range.begin += position;
        if (position < count)
            break;
    }
    return range.begin;
}

bool answer_with_leading_nans(const struct group *group, const struct rank_rule *rule) {
    const int64_t length = group->lines->length;
    const struct answers answers = answers_of(group, rule);
    if (length < 2L * SHORTEST_START || !nan_wins(rule, codec_for(answers.input.dtype, false)))
        return false;
    const struct range start = {0, clamp64(length / START_SHARE, SHORTEST_START, LONGEST_START)};
    for (int64_t line = 0; line < group->count; line++) {
        const int64_t position = first_nan_in_line(group, line, start);
        if (position == start.end)
            return false;
        answer_with_nan(&answers, rule, line, position);
    }
    return true;
}
