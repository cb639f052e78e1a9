/* Floyd-Rivest selection. Two pivots from a sample, the bracket, almost surely enclose the wanted
 * rank. One read of the line counts the keys below the bracket and keeps the few inside, and
 * quickselect finishes among those.
 *
 * For the median of a million keys, the sample has 5,000. The pivots lie 109 ranks to each side of
 * its middle, so about 4% of the line is kept. */
#include "cpu/order/select/floyd_rivest.h"

#include "cpu/order/select/answers.h"
#include "cpu/order/select/quickselect.h"
#include "cpu/tuning/select.h"

/* How many ranks of the sample to leave on each side of `centre`. The number of sampled keys below
 * the wanted one is binomial, with the mean `centre`. The margin is `deviations` standard
 * deviations of that number, plus `deviations` ranks for the ends of the sample, where the standard
 * deviation vanishes. */
static int64_t margin_for(int64_t centre, int64_t sample_size, int deviations) {
    const double variance = (double)centre * (double)(sample_size - centre) / (double)sample_size;
    return (int64_t)(deviations * __builtin_sqrt(variance)) + deviations;
}

/* In proportion to length^(2/3), up to a limit. Long lines have a cube root above 16. */
static int64_t sample_size_for(int64_t length) {
    int64_t root = 16;
    while (root * root * root < length &&
           root * root < (int64_t)FLOYD_RIVEST_SAMPLE_DIVISOR * FLOYD_RIVEST_SAMPLE_MOST_KEYS)
        root++;
    return root * root / FLOYD_RIVEST_SAMPLE_DIVISOR;
}

struct floyd_rivest *make_floyd_rivest(struct call *call, const struct lines *lines,
                                       const struct rank_rule *rule, struct codec codec,
                                       int64_t group_size, int count, int workers) {
    const int64_t length = lines->length, sample_size = sample_size_for(length);
    const int64_t widest =
        2 * margin_for(sample_size / 2, sample_size, FLOYD_RIVEST_MARGIN_DEVIATIONS);
    const int64_t capacity =
        (widest + margin_for(widest, sample_size, FLOYD_RIVEST_CAPACITY_DEVIATIONS)) *
        (length / sample_size);
    const int64_t partitions = group_size * rule->count,
                  blocks = ceil_div(length, PARTITION_BLOCK_ELEMENTS);
    const int64_t kept_room = padded_length(max64(capacity, sample_size));
    const int64_t key_room = (partitions + 1) * kept_room + group_size * padded_length(sample_size);
    const int64_t staged = lines_are_contiguous(lines)
                               ? 0
                               : workers * group_size * staging_pitch(PARTITION_BLOCK_ELEMENTS);

    struct floyd_rivest *const states = call_scratch(call, count, sizeof *states);
    struct partition *partition = call_scratch(call, count * partitions, sizeof *partition);
    struct block_tally *tallies = call_scratch(call, count * partitions * blocks, sizeof *tallies);
    struct worker_partition *const parts =
        call_scratch(call, count * partitions * workers, sizeof *parts);
    key *keys = call_scratch(call, count * key_room, KEY_BYTES);
    char *const staging = call_scratch(call, count, staged);
    if (!states || !partition || !tallies || !parts || !keys || !staging)
        return NULL;
    for (int64_t i = 0; i < count; i++, keys += key_room) {
        states[i] = (struct floyd_rivest){.call = call,
                                          .rule = rule,
                                          .pass = {.codec = codec,
                                                   .counts_nans = counts_nans(rule, codec),
                                                   .stops_at_nan = nan_wins(rule, codec),
                                                   .partitions = partition,
                                                   .capacity = capacity,
                                                   .workers = workers,
                                                   .parts = parts + i * partitions * workers,
                                                   .staging = staging + i * staged},
                                          .sample_size = sample_size,
                                          .samples = keys + (partitions + 1) * kept_room,
                                          .spare = keys + partitions * kept_room};
        for (int64_t s = 0; s < partitions; s++, partition++, tallies += blocks) {
            partition->line = s / rule->count;
            partition->tallies = tallies;
            partition->kept = keys + s * kept_room;
        }
    }
    return states;
}

static key *sample_of(const struct floyd_rivest *state, int64_t line) {
    return state->samples + line * padded_length(state->sample_size);
}

/* Stratified sampling: one element from each stretch of the line. A hash chooses its place in the
 * stretch, so that periodic data cannot bias the sample. */
INLINE int64_t sampled_position(int64_t i, double stretch) {
    uint32_t hash = (uint32_t)i * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return (int64_t)(((double)i + (double)(hash >> 16) * 0x1p-16) * stretch);
}

static void sample_share(void *argument, int worker) {
    const struct floyd_rivest *const state = argument;
    const struct line_group *const group = state->pass.group;
    const struct plane input = group_plane(group, LINES_INPUT);
    const struct range share = share_of(state->sample_size, worker, state->pass.workers);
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
}

static struct key_range bracket_from_sample(const struct floyd_rivest *state, int64_t line,
                                            int64_t answer, int deviations) {
    const key *const sample = sample_of(state, line);
    const int64_t size = state->sample_size;
    const int64_t nans = state->pass.counts_nans ? count_key(sample, size, KEY_MAX) : 0;
    if (nans > 0 && state->rule->nans == NAN_WINS)
        return (struct key_range){KEY_MAX, KEY_MAX};
    const double scale = (double)size / (double)state->pass.group->lines->length;
    const int64_t centre = state->rule->fractions
                               ? wanted_ranks(state->rule, answer, size, nans).low
                               : (int64_t)((double)state->rule->rank * scale);
    const int64_t margin = margin_for(centre, size, deviations);
    struct key_range bracket = {KEY_MIN, KEY_MAX};
    if (centre - margin >= 0)
        bracket.low = quickselect(sample, size, centre - margin, state->spare).value;
    if (centre + margin < size)
        bracket.high = quickselect(sample, size, centre + margin, state->spare).value;
    return bracket;
}

void partition_by_sample(struct floyd_rivest *state, const struct line_group *group) {
    struct partition_pass *const pass = &state->pass;
    pass->group = group;
    pass->partition_count = group->count * state->rule->count;
    run_workers(state->call, pass->workers, sample_share, state);
    for (int64_t line = 0; line < group->count; line++) {
        key *const sample = sample_of(state, line);
        load_keys(pass->codec, sample, (const char *)sample, state->sample_size);
        for (int64_t answer = 0; answer < state->rule->count; answer++)
            pass->partitions[line * state->rule->count + answer].bracket =
                bracket_from_sample(state, line, answer, FLOYD_RIVEST_MARGIN_DEVIATIONS);
    }
    run_partition_pass(state->call, pass);
}

/* The blocks' counts lead to the block that holds the occurrence, and only that one is read
 * again. */
static int64_t position_of_occurrence(const struct floyd_rivest *state,
                                      const struct partition *partition, enum zone zone,
                                      struct occurrence occurrence) {
    const struct line_group line = line_of_group(state->pass.group, partition->line);
    const int64_t length = line.lines->length;
    int64_t begin = 0;
    for (const struct block_tally *tally = partition->tallies;
         begin + PARTITION_BLOCK_ELEMENTS < length; tally++) {
        const int64_t matches = zone == INSIDE ? count_key(partition->kept + tally->kept_at,
                                                           tally->counts[zone], occurrence.value)
                                               : tally->counts[zone];
        if (matches > occurrence.earlier)
            break;
        occurrence.earlier -= matches;
        begin += PARTITION_BLOCK_ELEMENTS;
    }
    key *const keys = state->pass.parts->pending; /* idle between passes */
    const int64_t count = min64(PARTITION_BLOCK_ELEMENTS, length - begin);
    load_keys(state->pass.codec, keys, contiguous_lines(&line, begin, count, (char *)keys).data,
              count);
    return begin + find_occurrence(keys, count, occurrence);
}

/* The position of `rank`, if it is at an end of the bracket or among the kept keys. Otherwise -1,
 * and `range` shrinks to the keys that the answer can still have. */
static int64_t look_in_partition(const struct floyd_rivest *state,
                                 const struct partition *partition, int64_t rank,
                                 struct key_range *range) {
    const struct key_range bracket = partition->bracket;
    const int64_t inside = partition->counts[INSIDE];
    const int64_t from_low = rank - partition->below,
                  from_inside = from_low - partition->counts[AT_LOW];
    const int64_t from_high = from_inside - inside;
    if (from_low < 0) {
        range->high = (key)min64(range->high, bracket.low - 1);
    } else if (from_inside < 0) {
        return position_of_occurrence(state, partition, AT_LOW,
                                      (struct occurrence){bracket.low, from_low});
    } else if (from_high >= partition->counts[AT_HIGH]) {
        range->low = (key)max64(range->low, bracket.high + 1);
    } else if (from_high >= 0) {
        return position_of_occurrence(state, partition, AT_HIGH,
                                      (struct occurrence){bracket.high, from_high});
    } else if (inside <= state->pass.capacity) {
        return position_of_occurrence(
            state, partition, INSIDE,
            quickselect(partition->kept, inside, from_inside, state->spare));
    } else {
        *range = (struct key_range){(key)(bracket.low + 1), (key)(bracket.high - 1)};
    }
    return -1;
}

/* After a miss, the sample gets one more try with a wider bracket. From then on the bracket is the
 * middle third of the possible keys. That takes fewer reads than a key has bits, whatever the
 * data. */
int64_t position_of_rank(struct floyd_rivest *state, int64_t line, int64_t answer, int64_t rank) {
    struct partition_pass again = state->pass;
    struct partition *const partition = &again.partitions[line * state->rule->count + answer];
    again.partitions = partition;
    again.partition_count = 1;
    again.stops_at_nan = false;
    const bool wants_nan = rank >= again.group->lines->length - partition->nans;
    struct key_range range = {wants_nan ? KEY_MAX : KEY_MIN, KEY_MAX};
    for (int attempt = 0; attempt <= KEY_BITS; attempt++) {
        const int64_t position = look_in_partition(state, partition, rank, &range);
        if (position >= 0)
            return position;
        if (range.low > range.high)
            break;
        partition->bracket = middle_third(range);
        if (attempt == 0) {
            const struct key_range wide =
                bracket_from_sample(state, line, answer, FLOYD_RIVEST_RETRY_DEVIATIONS);
            partition->bracket = (struct key_range){(key)clamp64(wide.low, range.low, range.high),
                                                    (key)clamp64(wide.high, range.low, range.high)};
        }
        run_partition_pass(state->call, &again);
    }
    return 0; /* another thread is changing the line */
}
