#include "cpu/order/select/sieve.h"

#include "cpu/order/keys/fine_keys.h"
#include "cpu/order/keys/marks.h"

/* Above this share of a block within the bracket, marking it first does not pay. */
enum { CROWDED = SIEVE_BLOCK / 5 };

struct counters {
    vec below, above_low, above, nans;
};

INLINE key *sift_vector(struct counters *counters, key *kept, vec keys, vec low, vec high) {
    const vmask above_low = vec_less(low, keys, KEY_BYTES);
    counters->below = count_less(counters->below, keys, low);
    counters->above_low = vec_count_up(counters->above_low, above_low, KEY_BYTES);
    counters->above = count_less(counters->above, high, keys);
    counters->nans = count_equal(counters->nans, keys, splat(KEY_MAX));
    const uint64_t inside = mask_bits(above_low, KEY_BYTES) & bits_less(keys, high);
    return kept + vec_store_bits(kept, keys, inside, KEY_BYTES);
}

/* Sorts elements into the zones, and returns how many have the key of a NaN. They may lie just past
 * the part's pending keys, since those that are kept never overtake them. */
static int64_t sift(struct sieve_part *part, struct tally *tally, struct bracket bracket,
                    struct codec codec, const char *elements, int64_t count) {
    const vec low = splat(bracket.low), high = splat(bracket.high);
    struct counters counters = {0};
    key *const first = part->pending + part->pending_count;
    key *kept = first;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __builtin_prefetch(elements + i * KEY_BYTES + PREFETCH_BYTES);
        kept = sift_vector(&counters, kept, load_keys_at(codec, elements, i), low, high);
    }
    /* Lanes past the end take the low key, which is counted only as what is left over. */
    const int64_t spare_lanes = i < count ? i + LANES - count : 0;
    if (i < count)
        kept = sift_vector(&counters, kept,
                           load_keys_padded(codec, elements + i * KEY_BYTES, count - i, low), low,
                           high);
    const int64_t below = sum_of_lanes(counters.below),
                  above_low = sum_of_lanes(counters.above_low);
    tally->counts[AT_LOW] = (uint16_t)(count - below - above_low);
    tally->counts[INSIDE] = (uint16_t)(kept - first);
    tally->counts[AT_HIGH] = (uint16_t)(above_low - (kept - first) - sum_of_lanes(counters.above));
    for (int zone = 0; zone < ZONES; zone++)
        part->counts[zone] += tally->counts[zone];
    part->pending_count += kept - first;
    part->below += below;
    return sum_of_lanes(counters.nans) - (bracket.low == KEY_MAX ? spare_lanes : 0);
}

OWN_FRAME void sieve_block(const struct sieving *sieving, struct sieve_part *part,
                           struct tally *tally, struct bracket bracket, const char *elements,
                           int64_t count) {
    const struct codec codec = sieving->codec;
    if (part->is_crowded) {
        const int64_t nans = sift(part, tally, bracket, codec, elements, count);
        part->nans += sieving->counts_nans ? nans : 0;
    } else {
        struct marks marks;
        char *const near = (char *)(part->pending + part->pending_count);
        mark_block(&marks, sieving->counts_nans ? COUNTING_NANS_TOO : COUNTING_BELOW, codec,
                   fine_bracket(codec, bracket), elements, count);
        copy_marked(near, marks.positions.count, &marks, elements, count);
        sift(part, tally, bracket, codec, near, marks.positions.count);
        part->below += marks.below;
        part->nans += marks.nans;
    }
    part->is_crowded =
        tally->counts[AT_LOW] + tally->counts[INSIDE] + tally->counts[AT_HIGH] > CROWDED;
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

static void note_nan(struct sieve *sieve, int64_t block) {
    int64_t first = sieve->first_nan_block;
    while (block < first && !atomic_compare_exchange_weak(&sieve->first_nan_block, &first, block))
        continue;
}

static bool all_have_nan_before(const struct sieving *sieving, int64_t block) {
    for (int64_t i = 0; i < sieving->sieve_count; i++)
        if (sieving->sieves[i].first_nan_block >= block)
            return false;
    return true;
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
        if (sieving->stops_at_nan && all_have_nan_before(sieving, block))
            break;
        const int64_t begin = block * SIEVE_BLOCK, count = min64(SIEVE_BLOCK, length - begin);
        const struct plane rows = contiguous_lines(sieving->group, begin, count, staging);
        for (int64_t i = 0; i < sieving->sieve_count; i++) {
            struct sieve *const sieve = &sieving->sieves[i];
            sieve_block(sieving, &parts[i], &sieve->tallies[block], sieve->bracket,
                        plane_at(rows, sieve->line, 0).data, count);
            if (sieving->stops_at_nan && parts[i].nans > 0)
                note_nan(sieve, block);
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
        atomic_init(&sieve->first_nan_block, INT64_MAX);
    }
    run_workers(call, sieving->workers, sieve_share, sieving);
    /* Whole vectors are read from the kept keys, so what follows them must be defined. */
    for (int64_t i = 0; i < sieving->sieve_count; i++)
        vec_store(sieving->sieves[i].kept +
                      min64(sieving->sieves[i].counts[INSIDE], sieving->capacity),
                  (vec){0});
}
