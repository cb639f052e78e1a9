/* Floyd-Rivest selection. Two pivots from a sample, the bracket, almost surely enclose the wanted
 * rank. One read of the line counts the keys below the bracket and keeps the few inside, and
 * quickselect finishes among those.
 *
 * For the median of a million keys, the sample has 5,000. The pivots lie 109 ranks to each side of
 * its middle, so about 4% of the line is kept. */
#include "cpu/order/select/floyd_rivest.h"

#include "cpu/order/keys/sampling.h"
#include "cpu/order/select/bracket.h"
#include "cpu/order/select/first_nan.h"
#include "cpu/tuning/select.h"

/* In proportion to length^(2/3), up to a limit. Long lines have a cube root above 16. */
static int64_t sample_size_for(int64_t length) {
    int64_t root = 16;
    while (root * root * root < length &&
           root * root < (int64_t)FLOYD_RIVEST_SAMPLE_DIVISOR * FLOYD_RIVEST_SAMPLE_MOST_KEYS)
        root++;
    return root * root / FLOYD_RIVEST_SAMPLE_DIVISOR;
}

static int64_t capacity_for(int64_t length, int64_t sample_size) {
    const int64_t widest =
        2 * margin_for(sample_size / 2, sample_size, FLOYD_RIVEST_MARGIN_DEVIATIONS);
    return (widest + margin_for(widest, sample_size, FLOYD_RIVEST_CAPACITY_DEVIATIONS)) *
           (length / sample_size);
}

struct floyd_rivest *make_floyd_rivest(struct call *call, const struct floyd_rivest_job *job,
                                       struct teams teams) {
    const int64_t length = job->lines->length, sample_size = sample_size_for(length);
    const int64_t capacity = capacity_for(length, sample_size),
                  blocks = ceil_div(length, PARTITION_BLOCK_ELEMENTS);
    const int64_t partitions = job->group_size * job->rule->count, all = teams.count * partitions;
    /* With as many searches as workers, each worker has whole ones to do. */
    const int leaders = (int)min64(teams.workers, partitions);
    const bool narrows = (teams.workers - leaders) * capacity >= SEARCH_TOLERATED_WAITING_KEYS;
    const bool shares_searches = narrows || (job->precedes_collection && teams.workers > 1);
    const int64_t kept_room = padded_length(max64(capacity, sample_size));
    const int64_t key_room =
        (partitions + leaders) * kept_room + job->group_size * padded_length(sample_size);
    const int64_t staged =
        lines_are_contiguous(job->lines)
            ? 0
            : teams.workers * job->group_size * staging_pitch(PARTITION_BLOCK_ELEMENTS);

    struct floyd_rivest *const states = call_scratch(call, teams.count, sizeof *states);
    struct partition *const partition = call_scratch(call, all, sizeof *partition);
    struct search *const searches = call_scratch(call, all, sizeof *searches);
    struct search_share *const shares = call_scratch(call, all * teams.workers, sizeof *shares);
    struct block_tally *const tallies = call_scratch(call, all * blocks, sizeof *tallies);
    struct worker_partition *const parts = call_scratch(call, all * teams.workers, sizeof *parts);
    key *keys = call_scratch(call, teams.count * key_room, KEY_BYTES);
    char *const staging = call_scratch(call, teams.count, staged);
    if (!states || !partition || !searches || !shares || !tallies || !parts || !keys || !staging)
        return NULL;
    for (int64_t team = 0, at = 0; team < teams.count; team++, keys += key_room) {
        states[team] =
            (struct floyd_rivest){.job = *job,
                                  .pass = {.codec = job->codec,
                                           .counts_nans = counts_nans(job->rule, job->codec),
                                           .partitions = partition + at,
                                           .capacity = capacity,
                                           .workers = teams.workers,
                                           .staging = staging + team * staged},
                                  .searches = searches + at,
                                  .leaders = leaders,
                                  .narrows = narrows,
                                  .sample_size = sample_size,
                                  .samples = keys + (partitions + leaders) * kept_room};
        for (int64_t i = 0; i < partitions; i++, at++) {
            partition[at] = (struct partition){.line = i / job->rule->count,
                                               .tallies = tallies + at * blocks,
                                               .parts = parts + at * teams.workers,
                                               .kept = keys + i * kept_room};
            searches[at] =
                (struct search){.pass = &states[team].pass,
                                .partition = partition + at,
                                .shares = shares_searches ? shares + at * teams.workers : NULL,
                                .spare = keys + (partitions + i % leaders) * kept_room};
        }
    }
    return states;
}

static key *sample_of(const struct floyd_rivest *state, int64_t line) {
    return state->samples + line * padded_length(state->sample_size);
}

static void sample_share(void *argument, int worker) {
    const struct floyd_rivest *const state = argument;
    const struct line_group *const group = state->pass.group;
    if (!group)
        return;
    const struct plane input = group_plane(group, LINES_INPUT);
    const struct range share =
        share_in_units(state->sample_size, LANES, worker, state->pass.workers);
    const double stretch = (double)group->lines->length / (double)state->sample_size;
    for (int64_t first = share.begin; first < share.end; first += FLOYD_RIVEST_SAMPLE_BATCH_KEYS) {
        const int64_t count = min64(FLOYD_RIVEST_SAMPLE_BATCH_KEYS, share.end - first);
        int64_t positions[FLOYD_RIVEST_SAMPLE_BATCH_KEYS];
        for (int64_t i = 0; i < FLOYD_RIVEST_SAMPLE_BATCH_KEYS; i++)
            positions[i] = sampled_position(first + i, stretch);
        for (int64_t line = 0; line < group->count; line++) {
            key *const sample = sample_of(state, line) + first;
            for (int64_t i = 0; i < count; i++)
                copy_bytes(sample + i, plane_at(input, line, positions[i]).data, KEY_BYTES);
        }
    }
    for (int64_t line = 0; line < group->count; line++) {
        key *const sample = sample_of(state, line);
        for (int64_t i = share.begin; i < share.end; i += LANES)
            vec_store(sample + i, load_keys_at(state->pass.codec, (const char *)sample, i));
    }
}

static int64_t answer_of(const struct floyd_rivest *state, const struct search *search) {
    return (search - state->searches) % state->job.rule->count;
}

static struct key_range bracket_from_sample(const struct floyd_rivest *state,
                                            const struct search *search, int deviations) {
    const struct rank_rule *const rule = state->job.rule;
    const key *const sample = sample_of(state, search->partition->line);
    const int64_t size = state->sample_size;
    const int64_t nans = state->pass.counts_nans ? count_key(sample, size, KEY_MAX) : 0;
    if (nans > 0 && rule->nans == NAN_WINS)
        return (struct key_range){KEY_MAX, KEY_MAX};
    const double scale = (double)size / (double)state->pass.group->lines->length;
    const int64_t centre = rule->fractions
                               ? wanted_ranks(rule, answer_of(state, search), size, nans).low
                               : (int64_t)((double)rule->rank * scale);
    struct range ranks = ranks_around(centre, size, deviations);
    if (state->job.precedes_collection && ranks.end <= size / FLOYD_RIVEST_OPEN_BRACKET_DIVISOR)
        ranks.begin = -1;
    return bracket_of(sample, size, ranks, search->spare);
}

static void start_searches(void *argument, int leader) {
    struct floyd_rivest *const state = argument;
    for (int64_t i = leader; i < state->pass.partition_count; i += state->leaders) {
        struct search *const search = &state->searches[i];
        search->target_count = 0;
        search->partition->is_skipped = false;
        search->partition->bracket =
            bracket_from_sample(state, search, FLOYD_RIVEST_MARGIN_DEVIATIONS);
    }
}

/* The ranks depend on the number of NaNs, so they are known only after the first pass. */
static void set_targets(const struct floyd_rivest *state, struct search *search) {
    const struct partition *const partition = search->partition;
    const int64_t length = state->pass.group->lines->length, nans = partition->nans;
    if (nans > 0 && state->pass.stops_at_nan) {
        /* The scan stops short of the last element, which is then the answer if no other is. So the
         * position is valid even if another thread has overwritten the NaN. */
        const struct range rest = {partition->first_nan_block * PARTITION_BLOCK_ELEMENTS,
                                   length - 1};
        search->target_count = 1;
        search->weight = 0;
        search->targets[0] = (struct target){
            .rank = -1,
            .progress = LOCATED,
            .position = first_nan_in_line(state->pass.group, partition->line, rest)};
        return;
    }
    const struct ranks ranks =
        wanted_ranks(state->job.rule, answer_of(state, search), length, nans);
    search->target_count = 1 + (ranks.high != ranks.low);
    for (int i = 0; i < search->target_count; i++) {
        const int64_t rank = i == 0 ? ranks.low : ranks.high;
        search->targets[i] = (struct target){
            .rank = rank, .range = {rank >= length - nans ? KEY_MAX : KEY_MIN, KEY_MAX}};
    }
    search->weight = ranks.weight;
}

/* After a miss, the sample gets one more try with a wider bracket. From then on the bracket is the
 * middle third of the possible keys. That takes fewer reads than a key has bits, whatever the data,
 * unless another thread is changing the line. The target is then given up, at position 0. */
static void plan_next_round(const struct floyd_rivest *state, struct search *search) {
    for (int i = 0; i < search->target_count; i++) {
        struct target *const target = &search->targets[i];
        const struct key_range range = target->range;
        if (target->progress == LOCATED || range.low > range.high || target->misses > KEY_BITS)
            continue;
        struct key_range bracket = middle_third(range);
        if (target->misses++ == 0) {
            bracket = bracket_from_sample(state, search, FLOYD_RIVEST_RETRY_DEVIATIONS);
            bracket = (struct key_range){(key)clamp64(bracket.low, range.low, range.high),
                                         (key)clamp64(bracket.high, range.low, range.high)};
        }
        search->partition->bracket = bracket;
        return;
    }
    search->partition->is_skipped = true;
}

/* ---- The steps of a round, each for all of a team's searches that are still going on ---- */

typedef void search_step(const struct floyd_rivest *state, struct search *search);

INLINE void lead_searches(const struct floyd_rivest *state, int leader, search_step *step) {
    for (int64_t i = leader; i < state->pass.partition_count; i += state->leaders)
        if (!state->pass.partitions[i].is_skipped)
            step(state, &state->searches[i]);
}

INLINE void share_searches(const struct floyd_rivest *state, int worker,
                           void step(struct search *search, int worker)) {
    for (int64_t i = 0; i < state->pass.partition_count; i++)
        if (!state->pass.partitions[i].is_skipped)
            step(&state->searches[i], worker);
}

static void open_round(const struct floyd_rivest *state, struct search *search) {
    if (search->target_count == 0)
        set_targets(state, search);
    if (state->narrows)
        choose_inner_bracket(search);
}

static void identify(const struct floyd_rivest *state, struct search *search) {
    (void)state;
    identify_targets(search);
}

static void close_round(const struct floyd_rivest *state, struct search *search) {
    locate_targets(search);
    plan_next_round(state, search);
}

static void do_round(const struct floyd_rivest *state, struct search *search) {
    open_round(state, search);
    identify_targets(search);
    close_round(state, search);
}

static void open_rounds(void *state, int leader) {
    lead_searches(state, leader, open_round);
}

static void narrow_shares(void *state, int worker) {
    share_searches(state, worker, narrow_share);
}

static void identify_all(void *state, int leader) {
    lead_searches(state, leader, identify);
}

static void count_shares(void *state, int worker) {
    share_searches(state, worker, count_targets_in_share);
}

static void close_rounds(void *state, int leader) {
    lead_searches(state, leader, close_round);
}

static void do_rounds(void *state, int leader) {
    lead_searches(state, leader, do_round);
}

static bool is_any_going_on(const struct floyd_rivest *states, int count) {
    for (const struct floyd_rivest *state = states; state < states + count; state++)
        for (int64_t i = 0; i < state->pass.partition_count; i++)
            if (!state->pass.partitions[i].is_skipped)
                return true;
    return false;
}

void run_floyd_rivest(const struct call *call, struct floyd_rivest *states, int count) {
    const struct teams teams = {count, states->pass.workers}, leaders = {count, states->leaders};
    const int64_t stride = sizeof *states;
    run_teams(call, teams, sample_share, states, stride);
    run_teams(call, leaders, start_searches, states, stride);
    for (int round = 0; is_any_going_on(states, count); round++) {
        for (int team = 0; team < count; team++)
            states[team].pass.stops_at_nan =
                round == 0 && nan_wins(states->job.rule, states->job.codec);
        run_partition_passes(call, &states->pass, count, stride);
        if (!states->searches->shares) {
            run_teams(call, leaders, do_rounds, states, stride);
            continue;
        }
        run_teams(call, leaders, open_rounds, states, stride);
        if (states->narrows)
            run_teams(call, teams, narrow_shares, states, stride);
        run_teams(call, leaders, identify_all, states, stride);
        run_teams(call, teams, count_shares, states, stride);
        run_teams(call, leaders, close_rounds, states, stride);
    }
}
