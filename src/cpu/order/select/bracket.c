#include "cpu/order/select/bracket.h"

#include "cpu/order/select/sieve.h"

/* Bounds from a sample keep a few keys in a hundred. Wider ones cost a second read. */
enum { EXPECTED_THINNING = 16 };

static opsift_status run_until_all_are_kept(struct call *call, struct sieving *sieving) {
    const int64_t length = sieving->group->lines->length;
    struct sieve *const sieve = sieving->sieves;
    int64_t wanted = max64(length / EXPECTED_THINNING, SIEVE_BLOCK);
    do {
        sieving->capacity = min64(wanted, length);
        sieve->kept = call_scratch(call, padded_length(sieving->capacity), KEY_BYTES);
        if (!sieve->kept)
            return OPSIFT_ERROR_MEMORY;
        run_sieves(call, sieving);
        /* Doubling ends the loop even if another thread is changing the line. */
        wanted = max64(sieve->counts[INSIDE], 2 * sieving->capacity);
    } while (sieve->counts[INSIDE] > sieving->capacity);
    return OPSIFT_OK;
}

/* Workers hand their keys over in any order, and the tallies restore that of the line. */
static void store_kept(char *elements, struct codec codec, const struct sieve *sieve,
                       int64_t blocks) {
    for (const struct tally *tally = sieve->tallies; tally < sieve->tallies + blocks; tally++) {
        store_elements(codec, elements, sieve->kept + tally->kept_at, tally->counts[INSIDE]);
        elements += (int64_t)tally->counts[INSIDE] * KEY_BYTES;
    }
}

opsift_status bracket_line(struct call *call, const struct lines *line,
                           struct sieve_query *sieve_query) {
    const struct codec codec = codec_for(line->starts.dtypes[LINES_INPUT], false);
    const int64_t blocks = ceil_div(line->length, SIEVE_BLOCK);
    const int workers = workers_for(call, line->length * KEY_BYTES);
    struct group_walk groups;
    groups_start(&groups, line, (struct range){0, 1}, 1);
    groups_next(&groups);

    struct sieve sieve = {
        .bracket = {key_of(codec, sieve_query->low), key_of(codec, sieve_query->high)},
        .tallies = call_scratch(call, blocks, sizeof(struct tally))};
    struct sieving sieving = {.group = &groups.group,
                              .codec = codec,
                              .counts_nans = has_nans(codec),
                              .sieves = &sieve,
                              .sieve_count = 1,
                              .workers = workers,
                              .parts = call_scratch(call, workers, sizeof(struct sieve_part)),
                              .staging =
                                  call_scratch(call, lines_are_contiguous(line) ? 0 : workers,
                                               staging_pitch(SIEVE_BLOCK))};
    if (!sieve.tallies || !sieving.parts || !sieving.staging)
        return OPSIFT_ERROR_MEMORY;
    TRY(run_until_all_are_kept(call, &sieving));

    sieve_query->between = call_scratch(call, sieve.counts[INSIDE], KEY_BYTES);
    if (!sieve_query->between)
        return OPSIFT_ERROR_MEMORY;
    store_kept(sieve_query->between, codec, &sieve, blocks);
    int64_t *const counts = sieve_query->counts;
    counts[OPSIFT_BELOW] = sieve.below;
    counts[OPSIFT_AT_LOW] = sieve.counts[AT_LOW];
    counts[OPSIFT_BETWEEN] = sieve.counts[INSIDE];
    counts[OPSIFT_AT_HIGH] = sieve.counts[AT_HIGH];
    counts[OPSIFT_ABOVE] = line->length - counts[OPSIFT_BELOW] - counts[OPSIFT_AT_LOW] -
                           counts[OPSIFT_BETWEEN] - counts[OPSIFT_AT_HIGH];
    counts[OPSIFT_NANS] = sieve.nans;
    return OPSIFT_OK;
}
