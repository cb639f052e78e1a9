#include "cpu/order/first_nan.h"

/* The start of a line is one part in START_SHARE of it, within these bounds in elements. So looking
 * there costs little beside a selection, even one that many threads share. */
enum { START_SHARE = 16, SHORTEST_START = 32, LONGEST_START = 65536 };

int64_t first_nan(struct codec codec, const char *elements, int64_t count) {
    const vec nan = splat(nan_key(codec));
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const uint64_t nans = bits_equal(load_keys_at(codec, elements, i), nan);
        if (nans)
            return i + __builtin_ctzll(nans);
    }
    const uint64_t nans =
        bits_equal(load_keys_part(codec, elements + i * KEY_BYTES, count - i), nan);
    return nans ? i + __builtin_ctzll(nans) : count;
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
