/* From the counts of a partition to the positions of ranks. search.h lists the steps. */
#include "cpu/order/select/search.h"

#include "cpu/order/keys/sampling.h"
#include "cpu/order/select/bracket.h"
#include "cpu/tuning/select.h"

static int64_t rank_among_kept(const struct partition *partition, int64_t rank) {
    return rank - partition->below - partition->counts[AT_LOW];
}

void choose_inner_bracket(struct search *search) {
    enum { SIZE = SEARCH_INNER_SAMPLE_KEYS };
    const struct partition *const partition = search->partition;
    const int64_t kept = partition->counts[INSIDE],
                  rank = rank_among_kept(partition, search->targets[0].rank);
    search->is_narrowed = kept >= SEARCH_NARROWED_FROM_KEYS && kept <= search->pass->capacity &&
                          rank >= 0 && rank < kept;
    if (!search->is_narrowed)
        return;
    key *const sample = search->spare;
    const double stretch = (double)kept / SIZE;
    for (int64_t i = 0; i < SIZE; i++)
        sample[i] = partition->kept[sampled_position(i, stretch)];
    vec_store(sample + SIZE, (vec){0});
    search->inner = bracket_of(
        sample, SIZE, ranks_around(rank * SIZE / kept, SIZE, FLOYD_RIVEST_MARGIN_DEVIATIONS),
        sample + padded_length(SIZE));
}

static struct range share_of_kept(const struct search *search, int worker) {
    return share_in_units(search->partition->counts[INSIDE], LANES, worker, search->pass->workers);
}

/* Each worker compacts into the part of the spare buffer that matches its share. */
void narrow_share(struct search *search, int worker) {
    if (!search->is_narrowed)
        return;
    const struct range share = share_of_kept(search, worker);
    search->shares[worker].inner =
        keep_within(search->spare + share.begin, search->partition->kept + share.begin,
                    length_of(share), search->inner);
}

/* Joins the workers' keys at the start of the spare buffer. The result has none within, if they
 * would leave no room for quickselect. */
static struct split join_narrowed(const struct search *search) {
    struct split all = {0, 0};
    for (int worker = 0; worker < search->pass->workers; worker++) {
        const struct split own = search->shares[worker].inner;
        if (padded_length(all.within + own.within) > search->pass->capacity / 2)
            return (struct split){0, 0};
        memmove(search->spare + all.within, search->spare + share_of_kept(search, worker).begin,
                (size_t)own.within * KEY_BYTES);
        all = (struct split){all.below + own.below, all.within + own.within};
    }
    vec_store(search->spare + all.within, (vec){0});
    return all;
}

static struct occurrence select_among_kept(const struct search *search, struct split *narrowed,
                                           int64_t rank) {
    if (narrowed->below <= rank && rank < narrowed->below + narrowed->within)
        return quickselect(search->spare, narrowed->within, rank - narrowed->below,
                           search->spare + padded_length(narrowed->within));
    narrowed->within = 0; /* since this overwrites them */
    return quickselect(search->partition->kept, search->partition->counts[INSIDE], rank,
                       search->spare);
}

static void set_identity(struct target *target, enum zone zone, struct occurrence occurrence) {
    target->progress = IDENTIFIED;
    target->zone = zone;
    target->occurrence = occurrence;
}

static void identify(const struct search *search, struct split *narrowed, struct target *target) {
    const struct partition *const partition = search->partition;
    const struct key_range bracket = partition->bracket;
    const int64_t inside = partition->counts[INSIDE], from_low = target->rank - partition->below;
    const int64_t from_inside = rank_among_kept(partition, target->rank),
                  from_high = from_inside - inside;
    struct key_range *const range = &target->range;
    if (from_low < 0)
        range->high = (key)min64(range->high, bracket.low - 1);
    else if (from_inside < 0)
        set_identity(target, AT_LOW, (struct occurrence){bracket.low, from_low});
    else if (from_high >= partition->counts[AT_HIGH])
        range->low = (key)max64(range->low, bracket.high + 1);
    else if (from_high >= 0)
        set_identity(target, AT_HIGH, (struct occurrence){bracket.high, from_high});
    else if (inside <= search->pass->capacity)
        set_identity(target, INSIDE, select_among_kept(search, narrowed, from_inside));
    else
        *range = (struct key_range){(key)max64(range->low, bracket.low + 1),
                                    (key)min64(range->high, bracket.high - 1)};
}

void identify_targets(struct search *search) {
    struct split narrowed = search->is_narrowed ? join_narrowed(search) : (struct split){0, 0};
    for (int i = 0; i < search->target_count; i++)
        if (search->targets[i].progress == SOUGHT)
            identify(search, &narrowed, &search->targets[i]);
}

/* How many keys of a worker's share of the line are below that of the target, and equal to it. */
static struct split split_of_share(const struct search *search, const struct target *target,
                                   int worker) {
    const struct partition *const partition = search->partition;
    const struct worker_partition *const part = &partition->parts[worker];
    struct split split = {part->below, 0};
    for (enum zone zone = AT_LOW; zone < target->zone; zone++)
        split.below += part->counts[zone];
    if (target->zone != INSIDE)
        return (struct split){split.below, part->counts[target->zone]};
    const struct key_range own_key = {target->occurrence.value, target->occurrence.value};
    const struct range blocks = blocks_of_worker(search->pass, worker);
    /* Neighbouring blocks whose kept keys follow each other are read as one run. */
    for (int64_t block = blocks.begin; block < blocks.end;) {
        struct range run = {partition->tallies[block].kept_at, partition->tallies[block].kept_at};
        for (; block < blocks.end && partition->tallies[block].kept_at == run.end; block++)
            run.end += partition->tallies[block].counts[INSIDE];
        const struct split own = count_within(partition->kept + run.begin, length_of(run), own_key);
        split = (struct split){split.below + own.below, split.within + own.within};
    }
    return split;
}

void count_targets_in_share(struct search *search, int worker) {
    for (int i = 0; i < search->target_count; i++)
        if (search->targets[i].progress == IDENTIFIED)
            search->shares[worker].targets[i] = split_of_share(search, &search->targets[i], worker);
}

/* The counts of the shares and then of the blocks lead to the block that holds the occurrence, and
 * only that one is read again. */
static int64_t position_of_target(const struct search *search, int which) {
    const struct partition_pass *const pass = search->pass;
    const struct partition *const partition = search->partition;
    const enum zone zone = search->targets[which].zone;
    struct occurrence occurrence = search->targets[which].occurrence;
    const struct line_group line = line_of_group(pass->group, partition->line);
    const int64_t length = line.lines->length;
    int worker = 0;
    while (search->shares && worker + 1 < pass->workers &&
           search->shares[worker].targets[which].within <= occurrence.earlier)
        occurrence.earlier -= search->shares[worker++].targets[which].within;
    int64_t block = blocks_of_worker(pass, worker).begin;
    for (; (block + 1) * PARTITION_BLOCK_ELEMENTS < length; block++) {
        const struct block_tally *const tally = &partition->tallies[block];
        const int64_t matches = zone == INSIDE ? count_key(partition->kept + tally->kept_at,
                                                           tally->counts[zone], occurrence.value)
                                               : tally->counts[zone];
        if (matches > occurrence.earlier)
            break;
        occurrence.earlier -= matches;
    }
    key *const keys = partition->parts->pending; /* idle between passes */
    const int64_t begin = block * PARTITION_BLOCK_ELEMENTS,
                  count = min64(PARTITION_BLOCK_ELEMENTS, length - begin);
    load_keys(pass->codec, keys, contiguous_lines(&line, begin, count, (char *)keys).data, count);
    return begin + find_occurrence(keys, count, occurrence);
}

void locate_targets(struct search *search) {
    for (int i = 0; i < search->target_count; i++) {
        struct target *const target = &search->targets[i];
        if (target->progress == IDENTIFIED) {
            target->position = position_of_target(search, i);
            target->progress = LOCATED;
        }
    }
}
