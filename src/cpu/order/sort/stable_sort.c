/* The stable sort of contiguous lines, by sorting packed words. Each key's digit (see
 * key_stats.h) is packed above its position. No two words are equal and ties order by position, so
 * quicksort gives a stable result. With two bits of position:
 *
 *     digits   2      0      2      1
 *     words    10|00  00|01  10|10  01|11
 *     sorted   00|01  01|11  10|00  10|10     so the order is 1, 3, 0, 2
 *
 * Words are narrow (32 bits) or wide (64). Narrow ones are preferred, since a vector holds
 * twice as many. If digit and position do not both fit in the chosen word, the digit is
 * truncated: it loses its low bits. Different keys may then get one digit, which is a false tie.
 * Runs of tied words are therefore sorted again by their whole keys (unpack.c).
 *
 * Tiny lines take a rank sort instead. Lines that are sorted already, or strictly in reverse, go to
 * monotonic.c. Long enough lines whose digits fit in a byte go to counting_sort.c. */
#include "cpu/order/sort/steps.h"

enum {
    RANK_SORT_KEYS = RANK_SORT_MOST_VECTORS * LANES < RANK_SORT_MOST_KEYS
                         ? RANK_SORT_MOST_VECTORS * LANES
                         : RANK_SORT_MOST_KEYS
};

/* The longest line for which narrow words are tried even if they truncate the digits. */
INLINE int64_t longest_truncated_line(struct codec codec) {
    return KEY_BITS == 64 && has_nans(codec) ? SORT_TRUNCATED_MOST_FLOAT64_KEYS
                                             : SORT_TRUNCATED_MOST_KEYS;
}

static void measure_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    if (!sort->is_done)
        notes_of(&sort->setup)[worker].stats =
            measure_range(sort->setup.codec, sort->elements, own_share(sort, worker));
}

INLINE void pack_range(const struct line_sort *sort, struct range range, char *all_words,
                       int word_bytes) {
    const key lowest = sort->stats.range.low;
    const int shift = sort->shift, position_bits = sort->position_bits;
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    for (int64_t begin = range.begin; begin < range.end; begin += ORDER_BLOCK_KEYS) {
        const int64_t count = min64(ORDER_BLOCK_KEYS, range.end - begin);
        char *restrict const words = all_words + (begin - range.begin) * word_bytes;
        load_keys(sort->setup.codec, keys, sort->elements + begin * KEY_BYTES, count);
        for (int32_t i = 0; i < (int32_t)count; i++) {
            const unsigned_key digit = digit_of(keys[i], lowest, shift);
            const int64_t word =
                word_bytes == 8
                    ? pack_word(digit, begin + i, position_bits, 8)
                    : pack_word((uint32_t)digit << position_bits | ((uint32_t)begin + i), 0, 0, 4);
            store_integer(words + (int64_t)i * word_bytes, word, word_bytes);
        }
    }
}

static void load_words(const void *source, struct range block, void *words) {
    const struct line_sort *const sort = source;
    if (sort->word_bytes == 4)
        pack_range(sort, block, words, 4);
    else
        pack_range(sort, block, words, 8);
}

/* Narrow words are tried if they lose no bits and fit the scratch, or if the line is short enough
 * to risk truncation. */
static bool suits_narrow_words(const struct line_sort *sort) {
    return (sort->stats.bits + sort->position_bits <= 32 &&
            sort->count <= SORT_NARROW_MOST_WORDS) ||
           (sort->count <= longest_truncated_line(sort->setup.codec) && sort->setup.workers == 1);
}

/* Packs and sorts the lines that are to have words of this width. Narrow ones are in the scratch,
 * and wide ones in `order`. */
static void sort_packed(struct line_sort *wave, int count, int word_bytes) {
    bool any = false;
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        sort->words.count = 0;
        if (sort->is_done || sort->word_bytes != word_bytes)
            continue;
        const int lost = (int)max64(sort->stats.bits + sort->position_bits - 8L * word_bytes, 0);
        sort->is_exact = lost == 0;
        sort->shift = sort->stats.shift + lost;
        const struct sort_scratch scratch = scratch_of(&sort->setup, sort->count);
        plan_word_sort(&sort->words, load_words, sort,
                       word_bytes == 4 ? (void *)scratch.narrow : sort->order, sort->count,
                       scratch.partition);
        any = true;
    }
    if (any)
        sort_words_of_width(word_bytes, wave->setup.call, teams_of(wave, count), &wave->words,
                            sizeof *wave);
}

/* Wide words also serve if narrow ones have many false ties. That happens when most values crowd
 * together beside a few far ones such as -inf, since truncation then gives the crowd one digit. */
static void sort_as_words(struct line_sort *wave, int count) {
    sort_packed(wave, count, 4);
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        if (sort->is_done || sort->word_bytes != 4 || sort->is_exact)
            continue;
        sort->narrow_ties = classify_narrow_ties(sort);
        if (sort->narrow_ties == MANY_FALSE)
            sort->word_bytes = 8;
    }
    sort_packed(wave, count, 8);
}

/* Rank sort: a key's place is the number of smaller keys, plus that of equal ones before it. */
static void rank_sort(struct codec codec, const char *elements, int64_t count, char *values,
                      int64_t *order) {
    _Alignas(CACHE_LINE) key keys[RANK_SORT_KEYS + LANES];
    load_keys(codec, keys, elements, count);
    for (int64_t i = 0; i < count; i++) {
        const vec own = splat(keys[i]);
        uint64_t less = 0, equal = 0;
        for (int64_t other = 0; other < count; other += LANES) {
            less |= bits_less(vec_load(keys + other), own) << other;
            equal |= bits_equal(vec_load(keys + other), own) << other;
        }
        const int place = count_bits((less & low_bits(count)) | (equal & low_bits(i)));
        order[place] = i;
        if (values)
            copy_bytes(values + (int64_t)place * KEY_BYTES, elements + i * KEY_BYTES, KEY_BYTES);
    }
}

void stable_sort_wave(struct line_sort *wave, int count) {
    bool are_done = true;
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        sort->is_done = sort->count <= RANK_SORT_KEYS;
        if (sort->is_done)
            rank_sort(sort->setup.codec, sort->elements, sort->count, sort->values, sort->order);
        are_done &= sort->is_done;
    }
    if (are_done)
        return;
    copy_monotonic_lines(wave, count);
    run_step(wave, count, measure_share);
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        if (sort->is_done)
            continue;
        sort->stats = noted_stats(&sort->setup, sort->setup.workers);
        sort->position_bits = bit_length((uint64_t)sort->count - 1);
        sort->word_bytes = suits_narrow_words(sort) ? 4 : 8;
    }
    counting_sort_lines(wave, count);
    sort_as_words(wave, count);
    unpack_words(wave, count);
}
