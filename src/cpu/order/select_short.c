/* Selection in short lines. A tile holds a line in each lane, so one pass of a sorting network
 * serves a whole vector of lines, with no shuffle and no branch on the data. */
#include "cpu/order/select.h"

struct job {
    const struct lines *lines;
    const struct rank_rule *rule;
    int workers;
    struct network network;
};

struct tile {
    int64_t length;
    vec keys[LONGEST_NETWORK], sorted[LONGEST_NETWORK];
};

static void run_network(const struct network *network, vec *rows) {
    const struct exchange *const end = network->exchanges + MOST_EXCHANGES;
#pragma GCC unroll 2
    for (const struct exchange *exchange = end - network->count; exchange < end; exchange++) {
        vec *const low = &rows[exchange->low], *const high = &rows[exchange->high];
        const vec a = *low, b = *high;
        *low = vec_min(a, b, KEY_BYTES);
        *high = vec_max(a, b, KEY_BYTES);
    }
}

/* In each lane, the position of the entry of a stable sort that has this key and this rank. */
static union lanes find_entries(const struct tile *tile, vec wanted, vec rank) {
    vec seen = {0}, position = {0};
    for (int64_t i = 0; i < tile->length; i++)
        seen = count_less(seen, tile->keys[i], wanted);
    rank = vec_add(rank, splat(1), KEY_BYTES);
    for (int64_t i = 0; i < tile->length - 1; i++) {
        seen = count_equal(seen, tile->keys[i], wanted);
        position = count_less(position, seen, rank);
    }
    return (union lanes){position};
}

static void answer_alike(const struct job *job, const struct tile *tile, struct answers answers,
                         int64_t count, int64_t answer) {
    const struct ranks ranks = wanted_ranks(job->rule, answer, tile->length, 0);
    const union lanes low = find_entries(tile, tile->sorted[ranks.low], splat(ranks.low));
    const union lanes high = ranks.high == ranks.low
                                 ? low
                                 : find_entries(tile, tile->sorted[ranks.high], splat(ranks.high));
    for (int64_t line = 0; line < count; line++)
        store_answer(&answers, line, answer, low.each[line], high.each[line], ranks.weight);
}

/* NaNs give each line ranks of its own. */
static void answer_each(const struct job *job, const struct tile *tile, struct answers answers,
                        int64_t count, int64_t answer, union lanes nans) {
    union lanes rank[2] = {0}, wanted[2] = {0};
    double weights[LANES];
    for (int64_t line = 0; line < count; line++) {
        const struct ranks ranks = wanted_ranks(job->rule, answer, tile->length, nans.each[line]);
        weights[line] = ranks.weight;
        for (int end = 0; end < 2; end++) {
            const int64_t at = end ? ranks.high : ranks.low;
            const union lanes sorted = {tile->sorted[at]};
            rank[end].each[line] = (key)at;
            wanted[end].each[line] =
                at < tile->length - nans.each[line] ? sorted.each[line] : KEY_MAX;
        }
    }
    const union lanes low = find_entries(tile, wanted[0].all, rank[0].all);
    const union lanes high = find_entries(tile, wanted[1].all, rank[1].all);
    for (int64_t line = 0; line < count; line++)
        store_answer(&answers, line, answer, low.each[line], high.each[line], weights[line]);
}

static void select_in_group(const struct job *job, const struct group *group, struct tile *tile) {
    const struct answers answers = answers_of(group, job->rule);
    const struct codec codec = codec_for(answers.input.dtype, false);
    load_tile(tile->keys, group);
    union lanes nans = {0};
    for (int64_t i = 0; i < tile->length; i++) {
        tile->sorted[i] = tile->keys[i] = keys_of(codec, tile->keys[i]);
        nans.all = count_equal(nans.all, tile->keys[i], splat(KEY_MAX));
    }
    run_network(&job->network, tile->sorted);
    const bool ranks_differ = counts_nans(job->rule, codec) &&
                              (bits_less((vec){0}, nans.all) & low_bits(group->count)) != 0;
    for (int64_t answer = 0; answer < job->rule->count; answer++) {
        if (ranks_differ)
            answer_each(job, tile, answers, group->count, answer, nans);
        else
            answer_alike(job, tile, answers, group->count, answer);
    }
}

static void select_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct tile tile;
    tile.length = job->lines->length;
    struct group_walk groups;
    groups_start(&groups, job->lines,
                 share_in_units(job->lines->starts.count, LANES, worker, job->workers), LANES);
    while (groups_next(&groups))
        select_in_group(job, &groups.group, &tile);
}

opsift_status select_in_short_lines(struct call *call, const struct lines *lines,
                                    const struct rank_rule *rule) {
    const int64_t length = lines->length;
    struct job job;
    job.lines = lines;
    job.rule = rule;
    job.workers = workers_for(call, lines->starts.count * (length * KEY_BYTES * 8 + 64));
    struct range needed = {0, length};
    if (rule->count == 1 && rule->nans != NAN_IS_SKIPPED) {
        const struct ranks ranks = wanted_ranks(rule, 0, length, 0);
        needed = (struct range){ranks.low, ranks.high + 1};
    }
    build_network(&job.network, length, needed);
    run_workers(call, job.workers, select_share, &job);
    return OPSIFT_OK;
}
