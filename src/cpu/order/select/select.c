/* Chooses the selection algorithm, and itself serves lines of medium length, which fit in the
 * cache: each is copied as keys, quickselect finds the key of the rank, and a scan finds its
 * position. */
#include "cpu/order/select/select.h"

#include "cpu/order/select/first_nan.h"
#include "cpu/order/select/quickselect.h"
#include "cpu/tuning/select.h"

struct medium_selection {
    const struct lines *lines;
    const struct rank_rule *rule;
    int workers;
    key *keys; /* two buffers for each worker */
    struct line_staging staging;
};

static void select_in_line(const struct medium_selection *selection, const struct answers *answers,
                           int64_t line, const char *elements, key *keys, key *spare) {
    const struct codec codec = codec_for(answers->input.dtype, false);
    const int64_t length = selection->lines->length;
    if (nan_wins(selection->rule, codec)) {
        const int64_t position = load_keys_until_nan(answers->input.dtype, keys, elements, length);
        if (position < length) {
            answer_with_nan(answers, selection->rule, line, position);
            return;
        }
    } else {
        load_keys(codec, keys, elements, length);
    }
    const bool skips_nans = selection->rule->nans == NAN_IS_SKIPPED && has_nans(codec);
    const int64_t nans = skips_nans ? count_key(keys, length, nan_key(codec)) : 0;
    for (int64_t answer = 0; answer < selection->rule->count; answer++) {
        const struct ranks ranks = wanted_ranks(selection->rule, answer, length, nans);
        const int64_t low =
            find_occurrence(keys, length, quickselect(keys, length, ranks.low, spare));
        const int64_t high =
            ranks.high == ranks.low
                ? low
                : find_occurrence(keys, length, quickselect(keys, length, ranks.high, spare));
        store_answer(answers, line, answer, low, high, ranks.weight);
    }
}

static void select_share(void *argument, int worker) {
    const struct medium_selection *const selection = argument;
    const int64_t length = selection->lines->length, padded = padded_length(length);
    key *const keys = selection->keys + 2 * padded * worker;
    struct line_group_walk groups;
    start_line_groups(&groups, selection->lines,
                      share_of(selection->lines->starts.count, worker, selection->workers),
                      selection->staging.group_size);
    while (next_line_group(&groups)) {
        if (selection->staging.memory &&
            answer_with_leading_nans(&groups.group, selection->rule, 1))
            continue;
        const struct answers answers = answers_of(&groups.group, selection->rule);
        const struct plane rows = staged_lines(&selection->staging, worker, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++)
            select_in_line(selection, &answers, line, plane_at(rows, line, 0).data, keys,
                           keys + padded);
    }
}

static opsift_status select_in_medium_lines(struct call *call, const struct lines *lines,
                                            const struct rank_rule *rule) {
    const int64_t count = lines->starts.count, length = lines->length;
    const int64_t cost =
        count * rule->count *
        (length * KEY_BYTES * SELECT_MEDIUM_READS + SELECT_MEDIUM_ANSWER_COST_BYTES);
    struct medium_selection selection = {
        .lines = lines, .rule = rule, .workers = (int)min64(workers_for(call, cost), count)};
    selection.keys = call_scratch(call, 2L * selection.workers, padded_length(length) * KEY_BYTES);
    if (!selection.keys)
        return OPSIFT_ERROR_MEMORY;
    TRY(make_staging(call, lines, selection.workers, &selection.staging));
    run_workers(call, selection.workers, select_share, &selection);
    return OPSIFT_OK;
}

opsift_status select_lines(struct call *call, struct lines *lines, const struct rank_rule *rule) {
    if (lines_are_short(lines, rule))
        return select_in_short_lines(call, lines, rule);
    const bool is_long = lines->length >= SELECT_LONG_FROM_ELEMENTS;
    if (KEY_BITS >= 32 &&
        rule->count > (is_long ? SELECT_LONG_MOST_ANSWERS : SELECT_MEDIUM_MOST_ANSWERS))
        return select_in_sorted_lines(call, lines, rule);
    if (is_long)
        return select_in_long_lines(call, lines, rule);
    return select_in_medium_lines(call, lines, rule);
}
