/* The stable sort of one contiguous line, by sorting packed words. Each key's digit (see
 * key_stats.h) is packed above its position. No two words are equal and ties order by position, so
 * quicksort gives a stable result. With two bits of position:
 *
 *     digits   2      0      2      1
 *     words    10|00  00|01  10|10  01|11
 *     sorted   00|01  01|11  10|00  10|10     so the order is 1, 3, 0, 2
 *
 * Words are narrow (32 bits) or wide (64). sort_words() prefers narrow ones, since a vector holds
 * twice as many. If digit and position do not both fit in the chosen word, the digit is
 * truncated: it loses its low bits. Different keys may then get one digit, which is a false tie.
 * Runs of tied words are therefore sorted again by their whole keys.
 *
 * Tiny lines take a rank sort instead. Lines that are sorted already, or strictly in reverse, are
 * only copied. Long enough lines whose digits fit in a byte go to counting_sort.c. */
#include "cpu/order/sort/sort.h"

#include "cpu/order/quicksort/quicksort.h"
#include "cpu/tuning/sort.h"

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

/* What is known of the ties among sorted words with truncated digits. */
enum ties {
    ALL_TRUE,    /* the order is right as it is */
    MAYBE_FALSE, /* each run of ties must be sorted again */
    MANY_FALSE   /* the same, but narrow words are then best given up for wide ones */
};

struct packed_sort {
    const struct sort_setup *setup;
    const char *elements;
    int64_t count;
    char *values;
    int64_t *order;
    char *words; /* narrow ones are in the scratch, and wide ones in `order` */
    int word_bytes, position_bits, shift;
    key lowest;
    bool is_exact;                   /* the digits are not truncated */
    bool is_reversed;                /* the keys strictly decrease */
    enum ties narrow_ties;           /* of 32-bit words that are not exact */
    int64_t bounds[MAX_WORKERS + 1]; /* of the shares to unpack; none splits a run of ties */
};

INLINE void pack_range(const struct packed_sort *sort, struct range range, int word_bytes) {
    const key lowest = sort->lowest;
    const int shift = sort->shift, position_bits = sort->position_bits;
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    for (int64_t begin = range.begin; begin < range.end; begin += ORDER_BLOCK_KEYS) {
        const int64_t count = min64(ORDER_BLOCK_KEYS, range.end - begin);
        char *restrict const words = sort->words + begin * word_bytes;
        load_keys(sort->setup->codec, keys, sort->elements + begin * KEY_BYTES, count);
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

static void pack_share(void *argument, int worker) {
    const struct packed_sort *const sort = argument;
    const struct range share = share_of(sort->count, worker, sort->setup->workers);
    if (sort->word_bytes == 4)
        pack_range(sort, share, 4);
    else
        pack_range(sort, share, 8);
}

INLINE uint64_t digit_at(const struct packed_sort *sort, int64_t i, int word_bytes) {
    const uint64_t word = load_unsigned(sort->words + i * word_bytes, word_bytes);
    return (word ^ (uint64_t)1 << (8 * word_bytes - 1)) >> sort->position_bits;
}

/* The first word from `i` on whose digit is also the next one's, or `end`. */
INLINE int64_t next_tie(const struct packed_sort *sort, int64_t i, int64_t end, int word_bytes) {
    const int lanes = VEC_BYTES / word_bytes;
    const vec digits = vec_splat((int64_t)~low_bits(sort->position_bits), word_bytes);
    for (; i + 1 < end; i += lanes) {
        const char *const words = sort->words + i * word_bytes;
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
INLINE int64_t end_of_run(const struct packed_sort *sort, int64_t i, int64_t end, int word_bytes) {
    const uint64_t digit = digit_at(sort, i, word_bytes);
    while (++i < end && digit_at(sort, i, word_bytes) == digit) {
    }
    return i;
}

INLINE void store_order(const struct packed_sort *sort, struct range range, int word_bytes) {
    const uint64_t positions = low_bits(sort->position_bits);
    int64_t *const order = sort->order;
    const int32_t *const narrow_words = sort->setup->scratch;
    for (int64_t i = range.begin; i < range.end; i++)
        order[i] = (int64_t)((uint64_t)(word_bytes == 8 ? order[i] : narrow_words[i]) & positions);
}

static void gather_values(const struct packed_sort *sort, struct range range) {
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
INLINE bool decode_values(const struct packed_sort *sort, struct range block, int word_bytes) {
    const struct codec codec = sort->setup->codec;
    const int64_t count = block.end - block.begin;
    if (has_shared_key(
            codec, key_of_digit(digit_at(sort, block.begin, word_bytes), sort->lowest, sort->shift),
            key_of_digit(digit_at(sort, block.end - 1, word_bytes), sort->lowest, sort->shift)))
        return false;
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
    for (int64_t i = 0; i < count; i++)
        keys[i] =
            key_of_digit(digit_at(sort, block.begin + i, word_bytes), sort->lowest, sort->shift);
    store_elements(codec, sort->values + block.begin * KEY_BYTES, keys, count);
    return true;
}

INLINE void unpack_exact(const struct packed_sort *sort, struct range range, int word_bytes) {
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
INLINE enum ties classify_ties(const struct packed_sort *sort, struct range range, int word_bytes) {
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
            const uint64_t word = load_unsigned(sort->words + (begin + i) * word_bytes, word_bytes);
            copy_bytes(elements + i, sort->elements + (word & positions) * KEY_BYTES, KEY_BYTES);
        }
        vec_store(elements + count, (vec){0});
        descents += count_descents(sort->setup->codec, elements, count);
        if (descents > most_descents)
            return MANY_FALSE;
    }
    return descents > 0 ? MAYBE_FALSE : ALL_TRUE;
}

/* Stores the positions, and sorts each run of ties by whole keys, as rows of one column. */
INLINE void unpack_truncated(const struct packed_sort *sort, struct range range, int word_bytes) {
    const bool is_sorted =
        (word_bytes == 4 ? sort->narrow_ties : classify_ties(sort, range, 8)) == ALL_TRUE;
    const struct rows elements = {sort->elements, 1, sort->setup->codec};
    for (int64_t done = range.begin; done < range.end;) {
        const int64_t tie = is_sorted ? range.end : next_tie(sort, done, range.end, word_bytes);
        const int64_t end = tie < range.end ? end_of_run(sort, tie, range.end, word_bytes) : tie;
        store_order(sort, (struct range){done, end}, word_bytes);
        if (tie < end)
            sort_row_numbers(&elements, 0, sort->order + tie, end - tie);
        done = end;
    }
    if (sort->values)
        gather_values(sort, range);
}

OWN_FRAME enum ties classify_narrow_ties(const struct packed_sort *sort) {
    return classify_ties(sort, (struct range){0, sort->count}, 4);
}

static void unpack_share(void *argument, int worker) {
    const struct packed_sort *const sort = argument;
    const struct range share = {sort->bounds[worker], sort->bounds[worker + 1]};
    if (sort->is_exact && sort->word_bytes == 4)
        unpack_exact(sort, share, 4);
    else if (sort->is_exact)
        unpack_exact(sort, share, 8);
    else if (sort->word_bytes == 4)
        unpack_truncated(sort, share, 4);
    else
        unpack_truncated(sort, share, 8);
}

/* For a line that is in order already, or in exactly the opposite one. */
static void copy_monotonic_share(void *argument, int worker) {
    const struct packed_sort *const sort = argument;
    const struct range share = share_of(sort->count, worker, sort->setup->workers);
    const int64_t step = sort->is_reversed ? -1 : 1;
    const int64_t first = sort->is_reversed ? sort->count - 1 - share.begin : share.begin;
    int64_t *const order = sort->order + share.begin;
    for (int64_t i = 0, position = first; i < length_of(share); i++, position += step)
        order[i] = position;
    if (!sort->values)
        return;
    const struct plane to = {sort->values + share.begin * KEY_BYTES, 0, KEY_BYTES, KEY_DTYPE};
    const struct plane from = {(char *)sort->elements + first * KEY_BYTES, 0, step * KEY_BYTES,
                               KEY_DTYPE};
    copy_plane(&to, &from, 1, length_of(share));
}

static void choose_words(struct packed_sort *sort, struct key_stats stats, bool is_narrow) {
    sort->word_bytes = is_narrow ? 4 : 8;
    sort->words = is_narrow ? (char *)sort->setup->scratch : (char *)sort->order;
    const int lost = (int)max64(stats.bits + sort->position_bits - 8L * sort->word_bytes, 0);
    sort->is_exact = lost == 0;
    sort->shift = stats.shift + lost;
    sort->lowest = stats.range.low;
}

/* Packs and sorts the words. Narrow ones are tried if the line is short enough to risk truncation,
 * or if they lose no bits and fit the scratch. Wide ones serve otherwise, and also if the narrow
 * ones have many false ties. That happens when most values crowd together beside a few far ones
 * such as -inf, since truncation then gives the crowd one digit. */
static void sort_words(struct packed_sort *sort, struct key_stats stats) {
    const struct sort_setup *const setup = sort->setup;
    const int64_t count = sort->count;
    sort->position_bits = bit_length((uint64_t)count - 1);
    if (count <= longest_truncated_line(setup->codec) ||
        (stats.bits + sort->position_bits <= 32 && count <= SORT_NARROW_MOST_WORDS)) {
        choose_words(sort, stats, true);
        run_workers(setup->call, setup->workers, pack_share, sort);
        sort_int32(setup->call, setup->workers, setup->scratch, count);
        sort->narrow_ties = sort->is_exact ? ALL_TRUE : classify_narrow_ties(sort);
        if (sort->narrow_ties != MANY_FALSE)
            return;
    }
    choose_words(sort, stats, false);
    run_workers(setup->call, setup->workers, pack_share, sort);
    sort_int64(setup->call, setup->workers, sort->order, count);
}

/* Gives each worker a share of the sorted words to unpack, with every run of ties in one share. */
static void divide_words(struct packed_sort *sort, int workers) {
    sort->bounds[0] = 0;
    for (int worker = 0; worker < workers; worker++) {
        const int64_t end = max64(share_of(sort->count, worker, workers).end, sort->bounds[worker]);
        const bool may_split_run =
            !sort->is_exact && end > sort->bounds[worker] && end < sort->count;
        sort->bounds[worker + 1] =
            may_split_run ? end_of_run(sort, end - 1, sort->count, sort->word_bytes) : end;
    }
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

void stable_sort(const struct sort_setup *setup, const char *elements, int64_t count, char *values,
                 int64_t *order) {
    if (count <= RANK_SORT_KEYS) {
        rank_sort(setup->codec, elements, count, values, order);
        return;
    }
    const struct call *const call = setup->call;
    const int workers = setup->workers;
    struct packed_sort sort;
    sort.setup = setup;
    sort.elements = elements;
    sort.count = count;
    sort.values = values;
    sort.order = order;
    sort.is_reversed = is_monotonic(STRICTLY_DECREASING, setup->codec, elements, count);
    if (sort.is_reversed || is_monotonic(NON_DECREASING, setup->codec, elements, count)) {
        run_workers(call, workers, copy_monotonic_share, &sort);
        return;
    }
    const struct key_stats stats = measure_keys(call, workers, setup->codec, elements, count);
    if (try_counting_sort(setup, stats, elements, count, values, order))
        return;
    sort_words(&sort, stats);
    divide_words(&sort, workers);
    run_workers(call, workers, unpack_share, &sort);
}
