#include "cpu/order/sieve.h"

enum { PREFETCH_BYTES = 2048 };

/* Counts by lane; a block is short enough that none overflows. */
struct counters {
    vec below, above_low, above, nans;
};

INLINE int64_t sum_of(vec counts) {
    unsigned_key each[LANES];
    vec_store(each, counts);
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += (uint32_t)each[lane];
    return sum;
}

INLINE key *sieve_vector(struct counters *counters, key *kept, vec keys, vec low, vec high,
                         bool counts_nans) {
    const vmask above_low = vec_less(low, keys, KEY_BYTES);
    counters->below = count_less(counters->below, keys, low);
    counters->above_low = vec_count_up(counters->above_low, above_low, KEY_BYTES);
    counters->above = count_less(counters->above, high, keys);
    if (counts_nans)
        counters->nans = count_equal(counters->nans, keys, splat(KEY_MAX));
    const uint64_t inside = mask_bits(above_low & vec_less(keys, high, KEY_BYTES), KEY_BYTES);
    return kept + vec_store_bits(kept, keys, inside, KEY_BYTES);
}

INLINE void sieve_block_with(struct sieve_part *part, struct tally *tally, struct bracket bracket,
                             struct codec codec, const char *elements, int64_t count,
                             bool counts_nans) {
    const vec low = splat(bracket.low), high = splat(bracket.high);
    struct counters counters = {0};
    key *const first = part->pending + part->pending_count;
    key *kept = first;
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES) {
        __builtin_prefetch(elements + i * KEY_BYTES + PREFETCH_BYTES);
        kept =
            sieve_vector(&counters, kept, load_keys_at(codec, elements, i), low, high, counts_nans);
    }
    int64_t spare_lanes = 0;
    if (i < count) {
        /* Lanes past the end take the low key, which is counted only by what is left over. */
        kept = sieve_vector(&counters, kept,
                            load_keys_padded(codec, elements + i * KEY_BYTES, count - i, low), low,
                            high, counts_nans);
        spare_lanes = i + LANES - count;
    }
    const int64_t below = sum_of(counters.below), above_low = sum_of(counters.above_low);
    tally->counts[AT_LOW] = (uint16_t)(count - below - above_low);
    tally->counts[INSIDE] = (uint16_t)(kept - first);
    tally->counts[AT_HIGH] = (uint16_t)(above_low - (kept - first) - sum_of(counters.above));
    for (int zone = 0; zone < ZONES; zone++)
        part->counts[zone] += tally->counts[zone];
    part->pending_count += kept - first;
    part->below += below;
    if (counts_nans)
        part->nans += sum_of(counters.nans) - (bracket.low == KEY_MAX ? spare_lanes : 0);
}

/* Each common kind of key gets a loop with its constants folded. */
static void sieve_block(const struct sieving *sieving, struct sieve_part *part, struct tally *tally,
                        struct bracket bracket, const char *elements, int64_t count) {
    const struct codec codec = sieving->codec;
    const struct codec floats = {.infinity = codec.infinity};
    if (!has_nans(codec))
        sieve_block_with(part, tally, bracket, codec, elements, count, false);
    else if (sieving->counts_nans)
        sieve_block_with(part, tally, bracket, floats, elements, count, true);
    else if (codec.flip == 0)
        sieve_block_with(part, tally, bracket, floats, elements, count, false);
    else
        sieve_block_with(part, tally, bracket, codec, elements, count, false);
}

static void hand_over(struct sieve *sieve, struct sieve_part *part, int64_t end_block,
                      int64_t capacity) {
    int64_t at = atomic_fetch_add(&sieve->counts[INSIDE], part->pending_count);
    if (at + part->pending_count <= capacity)
        copy_bytes(sieve->kept + at, part->pending, part->pending_count * KEY_BYTES);
    for (; part->first_pending_block < end_block; part->first_pending_block++) {
        sieve->tallies[part->first_pending_block].kept_at = at;
        at += sieve->tallies[part->first_pending_block].counts[INSIDE];
    }
    part->pending_count = 0;
}

static void sieve_share(void *argument, int worker) {
    const struct sieving *const sieving = argument;
    const int64_t length = sieving->group->lines->length;
    const struct range blocks = share_of(ceil_div(length, SIEVE_BLOCK), worker, sieving->workers);
    struct sieve_part *const parts = sieving->parts + worker * sieving->sieve_count;
    char *const staging =
        sieving->staging + worker * sieving->group->count * staging_pitch(SIEVE_BLOCK);
    for (int64_t i = 0; i < sieving->sieve_count; i++) {
        memset(&parts[i], 0, offsetof(struct sieve_part, pending));
        parts[i].first_pending_block = blocks.begin;
    }
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        const int64_t begin = block * SIEVE_BLOCK, count = min64(SIEVE_BLOCK, length - begin);
        const struct plane rows = contiguous_lines(sieving->group, begin, count, staging);
        for (int64_t i = 0; i < sieving->sieve_count; i++) {
            struct sieve *const sieve = &sieving->sieves[i];
            sieve_block(sieving, &parts[i], &sieve->tallies[block], sieve->bracket,
                        plane_at(rows, sieve->line, 0).data, count);
            if (parts[i].pending_count >= SIEVE_BATCH || block + 1 == blocks.end)
                hand_over(sieve, &parts[i], block + 1, sieving->capacity);
        }
    }
    for (int64_t i = 0; i < sieving->sieve_count; i++) {
        struct sieve *const sieve = &sieving->sieves[i];
        sieve->counts[AT_LOW] += parts[i].counts[AT_LOW];
        sieve->counts[AT_HIGH] += parts[i].counts[AT_HIGH];
        sieve->below += parts[i].below;
        sieve->nans += parts[i].nans;
    }
}

void run_sieves(const struct call *call, struct sieving *sieving) {
    for (int64_t i = 0; i < sieving->sieve_count; i++) {
        struct sieve *const sieve = &sieving->sieves[i];
        for (int zone = 0; zone < ZONES; zone++)
            atomic_init(&sieve->counts[zone], 0);
        atomic_init(&sieve->below, 0);
        atomic_init(&sieve->nans, 0);
    }
    run_workers(call, sieving->workers, sieve_share, sieving);
    /* Whole vectors are read from the kept keys, so what follows them must be defined. */
    for (int64_t i = 0; i < sieving->sieve_count; i++)
        vec_store(sieving->sieves[i].kept +
                      min64(sieving->sieves[i].counts[INSIDE], sieving->capacity),
                  (vec){0});
}
