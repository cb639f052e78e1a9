/* Counting sort, for a line whose digits (see key_stats.h) fit in a byte. One pass counts each
 * digit, a prefix sum of the counts tells where each digit's places begin, and a second pass
 * scatters the positions and the elements there in input order, which makes it stable.
 *
 *     digits   2 0 2 1      counts   1 1 2      first places   0 1 2      order   1 3 0 2
 *
 * Each thread counts its own share of the line, and the places of each digit are divided among the
 * threads in the order of their shares. */
#include "cpu/order/sort/sort.h"

#include "cpu/tuning/sort.h"

enum { DIGITS = 1 << COUNTING_SORT_MOST_DIGIT_BITS };
enum {
    SHORTEST_LINE =
        VEC_BYTES == 64 ? COUNTING_SORT_FEWEST_KEYS_WITH_WIDE_VECTORS : COUNTING_SORT_FEWEST_KEYS
};

struct counting_sort {
    struct codec codec;
    struct key_stats stats;
    const char *elements;
    int64_t count;
    char *values;
    int64_t *order;
    int workers;
    struct range (*places)[DIGITS]; /* for each worker and digit, the places still to fill */
};

static void load_digits(const struct counting_sort *sort, uint8_t *restrict digits,
                        struct range block) {
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    const struct key_stats stats = sort->stats;
    load_keys(sort->codec, keys, sort->elements + block.begin * KEY_BYTES, length_of(block));
    for (int64_t i = 0; i < length_of(block); i++)
        digits[i] = (uint8_t)digit_of(keys[i], stats.range.low, stats.shift);
}

/* Leaves each digit's count in the `end` of its places. */
static void count_share(void *argument, int worker) {
    struct counting_sort *const sort = argument;
    const struct range share = share_of(sort->count, worker, sort->workers);
    /* Neighbours are counted in different copies of the table, so that an increment need not wait
     * for the last one of the same digit. */
    int64_t counts[4][DIGITS] = {0};
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        uint8_t digits[ORDER_BLOCK_KEYS];
        const struct range block = {begin, min64(begin + ORDER_BLOCK_KEYS, share.end)};
        load_digits(sort, digits, block);
#pragma GCC unroll 4
        for (int64_t i = 0; i < length_of(block); i++)
            counts[i & 3][digits[i]]++;
    }
    for (int digit = 0; digit < DIGITS; digit++)
        sort->places[worker][digit].end =
            counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

/* Places are clamped to the line, in case another thread has changed an element since the count. */
static void scatter_share(void *argument, int worker) {
    struct counting_sort *const sort = argument;
    const struct range share = share_of(sort->count, worker, sort->workers);
    const int64_t last = sort->count - 1;
    const char *const elements = sort->elements;
    char *const values = sort->values;
    int64_t *const order = sort->order;
    struct range *const places = sort->places[worker];
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        uint8_t digits[ORDER_BLOCK_KEYS];
        const struct range block = {begin, min64(begin + ORDER_BLOCK_KEYS, share.end)};
        load_digits(sort, digits, block);
        for (int64_t at = 0; at < length_of(block); at++) {
            const int64_t i = begin + at, place = min64(places[digits[at]].begin++, last);
            __builtin_prefetch(order + place + COUNTING_SORT_PREFETCH_POSITIONS, 1);
            order[place] = i;
            if (values)
                copy_bytes(values + place * KEY_BYTES, elements + i * KEY_BYTES, KEY_BYTES);
        }
    }
}

bool try_counting_sort(const struct sort_setup *setup, struct key_stats stats, const char *elements,
                       int64_t count, char *values, int64_t *order) {
    if (stats.bits > COUNTING_SORT_MOST_DIGIT_BITS || count < SHORTEST_LINE)
        return false;
    const int64_t tables =
        min64(sort_scratch_bytes(count) / COUNTING_TABLE_BYTES, COUNTING_SORT_MOST_THREADS);
    struct counting_sort sort = {.codec = setup->codec,
                                 .stats = stats,
                                 .elements = elements,
                                 .count = count,
                                 .values = values,
                                 .order = order,
                                 .workers = (int)min64(setup->workers, tables),
                                 .places = setup->scratch};
    run_workers(setup->call, sort.workers, count_share, &sort);
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int worker = 0; worker < sort.workers; worker++) {
            struct range *const places = &sort.places[worker][digit];
            places->begin = place;
            places->end = place += places->end;
        }
    }
    run_workers(setup->call, sort.workers, scatter_share, &sort);
    /* Every range of places is now used up exactly, unless another thread changed an element
     * between the two passes. */
    int64_t unfilled = 0;
    for (int worker = 0; worker < sort.workers; worker++)
        for (int digit = 0; digit < DIGITS; digit++)
            unfilled |= length_of(sort.places[worker][digit]);
    return !unfilled;
}
