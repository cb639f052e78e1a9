/* Chooses the algorithm, and serves the lines that fit in the cache by quickselect. */
#include "cpu/order/select/select.h"

#include "cpu/order/select/first_nan.h"
#include "cpu/order/select/quickselect.h"

/* With more answers than this for each line, one sort is quicker than a selection for each. */
enum { MOST_MEDIUM_ANSWERS = 2, MOST_LONG_ANSWERS = 12 };

struct job {
    const struct lines *lines;
    const struct rank_rule *rule;
    int workers;
    key *keys; /* two buffers for each worker */
    struct staging staging;
};

static void select_in_line(const struct job *job, const struct answers *answers, int64_t line,
                           const char *elements, key *keys, key *spare) {
    const struct codec codec = codec_for(answers->input.dtype, false);
    const int64_t length = job->lines->length;
    const int64_t winner = nan_wins(job->rule, codec) ? first_nan(codec, elements, length) : length;
    if (winner < length) {
        answer_with_nan(answers, job->rule, line, winner);
        return;
    }
    load_keys(codec, keys, elements, length);
    const bool skips_nans = job->rule->nans == NAN_IS_SKIPPED && has_nans(codec);
    const int64_t nans = skips_nans ? count_key(keys, length, nan_key(codec)) : 0;
    for (int64_t answer = 0; answer < job->rule->count; answer++) {
        const struct ranks ranks = wanted_ranks(job->rule, answer, length, nans);
        const int64_t low = find_entry(keys, length, select_entry(keys, length, ranks.low, spare));
        const int64_t high =
            ranks.high == ranks.low
                ? low
                : find_entry(keys, length, select_entry(keys, length, ranks.high, spare));
        store_answer(answers, line, answer, low, high, ranks.weight);
    }
}

static void select_share(void *argument, int worker) {
    const struct job *const job = argument;
    const int64_t length = job->lines->length, padded = padded_length(length);
    key *const keys = job->keys + 2 * padded * worker;
    struct group_walk groups;
    groups_start(&groups, job->lines, share_of(job->lines->starts.count, worker, job->workers),
                 job->staging.group_size);
    while (groups_next(&groups)) {
        if (job->staging.memory && answer_with_leading_nans(&groups.group, job->rule))
            continue;
        const struct answers answers = answers_of(&groups.group, job->rule);
        const struct plane rows = staged_lines(&job->staging, worker, &groups.group);
        for (int64_t line = 0; line < groups.group.count; line++)
            select_in_line(job, &answers, line, plane_at(rows, line, 0).data, keys, keys + padded);
    }
}

static opsift_status select_in_medium_lines(struct call *call, const struct lines *lines,
                                            const struct rank_rule *rule) {
    const int64_t count = lines->starts.count, length = lines->length;
    const int64_t cost = count * rule->count * (length * KEY_BYTES * 4 + 4 * KIB);
    struct job job = {
        .lines = lines, .rule = rule, .workers = (int)min64(workers_for(call, cost), count)};
    job.keys = call_scratch(call, 2L * job.workers, padded_length(length) * KEY_BYTES);
    if (!job.keys)
        return OPSIFT_ERROR_MEMORY;
    TRY(make_staging(call, lines, job.workers, &job.staging));
    run_workers(call, job.workers, select_share, &job);
    return OPSIFT_OK;
}

opsift_status select_lines(struct call *call, struct lines *lines, const struct rank_rule *rule) {
    if (lines_are_short(lines, rule))
        return select_in_short_lines(call, lines, rule);
    const bool is_long = lines->length >= SHORTEST_LONG_LINE;
    if (KEY_BITS >= 32 && rule->count > (is_long ? MOST_LONG_ANSWERS : MOST_MEDIUM_ANSWERS))
        return select_in_sorted_lines(call, lines, rule);
    if (is_long)
        return select_in_long_lines(call, lines, rule);
    return select_in_medium_lines(call, lines, rule);
}
