#include "cpu/order/select/search.h"

#include "cpu/order/select/select.h"

/* A bracket reaches this many standard deviations each way, and misses some 1 time in 400. */
enum { USUAL_REACH = 3, SECOND_REACH = 8, LARGEST_SAMPLE = 32768, SAMPLES_AHEAD = 32 };

static int64_t margin_for(int64_t centre, int64_t sample_size, int reach) {
    const double variance = (double)centre * (double)(sample_size - centre) / (double)sample_size;
    return (int64_t)(reach * __builtin_sqrt(variance)) + reach;
}

/* About length^(2/3) / 2, which balances the cost of sampling against that of the kept keys. */
static int64_t sample_size_for(int64_t length) {
    int64_t root = 16;
    while (root * root * root < length && root * root < 2L * LARGEST_SAMPLE)
        root++;
    return root * root / 2;
}

struct search *make_searches(struct call *call, const struct lines *lines,
                             const struct rank_rule *rule, struct codec codec, int64_t group_size,
                             int count, int workers) {
    const int64_t length = lines->length, sample_size = sample_size_for(length);
    const int64_t widest = 2 * margin_for(sample_size / 2, sample_size, USUAL_REACH);
    const int64_t capacity = (widest + margin_for(widest, sample_size, 4)) * (length / sample_size);
    const int64_t sieves = group_size * rule->count, blocks = ceil_div(length, SIEVE_BLOCK);
    const int64_t kept_room = padded_length(max64(capacity, sample_size));
    const int64_t key_room = (sieves + 1) * kept_room + group_size * padded_length(sample_size);
    const int64_t staged =
        lines_are_contiguous(lines) ? 0 : workers * group_size * staging_pitch(SIEVE_BLOCK);

    struct search *const searches = call_scratch(call, count, sizeof *searches);
    struct sieve *sieve = call_scratch(call, count * sieves, sizeof *sieve);
    struct tally *tallies = call_scratch(call, count * sieves * blocks, sizeof *tallies);
    struct sieve_part *const parts = call_scratch(call, count * sieves * workers, sizeof *parts);
    key *keys = call_scratch(call, count * key_room, KEY_BYTES);
    char *const staging = call_scratch(call, count, staged);
    if (!searches || !sieve || !tallies || !parts || !keys || !staging)
        return NULL;
    for (int64_t i = 0; i < count; i++, keys += key_room) {
        searches[i] = (struct search){.call = call,
                                      .rule = rule,
                                      .sieving = {.codec = codec,
                                                  .counts_nans = counts_nans(rule, codec),
                                                  .stops_at_nan = nan_wins(rule, codec),
                                                  .sieves = sieve,
                                                  .capacity = capacity,
                                                  .workers = workers,
                                                  .parts = parts + i * sieves * workers,
                                                  .staging = staging + i * staged},
                                      .sample_size = sample_size,
                                      .samples = keys + (sieves + 1) * kept_room,
                                      .spare = keys + sieves * kept_room};
        for (int64_t s = 0; s < sieves; s++, sieve++, tallies += blocks) {
            sieve->line = s / rule->count;
            sieve->tallies = tallies;
            sieve->kept = keys + s * kept_room;
        }
    }
    return searches;
}

static key *sample_of(const struct search *search, int64_t line) {
    return search->samples + line * padded_length(search->sample_size);
}

/* One element from each stretch of the line, at an irregular place so that no period can match. */
INLINE int64_t sampled_position(int64_t i, double stretch) {
    uint32_t hash = (uint32_t)i * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return (int64_t)(((double)i + (double)(hash >> 16) * 0x1p-16) * stretch);
}

static void sample_share(void *argument, int worker) {
    const struct search *const search = argument;
    const struct group *const group = search->sieving.group;
    const struct plane input = group_plane(group, LINES_INPUT);
    const struct range share = share_of(search->sample_size, worker, search->sieving.workers);
    const double stretch = (double)group->lines->length / (double)search->sample_size;
    for (int64_t first = share.begin; first < share.end; first += SAMPLES_AHEAD) {
        const int64_t count = min64(SAMPLES_AHEAD, share.end - first);
        int64_t positions[SAMPLES_AHEAD];
        for (int64_t i = 0; i < SAMPLES_AHEAD; i++)
            positions[i] = sampled_position(first + i, stretch);
        for (int64_t line = 0; line < group->count; line++) {
            key *const sample = sample_of(search, line) + first;
            for (int64_t i = 0; i < count; i++)
                copy_bytes(sample + i, plane_at(input, line, positions[i]).data, KEY_BYTES);
        }
    }
}

static struct bracket bracket_from_sample(const struct search *search, int64_t line, int64_t answer,
                                          int reach) {
    const key *const sample = sample_of(search, line);
    const int64_t size = search->sample_size;
    const int64_t nans = search->sieving.counts_nans ? count_key(sample, size, KEY_MAX) : 0;
    if (nans > 0 && search->rule->nans == NAN_WINS)
        return (struct bracket){KEY_MAX, KEY_MAX};
    const double scale = (double)size / (double)search->sieving.group->lines->length;
    const int64_t centre = search->rule->fractions
                               ? wanted_ranks(search->rule, answer, size, nans).low
                               : (int64_t)((double)search->rule->rank * scale);
    const int64_t margin = margin_for(centre, size, reach);
    struct bracket bracket = {KEY_MIN, KEY_MAX};
    if (centre - margin >= 0)
        bracket.low = select_entry(sample, size, centre - margin, search->spare).value;
    if (centre + margin < size)
        bracket.high = select_entry(sample, size, centre + margin, search->spare).value;
    return bracket;
}

void search_group(struct search *search, const struct group *group) {
    struct sieving *const sieving = &search->sieving;
    sieving->group = group;
    sieving->sieve_count = group->count * search->rule->count;
    run_workers(search->call, sieving->workers, sample_share, search);
    for (int64_t line = 0; line < group->count; line++) {
        key *const sample = sample_of(search, line);
        load_keys(sieving->codec, sample, (const char *)sample, search->sample_size);
        for (int64_t answer = 0; answer < search->rule->count; answer++)
            sieving->sieves[line * search->rule->count + answer].bracket =
                bracket_from_sample(search, line, answer, USUAL_REACH);
    }
    run_sieves(search->call, sieving);
}

/* The tallies lead to the block that holds the entry, and only that block is read again. */
static int64_t position_of_entry(const struct search *search, const struct sieve *sieve,
                                 enum zone zone, struct entry entry) {
    const struct group line = line_of_group(search->sieving.group, sieve->line);
    const int64_t length = line.lines->length;
    int64_t begin = 0;
    for (const struct tally *tally = sieve->tallies; begin + SIEVE_BLOCK < length; tally++) {
        const int64_t matches = zone == INSIDE ? count_key(sieve->kept + tally->kept_at,
                                                           tally->counts[zone], entry.value)
                                               : tally->counts[zone];
        if (matches > entry.earlier)
            break;
        entry.earlier -= matches;
        begin += SIEVE_BLOCK;
    }
    key *const keys = search->sieving.parts->pending; /* idle between runs of the sieves */
    const int64_t count = min64(SIEVE_BLOCK, length - begin);
    load_keys(search->sieving.codec, keys, contiguous_lines(&line, begin, count, (char *)keys).data,
              count);
    return begin + find_entry(keys, count, entry);
}

/* The position of `rank` if the sieve caught it. If not, -1, and `range` shrinks to where it is. */
static int64_t look_in_sieve(const struct search *search, const struct sieve *sieve, int64_t rank,
                             struct bracket *range) {
    const struct bracket bracket = sieve->bracket;
    const int64_t inside = sieve->counts[INSIDE];
    const int64_t from_low = rank - sieve->below, from_inside = from_low - sieve->counts[AT_LOW];
    const int64_t from_high = from_inside - inside;
    if (from_low < 0) {
        range->high = (key)min64(range->high, bracket.low - 1);
    } else if (from_inside < 0) {
        return position_of_entry(search, sieve, AT_LOW, (struct entry){bracket.low, from_low});
    } else if (from_high >= sieve->counts[AT_HIGH]) {
        range->low = (key)max64(range->low, bracket.high + 1);
    } else if (from_high >= 0) {
        return position_of_entry(search, sieve, AT_HIGH, (struct entry){bracket.high, from_high});
    } else if (inside <= search->sieving.capacity) {
        return position_of_entry(search, sieve, INSIDE,
                                 select_entry(sieve->kept, inside, from_inside, search->spare));
    } else {
        *range = (struct bracket){(key)(bracket.low + 1), (key)(bracket.high - 1)};
    }
    return -1;
}

/* After a miss the sample gets one more try. Then the range of keys is cut in three until the rank
 * is caught, which takes fewer reads than a key has bits, whatever the data. */
int64_t position_of_rank(struct search *search, int64_t line, int64_t answer, int64_t rank) {
    struct sieving again = search->sieving;
    struct sieve *const sieve = &again.sieves[line * search->rule->count + answer];
    again.sieves = sieve;
    again.sieve_count = 1;
    again.stops_at_nan = false;
    const bool wants_nan = rank >= again.group->lines->length - sieve->nans;
    struct bracket range = {wants_nan ? KEY_MAX : KEY_MIN, KEY_MAX};
    for (int attempt = 0; attempt <= KEY_BITS; attempt++) {
        const int64_t position = look_in_sieve(search, sieve, rank, &range);
        if (position >= 0)
            return position;
        if (range.low > range.high)
            break;
        sieve->bracket = middle_third(range);
        if (attempt == 0) {
            const struct bracket wide = bracket_from_sample(search, line, answer, SECOND_REACH);
            sieve->bracket = (struct bracket){(key)clamp64(wide.low, range.low, range.high),
                                              (key)clamp64(wide.high, range.low, range.high)};
        }
        run_sieves(search->call, &again);
    }
    return 0; /* another thread is changing the line */
}
