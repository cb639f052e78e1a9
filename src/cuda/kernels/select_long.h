/* A block for each line, after rounds that narrow a long one down (Floyd and Rivest).
 *
 * In a round, one block brackets the answer from a sample. Then the whole GPU reads the line once,
 * counts what is below the bracket and keeps what is within. If a bracket misses, the last block
 * selects from the whole line, so the host never has to look. */
#include "cuda/kernels/radix.h"
#include "cuda/scramble.h"

#define SEARCH(job, number) (&GLOBAL(struct search, (job)->searches + (number)))

INLINE struct unit unit_of_entry(entry item) {
    return unit_of((key)item, key_in(item));
}

INLINE entry entry_of_unit(struct unit unit) {
    return make_entry((key)half_of(unit, 1), (int64_t)half_of(unit, 0));
}

INLINE char *share_of(const struct entry_buffer *buffer, int64_t number) {
    return buffer->data + number * buffer->capacity * ENTRY_BYTES;
}

INLINE struct pool pool_of_candidates(const struct order_job *job, int64_t number, uint64_t count) {
    const struct pool pool = {share_of(&job->candidates, number), (int64_t)count,
                              entry_of_unit(SEARCH(job, number)->low),
                              entry_of_unit(SEARCH(job, number)->high), true};
    return pool;
}

/* Whether the latest round kept all of those ranks. */
INLINE bool has_kept(const struct order_job *job, int64_t number, struct ranks ranks) {
    const struct search *const search = SEARCH(job, number);
    return !search->has_missed && search->kept <= (uint64_t)job->candidates.capacity &&
           (uint64_t)ranks.low >= search->below &&
           (uint64_t)ranks.high < search->below + search->kept;
}

INLINE struct pool draw_sample(const struct order_job *job, int64_t number,
                               const struct pool *pool) {
    char *const data = share_of(&job->sample, number);
    for (int first = THREAD; first < job->sample.capacity; first += BATCH * THREADS) {
        entry items[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const uint64_t draw = scramble((uint64_t)first + (uint64_t)(i * THREADS));
            items[i] = entry_at(job, pool, (int64_t)multiply_high(draw, (uint64_t)pool->count));
        }
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            GLOBAL(entry, data + (first + i * THREADS) * ENTRY_BYTES) = items[i];
        }
    }
    sync_block();
    const struct pool sample = {data, job->sample.capacity, pool->low, pool->high, true};
    return sample;
}

/* The rank in a sample that is safely on one side, -1 or 1, of a fraction of the way through. */
INLINE int rank_beside(float fraction, int side, int64_t sample_size) {
    const float size = (float)sample_size;
    const float variance = size * fraction * (fraction < 1 ? 1 - fraction : 0);
    const int margin = (int)(BRACKET_DEVIATIONS * square_root(variance)) + BRACKET_SLACK;
    return (int)(size * fraction) + side * margin;
}

INLINE void bracket_line(const struct order_job *job, int64_t number, struct workspace *space) {
    struct search *const search = SEARCH(job, number);
    const bool is_first = !job->candidates.data;
    struct pool pool = pool_of_line(job, line_at(job, number));
    struct ranks ranks = ranks_of(job, 0, job->length, is_first ? 0 : (int64_t)search->nans);
    if (!is_first) {
        const bool has_missed = !has_kept(job, number, ranks);
        sync_block();
        if (has_missed) {
            if (THREAD == 0)
                search->has_missed = true;
            return;
        }
        pool = pool_of_candidates(job, number, search->kept);
        ranks.low -= (int64_t)search->below;
        ranks.high -= (int64_t)search->below;
    }
    const struct pool sample = draw_sample(job, number, &pool);
    float count = (float)pool.count;
    if (is_first && counts_nans(job)) {
        ranks = ranks_of(job, 0, sample.count, count_nans_in(job, &sample));
        count = (float)sample.count;
    }
    ROLLED
    for (int side = -1; side <= 1; side += 2) {
        const float fraction = (float)(side < 0 ? ranks.low : ranks.high + 1) / count;
        const int rank = rank_beside(fraction, side, sample.count);
        entry bound = side < 0 ? sample.low : sample.high;
        if (rank >= 0 && rank < sample.count)
            bound = select_in_block(job, &sample, (uint64_t)rank, space);
        if (THREAD == 0)
            *(side < 0 ? &search->low : &search->high) = unit_of_entry(bound);
    }
    if (THREAD != 0)
        return;
    search->candidates = (uint64_t)pool.count;
    search->kept = 0;
    if (is_first) {
        search->below = search->nans = 0;
        search->first_nan = UINT64_MAX;
        search->has_missed = false;
    }
}

ORDER_KERNEL(bracket, LARGEST_BLOCK) {
    SHARED struct workspace space;
    FOR_EACH_OF_BLOCK (number, job->starts.count) {
        bracket_line(job, number, &space);
    }
}

/* A bit for each of a thread's entries in a tile, and how many of them are below the bracket. */
struct verdicts {
    uint32_t within, nans;
    int below;
};

INLINE void judge(const struct order_job *job, const struct pool *bracket, entry item, int bit,
                  struct verdicts *verdicts) {
    verdicts->below += item < bracket->low;
    verdicts->within |= (uint32_t)(item >= bracket->low && item <= bracket->high) << bit;
    verdicts->nans |= (uint32_t)is_nan(job, item) << bit;
}

/* Where a thread's entry lies in a tile that is read in units of 2^lane_bits elements. */
INLINE int place_in_tile(int bit, int lane_bits) {
    return (((bit >> lane_bits) * BLOCK + THREAD) << lane_bits) + (bit & ((1 << lane_bits) - 1));
}

/* A whole tile of a dense line, which starts at an aligned address. */
INLINE void judge_units(const struct order_job *job, const struct pool *pool, int64_t start,
                        struct verdicts *verdicts, int width) {
    const int lanes = MAX_WIDTH / width;
    struct unit units[sizeof(key)];
    UNROLL
    for (int i = 0; i < width; i++) {
        units[i] =
            load_unit(pool->data + (start + (i * BLOCK + THREAD) * lanes) * width, MAX_WIDTH);
    }
    UNROLL
    for (int bit = 0; bit < SIEVED_PER_THREAD; bit++) {
        const key element = (key)lane_of(units[bit / lanes], bit % lanes, width);
        const int64_t position = start + (bit / lanes * BLOCK + THREAD) * lanes + bit % lanes;
        judge(job, pool, make_entry(key_of(&job->codec, element), position), bit, verdicts);
    }
}

INLINE void judge_entries(const struct order_job *job, const struct pool *pool, int64_t start,
                          int64_t end, struct verdicts *verdicts) {
    struct pool part = *pool;
    part.count = end;
    ROLLED
    for (int bit = 0; bit < SIEVED_PER_THREAD; bit += BATCH) {
        entry items[BATCH];
        load_batch(job, &part, start + place_in_tile(bit, 0), items);
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (items[i] != NO_ENTRY)
                judge(job, pool, items[i], bit + i, verdicts);
        }
    }
}

/* Appends the entries that the block has found within the bracket, with one atomic addition. */
INLINE void keep(const struct order_job *job, int64_t number, const struct pool *pool,
                 int64_t start, uint32_t within, int lane_bits) {
    SHARED uint64_t first_slot;
    const struct sums sums = block_sums((uint64_t)count_ones(within));
    if (sums.total == 0)
        return;
    if (THREAD == 0)
        first_slot = global_add(&SEARCH(job, number)->kept, sums.total);
    sync_block();
    char *const kept = share_of(&job->kept, number);
    for (int64_t slot = (int64_t)(first_slot + sums.before); within && slot < job->kept.capacity;
         within &= within - 1, slot++)
        GLOBAL(entry, kept + slot * ENTRY_BYTES) =
            entry_at(job, pool, start + place_in_tile(lowest_one(within), lane_bits));
}

/* Tile 0 is what precedes the first aligned element of a dense line, and may be empty. */
INLINE void sieve_part(const struct order_job *job, int64_t number, int64_t part) {
    struct search *const search = SEARCH(job, number);
    const int width = job->codec.width;
    struct pool pool = pool_of_candidates(job, number, search->candidates);
    pool.holds_entries = job->candidates.data != NULL;
    if (!pool.holds_entries)
        pool.data = line_at(job, number).input;
    const bool is_dense = !pool.holds_entries && job->strides[ORDER_INPUT] == width;
    const bool tracks_nans = !pool.holds_entries && counts_nans(job);
    const int64_t head = is_dense ? (int64_t)(-(uintptr_t)pool.data % MAX_WIDTH) / width : 0;
    uint64_t below = 0, nans = 0, first_nan = UINT64_MAX;
    for (int64_t end = head + part * SIEVE_TILE; end - SIEVE_TILE < pool.count;
         end += job->blocks_per_line * SIEVE_TILE) {
        const int64_t start = max64(end - SIEVE_TILE, 0);
        const bool has_units = is_dense && end - start == SIEVE_TILE && end <= pool.count;
        struct verdicts verdicts = {0, 0, 0};
        if (has_units && width == 1)
            judge_units(job, &pool, start, &verdicts, 1);
        else if (has_units && width == 2)
            judge_units(job, &pool, start, &verdicts, 2);
        else if (has_units && width == 4)
            judge_units(job, &pool, start, &verdicts, 4);
        else if (has_units && ENTRY_BITS > 64)
            judge_units(job, &pool, start, &verdicts, sizeof(key));
        else if (end > 0)
            judge_entries(job, &pool, start, min64(end, pool.count), &verdicts);
        const int lane_bits = has_units ? lowest_one(MAX_WIDTH) - lowest_one(width) : 0;
        below += (uint64_t)verdicts.below;
        if (tracks_nans && verdicts.nans) {
            if (nans == 0)
                first_nan = (uint64_t)(start + place_in_tile(lowest_one(verdicts.nans), lane_bits));
            nans += (uint64_t)count_ones(verdicts.nans);
        }
        keep(job, number, &pool, start, verdicts.within, lane_bits);
    }
    below = block_sums(below).total;
    nans = block_sums(nans).total;
    if (THREAD == 0 && below > 0)
        global_add(&search->below, below);
    if (nans == 0)
        return;
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint64_t other = warp_read(first_nan, LANE ^ distance);
        first_nan = other < first_nan ? other : first_nan;
    }
    if (LANE == 0)
        global_min(&search->first_nan, first_nan);
    if (THREAD == 0)
        global_add(&search->nans, nans);
}

ORDER_KERNEL(sieve, BLOCK) {
    FOR_EACH_OF_BLOCK (task, job->starts.count * job->blocks_per_line) {
        const int64_t number = task / job->blocks_per_line;
        if (!SEARCH(job, number)->has_missed)
            sieve_part(job, number, task - number * job->blocks_per_line);
    }
}

/* Narrows `pool` to what the rounds kept, if those ranks are in it. Returns how many precede it. */
INLINE int64_t narrow_pool(const struct order_job *job, int64_t number, struct ranks ranks,
                           struct pool *pool) {
    if (!job->searches || !has_kept(job, number, ranks))
        return 0;
    *pool = pool_of_candidates(job, number, SEARCH(job, number)->kept);
    return (int64_t)SEARCH(job, number)->below;
}

ORDER_KERNEL(select_ranks, LARGEST_BLOCK) {
    SHARED struct workspace space;
    FOR_EACH_OF_BLOCK (task, job->starts.count * job->rule.count) {
        const int64_t number = task / job->rule.count;
        const int answer = (int)(task - number * job->rule.count);
        struct pool pool = pool_of_line(job, line_at(job, number));
        int64_t nans = 0;
        if (counts_nans(job))
            nans = job->searches ? (int64_t)SEARCH(job, number)->nans : count_nans_in(job, &pool);
        const struct ranks ranks = ranks_of(job, answer, job->length, nans);
        entry low = 0, high = 0;
        if (job->searches && ranks.low == job->length - nans) {
            low = high = SEARCH(job, number)->first_nan;
        } else {
            const int64_t below = narrow_pool(job, number, ranks, &pool);
            ROLLED
            for (int64_t rank = ranks.low; rank <= ranks.high; rank++) {
                high = select_in_block(job, &pool, (uint64_t)(rank - below), &space);
                low = rank == ranks.low ? high : low;
            }
        }
        if (THREAD == 0)
            store_answer(job, line_at(job, number), job->first_answer + answer, low, high,
                         ranks.weight);
    }
}

ORDER_KERNEL(select_first, LARGEST_BLOCK) {
    SHARED struct workspace space;
    FOR_EACH_OF_BLOCK (number, job->starts.count) {
        struct pool pool = pool_of_line(job, line_at(job, number));
        const struct ranks ranks = {0, job->k - 1, 0};
        narrow_pool(job, number, ranks, &pool);
        const entry last = pool.count == job->k
                               ? pool.high
                               : select_in_block(job, &pool, (uint64_t)ranks.high, &space);
        sort_collected(collect(job, &pool, pool.low, last, &space), job->in_input_order, &space);
        const struct line line = line_at(job, number);
        for (int place = THREAD; place < job->k; place += THREADS)
            store_answer(job, line, place, space.of.items[place], 0, 0);
    }
}
