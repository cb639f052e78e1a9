/* The last step of the stable sort: turns sorted words into positions and values, and mends the
 * false ties among them. stable_sort.c explains those. */
#include "cpu/order/sort/tied_rows.h"

INLINE const char *words_of(const struct line_sort *sort) {
    return sort->words.words;
}

INLINE uint64_t digit_at(const struct line_sort *sort, int64_t i, int word_bytes) {
    const uint64_t word = load_unsigned(words_of(sort) + i * word_bytes, word_bytes);
    return (word ^ (uint64_t)1 << (8 * word_bytes - 1)) >> sort->position_bits;
}

/* The first word from `i` on whose digit is also the next one's, or `end`. */
INLINE int64_t next_tie(const struct line_sort *sort, int64_t i, int64_t end, int word_bytes) {
    const int lanes = VEC_BYTES / word_bytes;
    const vec digits = vec_splat((int64_t)~low_bits(sort->position_bits), word_bytes);
    for (; i + 1 < end; i += lanes) {
        const char *const words = words_of(sort) + i * word_bytes;
        const int64_t pairs = min64(lanes, end - 1 - i);
        const vec differences = pairs == lanes
                                    ? vec_load(words) ^ vec_load(words + word_bytes)
                                    : vec_load_part(words, pairs * word_bytes) ^
                                          vec_load_part(words + word_bytes, pairs * word_bytes);
        const uint64_t ties =
            mask_bits(vec_equal(differences & digits, (vec){0}, word_bytes), word_bytes) &
            low_bits(pairs);
        if (ties)
            return i + __builtin_ctzll(ties);
    }
    return end;
}

/* The first word after `i` that has another digit, or `end`. */
INLINE int64_t end_of_run(const struct line_sort *sort, int64_t i, int64_t end, int word_bytes) {
    const uint64_t digit = digit_at(sort, i, word_bytes);
    while (++i < end && digit_at(sort, i, word_bytes) == digit) {
    }
    return i;
}

INLINE void store_order(const struct line_sort *sort, struct range range, int word_bytes) {
    const uint64_t positions = low_bits(sort->position_bits);
    int64_t *const order = sort->order;
    const int32_t *const narrow_words = sort->words.words;
    for (int64_t i = range.begin; i < range.end; i++)
        order[i] = (int64_t)((uint64_t)(word_bytes == 8 ? order[i] : narrow_words[i]) & positions);
}

static void gather_values(const struct line_sort *sort, struct range range) {
    char *restrict const values = sort->values;
    const char *restrict const elements = sort->elements;
    const int64_t *restrict const order = sort->order;
#pragma GCC unroll 4
    for (int64_t i = range.begin; i < range.end; i++)
        copy_bytes(values + i * KEY_BYTES, elements + order[i] * KEY_BYTES, KEY_BYTES);
}

/* Works the values out from their digits, which avoids the cache misses of gathering them from the
 * input. It returns false if the block may hold zeros or NaNs, whose keys do not tell their
 * bits. */
INLINE bool decode_values(const struct line_sort *sort, struct range block, int word_bytes) {
    const struct codec codec = sort->setup.codec;
    const int64_t count = block.end - block.begin;
    if (has_shared_key(codec,
                       key_of_digit(digit_at(sort, block.begin, word_bytes), sort->stats.range.low,
                                    sort->shift),
                       key_of_digit(digit_at(sort, block.end - 1, word_bytes),
                                    sort->stats.range.low, sort->shift)))
        return false;
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
    for (int64_t i = 0; i < count; i++)
        keys[i] = key_of_digit(digit_at(sort, block.begin + i, word_bytes), sort->stats.range.low,
                               sort->shift);
    store_elements(codec, sort->values + block.begin * KEY_BYTES, keys, count);
    return true;
}

INLINE void unpack_exact(const struct line_sort *sort, struct range range, int word_bytes) {
    for (int64_t begin = range.begin; begin < range.end; begin += ORDER_BLOCK_KEYS) {
        const struct range block = {begin, min64(begin + ORDER_BLOCK_KEYS, range.end)};
        const bool values_are_done = !sort->values || decode_values(sort, block, word_bytes);
        store_order(sort, block, word_bytes);
        if (!values_are_done)
            gather_values(sort, block);
    }
}

/* How many elements have a smaller key than their predecessor. */
INLINE int64_t count_descents(struct codec codec, const key *elements, int64_t count) {
    int64_t descents = 0;
    for (int64_t i = 1; i < count; i += LANES)
        descents += count_bits(bits_less(load_keys_at(codec, (const char *)elements, i),
                                         load_keys_at(codec, (const char *)elements, i - 1)) &
                               low_bits(min64(count - i, LANES)));
    return descents;
}

/* Checks whether the ties need sorting again. Where they are common, they are often between equal
 * keys, and sorting each run would be wasted. Reading the elements in the words' order and counting
 * descents finds that out far sooner. If a sample from the middle shows no tie, the runs are
 * probably few, and sorting them is cheaper than this check. For wide words the count stops at the
 * first descent, since there are no wider words to change to. */
INLINE enum ties classify_ties(const struct line_sort *sort, struct range range, int word_bytes) {
    const int64_t middle = range.begin + length_of(range) / 2;
    const int64_t sample_end = min64(middle + SORT_TIE_SAMPLE_WORDS, range.end);
    if (next_tie(sort, middle, sample_end, word_bytes) == sample_end)
        return MAYBE_FALSE;
    const uint64_t positions = low_bits(sort->position_bits);
    const int64_t most_descents =
        word_bytes == 4 ? 1 + length_of(range) / SORT_KEYS_PER_TOLERATED_DESCENT : 0;
    int64_t descents = 0;
    for (int64_t begin = range.begin; begin + 1 < range.end; begin += ORDER_BLOCK_KEYS - 1) {
        key elements[ORDER_BLOCK_KEYS + LANES];
        const int64_t count = min64(ORDER_BLOCK_KEYS, range.end - begin);
        for (int64_t i = 0; i < count; i++) {
            const uint64_t word =
                load_unsigned(words_of(sort) + (begin + i) * word_bytes, word_bytes);
            copy_bytes(elements + i, sort->elements + (word & positions) * KEY_BYTES, KEY_BYTES);
        }
        vec_store(elements + count, (vec){0});
        descents += count_descents(sort->setup.codec, elements, count);
        if (descents > most_descents)
            return MANY_FALSE;
    }
    return descents > 0 ? MAYBE_FALSE : ALL_TRUE;
}

/* Stores the positions, and sorts each run of ties by whole keys, as rows of one column. */
INLINE void unpack_truncated(const struct line_sort *sort, struct range range, int word_bytes) {
    const bool is_sorted =
        (word_bytes == 4 ? sort->narrow_ties : classify_ties(sort, range, 8)) == ALL_TRUE;
    const struct rows elements = {sort->elements, 1, sort->setup.codec};
    for (int64_t done = range.begin; done < range.end;) {
        const int64_t tie = is_sorted ? range.end : next_tie(sort, done, range.end, word_bytes);
        const int64_t end = tie < range.end ? end_of_run(sort, tie, range.end, word_bytes) : tie;
        store_order(sort, (struct range){done, end}, word_bytes);
        if (tie < end)
            sort_row_numbers(&elements, 0, sort->order + tie, end - tie);
        done = end;
    }
}

enum ties classify_narrow_ties(const struct line_sort *sort) {
    return classify_ties(sort, (struct range){0, sort->count}, 4);
}

/* A team must keep each run of ties together. Its truncated words are always wide. */
INLINE bool divides_runs(const struct line_sort *sort) {
    return !sort->is_done && !sort->is_exact && sort->setup.workers > 1;
}

static void unpack_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    if (sort->is_done)
        return;
    const struct range share =
        divides_runs(sort) ? notes_of(&sort->setup)[worker].words : own_share(sort, worker);
    if (sort->is_exact && sort->word_bytes == 4)
        unpack_exact(sort, share, 4);
    else if (sort->is_exact)
        unpack_exact(sort, share, 8);
    else if (sort->word_bytes == 4)
        unpack_truncated(sort, share, 4);
    else
        unpack_truncated(sort, share, 8);
}

static void gather_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    if (!sort->is_done)
        gather_values(sort, own_share(sort, worker));
}

void unpack_words(struct line_sort *wave, int count) {
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        if (divides_runs(sort))
            divide_runs(&sort->setup, sort->setup.workers, sort->order, sort->position_bits,
                        (struct waiting_run){{0, sort->count}, 0, 0},
                        start_waiting(&sort->setup, sort->count));
    run_step(wave, count, unpack_share);
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        if (divides_runs(sort))
            sort_waiting_runs(&sort->setup, &(struct rows){sort->elements, 1, sort->setup.codec},
                              sort->order, sort->count);
        sort->is_done = sort->is_done || sort->is_exact || !sort->values;
    }
    run_step(wave, count, gather_share);
}
