/* Selection and sorting by one block. All its threads call these functions together. */
#ifndef OPSIFT_CUDA_KERNELS_RADIX_H
#define OPSIFT_CUDA_KERNELS_RADIX_H

#include "cuda/kernels/entries.h"

enum { DIGIT_BITS = 11, BINS = 1 << DIGIT_BITS, FEW_ENTRIES = 128 };

/* A line of the input, or entries in scratch. None is outside [low, high]. */
struct pool {
    const char *data;
    int64_t count;
    entry low, high;
    bool holds_entries;
};

struct workspace {
    union {
        struct {
            uint32_t counts[BINS];
            uint32_t carries[ENTRY_BITS == 64 ? 1 : BINS]; /* for lines of 2^32 and more */
        } bins;
        entry items[LARGEST_K];
    } of;
    entry found;
    uint64_t before, within;
    uint32_t bin, collected;
};

INLINE struct pool pool_of_line(const struct order_job *job, struct line line) {
    const struct pool pool = {line.input, job->length, 0,
                              make_entry(largest_key(&job->codec), job->length - 1), false};
    return pool;
}

INLINE entry entry_at(const struct order_job *job, const struct pool *pool, int64_t i) {
    if (pool->holds_entries)
        return GLOBAL(const entry, pool->data + i * ENTRY_BYTES);
    return make_entry(key_of(&job->codec, load_element(job, pool->data, i)), i);
}

/* A thread's entries from `first` on, and NO_ENTRY past the end. The loads all come first. */
INLINE void load_batch(const struct order_job *job, const struct pool *pool, int64_t first,
                       entry *items) {
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        const int64_t at = min64(first + i * THREADS, pool->count - 1);
        items[i] =
            pool->holds_entries ? entry_at(job, pool, at) : load_element(job, pool->data, at);
    }
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        const int64_t at = first + i * THREADS;
        if (at >= pool->count)
            items[i] = NO_ENTRY;
        else if (!pool->holds_entries)
            items[i] = make_entry(key_of(&job->codec, (key)items[i]), at);
    }
}

INLINE int64_t count_nans_in(const struct order_job *job, const struct pool *pool) {
    uint64_t nans = 0;
    for (int64_t first = THREAD; first < pool->count; first += BATCH * THREADS) {
        entry items[BATCH];
        load_batch(job, pool, first, items);
        UNROLL
        for (int i = 0; i < BATCH; i++)
            nans += items[i] != NO_ENTRY && is_nan(job, items[i]);
    }
    return (int64_t)block_sums(nans).total;
}

/* Copies the entries within [low, high] to the workspace, in any order. Returns their number. */
INLINE int collect(const struct order_job *job, const struct pool *pool, entry low, entry high,
                   struct workspace *space) {
    sync_block();
    if (THREAD == 0)
        space->collected = 0;
    sync_block();
    for (int64_t first = THREAD; first < pool->count; first += BATCH * THREADS) {
        entry items[BATCH];
        load_batch(job, pool, first, items);
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (items[i] >= low && items[i] <= high)
                space->of.items[shared_add(&space->collected, 1) % LARGEST_K] = items[i];
        }
    }
    sync_block();
    return space->collected < LARGEST_K ? (int)space->collected : LARGEST_K;
}

INLINE void fill_bins(const struct order_job *job, const struct pool *pool, entry low, entry high,
                      int shift, struct workspace *space) {
    sync_block();
    for (int bin = THREAD; bin < BINS; bin += THREADS) {
        space->of.bins.counts[bin] = 0;
        if (ENTRY_BITS > 64)
            space->of.bins.carries[bin] = 0;
    }
    if (THREAD == 0)
        space->before = space->within = space->bin = 0;
    sync_block();
    for (int64_t first = THREAD; first < pool->count; first += BATCH * THREADS) {
        entry items[BATCH];
        load_batch(job, pool, first, items);
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (items[i] < low || items[i] > high)
                continue;
            const int bin = (int)((items[i] - low) >> shift);
            if (shared_add(&space->of.bins.counts[bin], 1) == UINT32_MAX && ENTRY_BITS > 64)
                shared_add(&space->of.bins.carries[bin], 1);
        }
    }
    sync_block();
}

INLINE uint64_t count_in_bin(const struct workspace *space, int bin) {
    const uint64_t carry = ENTRY_BITS > 64 ? space->of.bins.carries[bin] : 0;
    return carry << 32 | space->of.bins.counts[bin];
}

/* Leaves the bin with that rank in the workspace, with the counts before it and within it. */
INLINE void find_bin(uint64_t rank, struct workspace *space) {
    const int share = BINS / THREADS, first = THREAD * share;
    uint64_t own = 0;
    for (int bin = first; bin < first + share; bin++)
        own += count_in_bin(space, bin);
    uint64_t before = block_sums(own).before;
    if (rank >= before && rank - before < own) {
        int bin = first;
        for (; rank - before >= count_in_bin(space, bin); bin++)
            before += count_in_bin(space, bin);
        space->bin = (uint32_t)bin;
        space->before = before;
        space->within = count_in_bin(space, bin);
    }
    sync_block();
}

/* The entry of that rank. A sample may hold an entry several times. */
INLINE entry select_in_block(const struct order_job *job, const struct pool *pool, uint64_t rank,
                             struct workspace *space) {
    entry low = pool->low, high = pool->high;
    for (uint64_t left = (uint64_t)pool->count; left > FEW_ENTRIES && low < high;) {
        const int shift = (int)max64(entry_bit_length(high - low) - DIGIT_BITS, 0);
        fill_bins(job, pool, low, high, shift, space);
        find_bin(rank, space);
        rank -= space->before;
        left = space->within;
        low += (entry)space->bin << shift;
        const entry reach = ((entry)1 << shift) - 1;
        high = high - low > reach ? low + reach : high;
        /* Among ties, spend no pass on positions that the line does not have. */
        if ((key)low >= (key)job->length && key_in(low) < key_in(high))
            low = make_entry(key_in(low) + 1, 0);
        if ((key)high >= (key)job->length)
            high = make_entry(key_in(high), job->length - 1);
    }
    if (low >= high)
        return low;
    const int count = collect(job, pool, low, high, space);
    if (THREAD == 0)
        space->found = low;
    sync_block();
    if (THREAD < count) {
        const entry own = space->of.items[THREAD];
        uint64_t place = 0;
        for (int i = 0; i < count; i++)
            place += space->of.items[i] < own || (space->of.items[i] == own && i < THREAD);
        if (place == rank)
            space->found = own;
    }
    sync_block();
    return space->found;
}

/* A bitonic sort of the first `count` items of the workspace, or of their positions alone. */
INLINE void sort_collected(int count, bool by_position, struct workspace *space) {
    entry *const items = space->of.items;
    const int padded = 1 << bit_length((uint64_t)max64(count - 1, 0));
    for (int i = THREAD; i < padded; i += THREADS)
        items[i] = i >= count ? NO_ENTRY : by_position ? (key)items[i] : items[i];
    sync_block();
    for (int run = 2; run <= padded; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            for (int pair = THREAD; pair < padded / 2; pair += THREADS) {
                const int left = 2 * pair - (pair & (distance - 1));
                const entry a = items[left], b = items[left + distance];
                if ((b < a) == ((left & run) == 0)) {
                    items[left] = b;
                    items[left + distance] = a;
                }
            }
            sync_block();
        }
    }
}

#endif
