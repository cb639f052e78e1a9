/* The partition around a bracket, block by block. Usually few keys are within the bracket, so a
 * block is first filtered (see key_filter.h) and only the matches are classified. After a block
 * with many matches, the next is classified whole. */
#include "cpu/order/select/partition.h"

#include "cpu/order/keys/key_filter.h"
#include "cpu/order/keys/lossless_keys.h"
#include "cpu/tuning/select.h"

/* For each lane: the keys below the bracket, above its low end, above its high end, and equal to
 * KEY_MAX. The counts at the two ends follow by subtraction. */
struct lane_counts {
    vec below, above_low, above_high, nans;
};

INLINE key *classify_vector(struct lane_counts *counters, key *kept, vec keys, vec low, vec high) {
    const vmask above_low = vec_less(low, keys, KEY_BYTES);
    counters->below = count_less(counters->below, keys, low);
    counters->above_low = vec_count_up(counters->above_low, above_low, KEY_BYTES);
    counters->above_high = count_less(counters->above_high, high, keys);
    counters->nans = count_equal(counters->nans, keys, splat(KEY_MAX));
    const uint64_t inside = mask_bits(above_low, KEY_BYTES) & bits_less(keys, high);
    return kept + vec_store_bits(kept, keys, inside, KEY_BYTES);
}

/* Counts elements by zone, appends the keys from inside the bracket to the worker's pending keys,
 * and returns how many keys are KEY_MAX, as NaNs are. The elements may lie in that same buffer just
 * past the pending keys, since the writing never overtakes the reading. */
static int64_t classify(struct worker_partition *part, struct block_tally *tally,
                        struct key_range bracket, struct codec codec, const char *elements,
                        int64_t count) {
    const vec low = splat(bracket.low), high = splat(bracket.high);
    struct lane_counts counters = {0};
    key *const first = part->pending + part->pending_count;
    key *kept = first;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __builtin_prefetch(elements + i * KEY_BYTES + ORDER_PREFETCH_BYTES);
        kept = classify_vector(&counters, kept, load_keys_at(codec, elements, i), low, high);
    }
    /* Lanes past the end are padded with the low key. That disturbs no zone, since AT_LOW is worked
     * out as what remains of `count`. */
    const int64_t padded_lanes = i < count ? i + LANES - count : 0;
    if (i < count)
        kept = classify_vector(&counters, kept,
                               load_keys_padded(codec, elements + i * KEY_BYTES, count - i, low),
                               low, high);
    const int64_t below = sum_of_lanes(counters.below),
                  above_low = sum_of_lanes(counters.above_low);
    tally->counts[AT_LOW] = (uint16_t)(count - below - above_low);
    tally->counts[INSIDE] = (uint16_t)(kept - first);
    tally->counts[AT_HIGH] =
        (uint16_t)(above_low - (kept - first) - sum_of_lanes(counters.above_high));
    for (int zone = 0; zone < ZONES; zone++)
        part->counts[zone] += tally->counts[zone];
    part->pending_count += kept - first;
    part->below += below;
    /* Padding with a low key of KEY_MAX was counted among the NaNs. */
    return sum_of_lanes(counters.nans) - (bracket.low == KEY_MAX ? padded_lanes : 0);
}

INLINE uint64_t pieces_with(const struct positions *positions) {
    uint64_t pieces = 0;
    for (int64_t i = 0; i < positions->count; i++)
        pieces |= (uint64_t)1 << positions->at[i] / PIECE_ELEMENTS;
    return pieces;
}

OWN_FRAME void partition_block(const struct partition_pass *pass, struct worker_partition *part,
                               struct block_tally *tally, struct key_range bracket,
                               const char *elements, int64_t count) {
    const struct codec codec = pass->codec;
    tally->low_pieces = UINT64_MAX;
    if (part->is_dense) {
        const int64_t nans = classify(part, tally, bracket, codec, elements, count);
        part->nans += pass->counts_nans ? nans : 0;
    } else {
        struct range_matches matches;
        char *const matched = (char *)(part->pending + part->pending_count);
        filter_block(&matches, pass->counts_nans ? COUNTING_NANS_TOO : COUNTING_BELOW, codec,
                     lossless_range(codec, bracket), elements, count);
        copy_matches(matched, matches.positions.count, &matches, elements, count);
        classify(part, tally, bracket, codec, matched, matches.positions.count);
        part->below += matches.below;
        part->nans += matches.nans;
        if (matches.below == 0)
            tally->low_pieces = pieces_with(&matches.positions);
    }
    part->is_dense = tally->counts[AT_LOW] + tally->counts[INSIDE] + tally->counts[AT_HIGH] >
                     PARTITION_SPARSE_MOST_ELEMENTS;
}

/* Appends the pending keys to the shared buffer if they fit, and counts them in any case. Each of
 * their blocks records where its own keys went. */
static void flush_pending(struct partition *partition, struct worker_partition *part,
                          int64_t end_block, int64_t capacity) {
    int64_t at = atomic_fetch_add(&partition->counts[INSIDE], part->pending_count);
    if (at + part->pending_count <= capacity)
        copy_bytes(partition->kept + at, part->pending, part->pending_count * KEY_BYTES);
    for (; part->first_pending_block < end_block; part->first_pending_block++) {
        partition->tallies[part->first_pending_block].kept_at = at;
        at += partition->tallies[part->first_pending_block].counts[INSIDE];
    }
    part->pending_count = 0;
}

/* Lowers `first_nan_block` to `block`, atomically. */
static void note_nan(struct partition *partition, int64_t block) {
    int64_t first = partition->first_nan_block;
    while (block < first &&
           !atomic_compare_exchange_weak(&partition->first_nan_block, &first, block))
        continue;
}

/* Whether any partition needs `block` or a later one. */
static bool is_needed(const struct partition_pass *pass, int64_t block) {
    for (int64_t i = 0; i < pass->partition_count; i++)
        if (!pass->partitions[i].is_skipped && pass->partitions[i].first_nan_block >= block)
            return true;
    return false;
}

static void partition_share(void *argument, int worker) {
    const struct partition_pass *const pass = argument;
    if (!is_needed(pass, 0))
        return;
    struct partition *const first = pass->partitions, *const end = first + pass->partition_count;
    const int64_t length = pass->group->lines->length;
    const struct range blocks = blocks_of_worker(pass, worker);
    char *const staging =
        pass->staging + worker * pass->group->count * staging_pitch(PARTITION_BLOCK_ELEMENTS);
    for (struct partition *partition = first; partition < end; partition++) {
        if (partition->is_skipped)
            continue;
        memset(&partition->parts[worker], 0, offsetof(struct worker_partition, pending));
        partition->parts[worker].first_pending_block = blocks.begin;
    }
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        if (pass->stops_at_nan && !is_needed(pass, block))
            break;
        const int64_t begin = block * PARTITION_BLOCK_ELEMENTS,
                      count = min64(PARTITION_BLOCK_ELEMENTS, length - begin);
        const struct plane rows = contiguous_lines(pass->group, begin, count, staging);
        for (struct partition *partition = first; partition < end; partition++) {
            if (partition->is_skipped)
                continue;
            struct worker_partition *const part = &partition->parts[worker];
            partition_block(pass, part, &partition->tallies[block], partition->bracket,
                            plane_at(rows, partition->line, 0).data, count);
            if (pass->stops_at_nan && part->nans > 0)
                note_nan(partition, block);
            if (part->pending_count >= PARTITION_FLUSH_KEYS || block + 1 == blocks.end)
                flush_pending(partition, part, block + 1, pass->capacity);
        }
    }
    for (struct partition *partition = first; partition < end; partition++) {
        if (partition->is_skipped)
            continue;
        const struct worker_partition *const part = &partition->parts[worker];
        partition->counts[AT_LOW] += part->counts[AT_LOW];
        partition->counts[AT_HIGH] += part->counts[AT_HIGH];
        partition->below += part->below;
        partition->nans += part->nans;
    }
}

static void clear_counts(struct partition *partition, int64_t capacity) {
    (void)capacity;
    for (int zone = 0; zone < ZONES; zone++)
        atomic_init(&partition->counts[zone], 0);
    atomic_init(&partition->below, 0);
    atomic_init(&partition->nans, 0);
    atomic_init(&partition->first_nan_block, INT64_MAX);
}

/* Whole vectors are read from the kept keys, so what follows them must be defined. */
static void pad_kept(struct partition *partition, int64_t capacity) {
    vec_store(partition->kept + min64(partition->counts[INSIDE], capacity), (vec){0});
}

INLINE void for_each_partition(struct partition_pass *first, int count, int64_t stride,
                               void action(struct partition *partition, int64_t capacity)) {
    for (int team = 0; team < count; team++) {
        const struct partition_pass *const pass = (void *)((char *)first + team * stride);
        for (int64_t i = 0; i < pass->partition_count; i++)
            if (!pass->partitions[i].is_skipped)
                action(&pass->partitions[i], pass->capacity);
    }
}

void run_partition_passes(const struct call *call, struct partition_pass *first, int count,
                          int64_t stride) {
    for_each_partition(first, count, stride, clear_counts);
    run_teams(call, (struct teams){count, first->workers}, partition_share, first, stride);
    for_each_partition(first, count, stride, pad_kept);
}
