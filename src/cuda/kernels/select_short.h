/* A warp for each short line, with its entries in registers. */
#include "cuda/kernels/entries.h"

enum { MOST_PER_LANE = SHORT_LINE_BYTES / ENTRY_BYTES / WARP };

INLINE int count_below(const entry *items, int per_lane, entry bound) {
    int count = 0;
    UNROLL
    for (int i = 0; i < per_lane; i++)
        count += items[i] < bound;
    return (int)warp_sum(count);
}

/* The one entry within [low, high], for every lane. */
INLINE entry share_entry_within(const entry *items, int per_lane, entry low, entry high) {
    entry own = NO_ENTRY;
    UNROLL
    for (int i = 0; i < per_lane; i++) {
        own = items[i] >= low && items[i] <= high ? items[i] : own;
    }
    const int owner = lowest_one(warp_ballot(own != NO_ENTRY));
    const key upper = (key)warp_read(key_in(own), owner);
    return make_entry(upper, (int64_t)warp_read(position_in(own), owner));
}

/* Settles one bit of the entry after another, until no other entry begins that way. */
INLINE entry select_in_warp(const struct order_job *job, const entry *items, int per_lane,
                            int rank) {
    entry low = 0, high = NO_ENTRY - 1;
    int before = 0, end = (int)job->length;
    ROLLED
    for (int bit = KEY_BITS + 8 * job->codec.width - 1; end - before > 1; bit--) {
        if (bit == KEY_BITS - 1)
            bit = bit_length((uint64_t)job->length - 1) - 1;
        const entry middle = low | (entry)1 << bit;
        const int count = count_below(items, per_lane, middle);
        if (count <= rank) {
            low = middle;
            before = count;
        } else {
            high = middle - 1;
            end = count;
        }
    }
    return share_entry_within(items, per_lane, low, high);
}

/* Lane i ends up with entry i. There are at most as many as lanes. */
INLINE entry first_in_warp(const struct order_job *job, const entry *items, int per_lane) {
    entry own = NO_ENTRY, next = 0;
    ROLLED
    for (int place = 0; place < job->k; place++) {
        entry least = NO_ENTRY;
        UNROLL
        for (int i = 0; i < per_lane; i++) {
            least = items[i] >= next && items[i] < least ? items[i] : least;
        }
        UNROLL
        for (int distance = 1; distance < WARP; distance *= 2) {
            const key upper = (key)warp_read(key_in(least), LANE ^ distance);
            const entry other =
                make_entry(upper, (int64_t)warp_read(position_in(least), LANE ^ distance));
            least = other < least ? other : least;
        }
        own = LANE == place ? least : own;
        next = least + 1;
    }
    return own;
}

INLINE void answer_in_warp(const struct order_job *job, struct line line, const entry *items,
                           int per_lane) {
    const entry first_nan = make_entry(largest_key(&job->codec), 0);
    const int64_t nans =
        counts_nans(job) ? job->length - count_below(items, per_lane, first_nan) : 0;
    ROLLED
    for (int answer = 0; answer < job->rule.count; answer++) {
        const struct ranks ranks = ranks_of(job, answer, job->length, nans);
        entry low = 0, high = 0;
        ROLLED
        for (int64_t rank = ranks.low; rank <= ranks.high; rank++) {
            high = select_in_warp(job, items, per_lane, (int)rank);
            low = rank == ranks.low ? high : low;
        }
        if (LANE == 0)
            store_answer(job, line, job->first_answer + answer, low, high, ranks.weight);
    }
}

INLINE void select_by_warps(const struct order_job *job, int per_lane) {
    const int warps = BLOCK / WARP;
    for (int64_t number = BLOCK_INDEX * warps + THREAD / WARP; number < job->starts.count;
         number += BLOCKS * warps) {
        const struct line line = line_at(job, number);
        key elements[MOST_PER_LANE];
        entry items[MOST_PER_LANE];
        UNROLL
        for (int i = 0; i < per_lane; i++) {
            const int position = i * WARP + LANE;
            elements[i] = position < job->length ? load_element(job, line.input, position) : 0;
        }
        UNROLL
        for (int i = 0; i < per_lane; i++) {
            const int position = i * WARP + LANE;
            items[i] = position < job->length
                           ? make_entry(key_of(&job->codec, elements[i]), position)
                           : NO_ENTRY;
        }
        if (job->k == 0) {
            answer_in_warp(job, line, items, per_lane);
            continue;
        }
        const entry own = first_in_warp(job, items, per_lane);
        if (LANE < job->k)
            store_answer(job, line, LANE, own, own, 0);
    }
}

ORDER_KERNEL(select_tiny, BLOCK) {
    select_by_warps(job, TINY_LINE / WARP);
}

ORDER_KERNEL(select_short, BLOCK) {
    select_by_warps(job, MOST_PER_LANE);
}
