/* Counting sort, for a line whose digits (see key_stats.h) fit in a byte. One pass counts each
 * digit, a prefix sum of the counts tells where each digit's places begin, and a second pass
 * scatters the positions and the elements there in input order, which makes it stable.
 *
 *     digits   2 0 2 1      counts   1 1 2      first places   0 1 2      order   1 3 0 2
 *
 * That is a stable partition with a bucket for each digit. */
#include "cpu/order/sort/steps.h"

enum { DIGITS = 1 << COUNTING_SORT_MOST_DIGIT_BITS };

static void load_digits(const struct line_sort *sort, uint8_t *restrict digits,
                        struct range block) {
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    const struct key_stats stats = sort->stats;
    load_keys(sort->setup.codec, keys, sort->elements + block.begin * KEY_BYTES, length_of(block));
    for (int64_t i = 0; i < length_of(block); i++)
        digits[i] = (uint8_t)digit_of(keys[i], stats.range.low, stats.shift);
}

static void count_digits(void *argument, int worker, struct range share, struct range *places) {
    const struct line_sort *const sort = argument;
    (void)worker;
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
        places[digit].end =
            counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

/* Places are clamped to the line, in case another thread has changed an element since the count. */
static void deal_elements(void *argument, int worker, struct range share, struct range *places) {
    const struct line_sort *const sort = argument;
    (void)worker;
    const int64_t last = sort->count - 1;
    const char *const elements = sort->elements;
    char *const values = sort->values;
    int64_t *const order = sort->order;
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

static bool suits_counting_sort(const struct line_sort *sort) {
    return !sort->is_done && sort->count >= COUNTING_SORT_FEWEST_KEYS &&
           sort->stats.bits <= COUNTING_SORT_MOST_DIGIT_BITS;
}

void counting_sort_lines(struct line_sort *wave, int count) {
    bool any = false;
    for (int i = 0; i < count; i++)
        any |= suits_counting_sort(&wave[i]);
    if (!any)
        return;
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        sort->words.partition = (struct stable_partition){
            .count = suits_counting_sort(sort) ? sort->count : 0,
            .workers = sort->setup.workers,
            .buckets = DIGITS,
            .count_items = count_digits,
            .deal_items = deal_elements,
            .argument = sort,
            .places = (void *)scratch_of(&sort->setup, sort->count).partition};
    run_partitions(wave->setup.call, &wave->words.partition, count, sizeof *wave);
    /* If another thread changed a line meanwhile, some places in `order` have no position. */
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        sort->is_done |= sort->words.partition.count > 0 && sort->words.partition.is_complete;
}
