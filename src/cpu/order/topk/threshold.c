/* Stream compaction of the elements that pass a threshold, with their positions. When threads share
 * a line, the selection that found the threshold has also counted what passes in each share. A
 * prefix sum of the counts tells each where to store, so the candidates stay in input order. */
#include "cpu/order/topk/threshold.h"

#include "cpu/order/keys/key_filter.h"
#include "cpu/order/keys/lossless_keys.h"
#include "cpu/tuning/topk.h"

/* Filters the next block of `range`, and returns its length. A block stops at `ties_end`, so that
 * keys equal to the limit pass either throughout it or nowhere in it. */
static int64_t filter_next_block(const struct threshold *threshold, struct range range,
                                 struct range_matches *matches) {
    const bool takes_ties = range.begin < threshold->ties_end;
    const int64_t end = takes_ties ? min64(range.end, threshold->ties_end) : range.end;
    const int64_t count = min64(BITMAP_BLOCK, end - range.begin);
    const struct key_range ties =
        lossless_range(threshold->codec, (struct key_range){threshold->limit, threshold->limit});
    matches->positions.count = 0;
    if (takes_ties || ties.low > KEY_MIN)
        filter_block(matches, UP_TO_HIGH, threshold->codec,
                     (struct key_range){KEY_MIN, (key)(takes_ties ? ties.high : ties.low - 1)},
                     threshold->elements + range.begin * KEY_BYTES, count);
    return count;
}

void collect_in_range(const struct threshold *threshold, struct range range,
                      struct candidates *candidates) {
    struct range_matches matches;
    while (range.begin < range.end) {
        const int64_t length = filter_next_block(threshold, range, &matches);
        const int64_t count =
            min64(matches.positions.count, candidates->capacity - candidates->count);
        copy_matches(candidates->elements + candidates->count * KEY_BYTES, count, &matches,
                     threshold->elements + range.begin * KEY_BYTES, length);
        int64_t *const positions = candidates->positions + candidates->count;
        for (int64_t i = 0; i < count; i++)
            positions[i] = range.begin + matches.positions.at[i];
        candidates->count += count;
        range.begin += length;
    }
}

_Static_assert(SELECT_LONG_FROM_ELEMENTS <= INT16_MAX, "a 16-bit lane must hold a position");

/* Many keys pass, so every vector is compacted, and with it a vector of positions. Those do not fit
 * in 8-bit lanes, and narrow vectors are too slow to compact. */
void collect_by_keys(const struct threshold *threshold, key *keys, int64_t length, key *spare,
                     struct candidates *candidates) {
    if (KEY_BITS == 8 || VEC_BYTES < 32) {
        collect_in_range(threshold, (struct range){0, length}, candidates);
        return;
    }
    const char *const elements = threshold->elements;
    const vec limit = splat(threshold->limit), ties_end = splat(threshold->ties_end);
    vec positions = vec_iota(KEY_BYTES);
    int64_t count = 0;
    for (int64_t i = 0; i < length; i += LANES) {
        const vec own = vec_load(keys + i);
        uint64_t passing =
            bits_less(own, limit) | (bits_equal(own, limit) & bits_less(positions, ties_end));
        vec v;
        if (i + LANES <= length) {
            v = vec_load(elements + i * KEY_BYTES);
        } else {
            v = vec_load_part(elements + i * KEY_BYTES, (length - i) * KEY_BYTES);
            passing &= low_bits(length - i);
        }
        vec_store_bits(keys + count, v, passing, KEY_BYTES);
        count += vec_store_bits(spare + count, positions, passing, KEY_BYTES);
        positions = vec_add(positions, splat(LANES), KEY_BYTES);
    }
    candidates->count = count;
    copy_run(candidates->elements, (const char *)keys, count * KEY_BYTES);
    int64_t *restrict const wide = candidates->positions;
    for (int64_t i = 0; i < count; i++)
        wide[i] = (unsigned_key)spare[i];
}

/* How many of the entries up to the target lie in the shares before `worker`. */
static int64_t entries_before(const struct search *search, int worker, int64_t total) {
    const struct target *const target = search->targets;
    if (worker == 0)
        return 0;
    if (worker == search->pass->workers || target->progress != LOCATED)
        return total;
    struct split earlier = {0, 0};
    for (const struct search_share *share = search->shares; share < search->shares + worker;
         share++)
        earlier = (struct split){earlier.below + share->targets[0].below,
                                 earlier.within + share->targets[0].within};
    return min64(earlier.below + min64(earlier.within, target->occurrence.earlier + 1), total);
}

static bool is_read_in_pieces(const struct block_tally *tally) {
    return count_bits(tally->low_pieces) <= TOPK_BLOCK_MOST_SEPARATE_PIECES;
}

/* The range that the first of `pieces` covers. */
static struct range piece_of(int64_t block, uint64_t pieces, int64_t length) {
    const int64_t begin =
        block * PARTITION_BLOCK_ELEMENTS + (int64_t)__builtin_ctzll(pieces) * PIECE_ELEMENTS;
    return (struct range){begin, min64(begin + PIECE_ELEMENTS, length)};
}

INLINE void prefetch_pieces(const char *elements, int64_t block, uint64_t pieces, int64_t length) {
    for (; pieces; pieces &= pieces - 1) {
        const struct range piece = piece_of(block, pieces, length);
        for (int64_t i = piece.begin; i < piece.end; i += CACHE_LINE / KEY_BYTES)
            __builtin_prefetch(elements + i * KEY_BYTES);
    }
}

void collect_up_to_target(const struct search *search, int worker, struct candidates candidates) {
    const struct partition_pass *const pass = search->pass;
    const struct block_tally *const tallies = search->partition->tallies;
    const int64_t length = pass->group->lines->length;
    const struct threshold threshold = {pass->codec, pass->group->starts[LINES_INPUT],
                                        search->targets->occurrence.value,
                                        search->targets->position + 1};
    const struct range blocks = blocks_of_worker(pass, worker);
    candidates.count = entries_before(search, worker, candidates.capacity);
    candidates.capacity = entries_before(search, worker + 1, candidates.capacity);
    for (int64_t block = blocks.begin; block < blocks.end && candidates.count < candidates.capacity;
         block++) {
        const int64_t begin = block * PARTITION_BLOCK_ELEMENTS,
                      ahead = block + TOPK_PREFETCHED_BLOCKS;
        if (ahead < blocks.end && is_read_in_pieces(&tallies[ahead]))
            prefetch_pieces(threshold.elements, ahead, tallies[ahead].low_pieces, length);
        if (is_read_in_pieces(&tallies[block]))
            for (uint64_t pieces = tallies[block].low_pieces; pieces; pieces &= pieces - 1)
                collect_in_range(&threshold, piece_of(block, pieces, length), &candidates);
        else
            collect_in_range(&threshold,
                             (struct range){begin, min64(begin + PARTITION_BLOCK_ELEMENTS, length)},
                             &candidates);
    }
    pad_candidates(&candidates, candidates.capacity);
}
