/* Where key and position do not both fit in a word, the key loses its low bits, and the few runs
 * that then tie are sorted again. */
#include "cpu/order/sort/sorter.h"

#include "cpu/order/quicksort/quicksort.h"

enum { FEW = LANES < 16 ? 2 * LANES : 32, TIE_SAMPLE = 16 };

/* In lines up to this long, 32-bit words leave so few false ties that they are worth mending. A
 * float64 spends more of those bits on its exponent. */
INLINE int64_t longest_truncated_line(struct codec codec) {
    return KEY_BITS == 64 && has_nans(codec) ? 512 : 2048;
}

enum ties { ALL_TRUE, SOME_FALSE, MANY_FALSE };

struct job {
    const struct sorter *sorter;
    const char *elements;
    int64_t count;
    char *values;
    int64_t *order;
    char *words;
    int word_bytes, position_bits, shift;
    key lowest;
    bool is_exact, is_reversed;
    enum ties narrow_ties;           /* of 32-bit words that are not exact */
    int64_t bounds[MAX_WORKERS + 1]; /* of the shares, which do not cut a run of ties */
};

INLINE void pack_range(const struct job *job, struct range range, int word_bytes) {
    const key lowest = job->lowest;
    const int shift = job->shift, position_bits = job->position_bits;
    _Alignas(CACHE_LINE) key keys[KEY_BLOCK + LANES];
    for (int64_t begin = range.begin; begin < range.end; begin += KEY_BLOCK) {
        const int64_t count = min64(KEY_BLOCK, range.end - begin);
        char *restrict const words = job->words + begin * word_bytes;
        load_keys(job->sorter->codec, keys, job->elements + begin * KEY_BYTES, count);
        for (int32_t i = 0; i < (int32_t)count; i++) {
            const unsigned_key digit = digit_of(keys[i], lowest, shift);
            const int64_t word =
                word_bytes == 8
                    ? word_of(digit, begin + i, position_bits, 8)
                    : word_of((uint32_t)digit << position_bits | ((uint32_t)begin + i), 0, 0, 4);
            store_integer(words + (int64_t)i * word_bytes, word, word_bytes);
        }
    }
}

static void pack_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct range share = share_of(job->count, worker, job->sorter->workers);
    if (job->word_bytes == 4)
        pack_range(job, share, 4);
    else
        pack_range(job, share, 8);
}

INLINE uint64_t digit_at(const struct job *job, int64_t i, int word_bytes) {
    const uint64_t word = load_unsigned(job->words + i * word_bytes, word_bytes);
    return (word ^ (uint64_t)1 << (8 * word_bytes - 1)) >> job->position_bits;
}

/* The first word from `i` on whose digit is also the next one's, or `end`. */
INLINE int64_t next_tie(const struct job *job, int64_t i, int64_t end, int word_bytes) {
    const int lanes = VEC_BYTES / word_bytes;
    const vec digits = vec_splat((int64_t)~low_bits(job->position_bits), word_bytes);
    for (; i + 1 < end; i += lanes) {
        const char *const words = job->words + i * word_bytes;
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

INLINE int64_t end_of_run(const struct job *job, int64_t i, int64_t end, int word_bytes) {
    const uint64_t digit = digit_at(job, i, word_bytes);
    while (++i < end && digit_at(job, i, word_bytes) == digit) {
    }
    return i;
}

INLINE void store_order(const struct job *job, struct range range, int word_bytes) {
    const uint64_t positions = low_bits(job->position_bits);
    int64_t *const order = job->order;
    const int32_t *const narrow_words = job->sorter->scratch;
    for (int64_t i = range.begin; i < range.end; i++)
        order[i] = (int64_t)((uint64_t)(word_bytes == 8 ? order[i] : narrow_words[i]) & positions);
}

static void fetch_values(const struct job *job, struct range range) {
    char *restrict const values = job->values;
    const char *restrict const elements = job->elements;
    const int64_t *restrict const order = job->order;
#pragma GCC unroll 4
    for (int64_t i = range.begin; i < range.end; i++)
        copy_bytes(values + i * KEY_BYTES, elements + order[i] * KEY_BYTES, KEY_BYTES);
}

/* Values worked out from the words cost no cache miss. False if that would not be exact. */
INLINE bool decode_values(const struct job *job, struct range block, int word_bytes) {
    const struct codec codec = job->sorter->codec;
    const int64_t count = block.end - block.begin;
    if (has_shared_key(
            codec, key_of_digit(digit_at(job, block.begin, word_bytes), job->lowest, job->shift),
            key_of_digit(digit_at(job, block.end - 1, word_bytes), job->lowest, job->shift)))
        return false;
    _Alignas(CACHE_LINE) key keys[KEY_BLOCK];
    for (int64_t i = 0; i < count; i++)
        keys[i] = key_of_digit(digit_at(job, block.begin + i, word_bytes), job->lowest, job->shift);
    store_elements(codec, job->values + block.begin * KEY_BYTES, keys, count);
    return true;
}

INLINE void unpack_exact(const struct job *job, struct range range, int word_bytes) {
    for (int64_t begin = range.begin; begin < range.end; begin += KEY_BLOCK) {
        const struct range block = {begin, min64(begin + KEY_BLOCK, range.end)};
        const bool has_values = !job->values || decode_values(job, block, word_bytes);
        store_order(job, block, word_bytes);
        if (!has_values)
            fetch_values(job, block);
    }
}

INLINE int64_t count_falls(struct codec codec, const key *elements, int64_t count) {
    int64_t falls = 0;
    for (int64_t i = 1; i < count; i += LANES)
        falls += count_bits(bits_less(load_keys_at(codec, (const char *)elements, i),
                                      load_keys_at(codec, (const char *)elements, i - 1)) &
                            low_bits(min64(count - i, LANES)));
    return falls;
}

/* Where ties are many, reading the elements in the words' order tells far sooner than a visit to
 * each run whether they are true ones. */
INLINE enum ties judge_ties(const struct job *job, struct range range, int word_bytes) {
    const int64_t middle = range.begin + length_of(range) / 2;
    const int64_t sample_end = min64(middle + TIE_SAMPLE, range.end);
    if (next_tie(job, middle, sample_end, word_bytes) == sample_end)
        return SOME_FALSE;
    const uint64_t positions = low_bits(job->position_bits);
    const int64_t most_falls = word_bytes == 4 ? 1 + length_of(range) / 32 : 0;
    int64_t falls = 0;
    for (int64_t begin = range.begin; begin + 1 < range.end; begin += KEY_BLOCK - 1) {
        key elements[KEY_BLOCK + LANES];
        const int64_t count = min64(KEY_BLOCK, range.end - begin);
        for (int64_t i = 0; i < count; i++) {
            const uint64_t word = load_unsigned(job->words + (begin + i) * word_bytes, word_bytes);
            copy_bytes(elements + i, job->elements + (word & positions) * KEY_BYTES, KEY_BYTES);
        }
        vec_store(elements + count, (vec){0});
        falls += count_falls(job->sorter->codec, elements, count);
        if (falls > most_falls)
            return MANY_FALSE;
    }
    return falls > 0 ? SOME_FALSE : ALL_TRUE;
}

INLINE void unpack_truncated(const struct job *job, struct range range, int word_bytes) {
    const bool is_sorted =
        (word_bytes == 4 ? job->narrow_ties : judge_ties(job, range, 8)) == ALL_TRUE;
    const struct rows elements = {job->elements, 1, job->sorter->codec};
    for (int64_t done = range.begin; done < range.end;) {
        const int64_t tie = is_sorted ? range.end : next_tie(job, done, range.end, word_bytes);
        const int64_t end = tie < range.end ? end_of_run(job, tie, range.end, word_bytes) : tie;
        store_order(job, (struct range){done, end}, word_bytes);
        if (tie < end)
            sort_row_numbers(&elements, 0, job->order + tie, end - tie);
        done = end;
    }
    if (job->values)
        fetch_values(job, range);
}

OWN_FRAME enum ties judge_narrow_ties(const struct job *job) {
    return judge_ties(job, (struct range){0, job->count}, 4);
}

static void unpack_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct range share = {job->bounds[worker], job->bounds[worker + 1]};
    if (job->is_exact && job->word_bytes == 4)
        unpack_exact(job, share, 4);
    else if (job->is_exact)
        unpack_exact(job, share, 8);
    else if (job->word_bytes == 4)
        unpack_truncated(job, share, 4);
    else
        unpack_truncated(job, share, 8);
}

/* For a line that is in order already, or in exactly the opposite one. */
static void follow_trend_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct range share = share_of(job->count, worker, job->sorter->workers);
    const int64_t step = job->is_reversed ? -1 : 1;
    const int64_t first = job->is_reversed ? job->count - 1 - share.begin : share.begin;
    int64_t *const order = job->order + share.begin;
    for (int64_t i = 0, position = first; i < length_of(share); i++, position += step)
        order[i] = position;
    if (!job->values)
        return;
    const struct plane to = {job->values + share.begin * KEY_BYTES, 0, KEY_BYTES, KEY_DTYPE};
    const struct plane from = {(char *)job->elements + first * KEY_BYTES, 0, step * KEY_BYTES,
                               KEY_DTYPE};
    copy_plane(&to, &from, 1, length_of(share));
}

static void choose_words(struct job *job, struct survey survey, bool is_narrow) {
    job->word_bytes = is_narrow ? 4 : 8;
    job->words = is_narrow ? (char *)job->sorter->scratch : (char *)job->order;
    const int lost = (int)max64(survey.bits + job->position_bits - 8L * job->word_bytes, 0);
    job->is_exact = lost == 0;
    job->shift = survey.shift + lost;
    job->lowest = survey.range.low;
}

/* Values that crowd together, beside a few far ones such as -inf, need the wide words after all. */
static void sort_words(struct job *job, struct survey survey) {
    const struct sorter *const sorter = job->sorter;
    const int64_t count = job->count;
    job->position_bits = bit_length((uint64_t)count - 1);
    if (count <= longest_truncated_line(sorter->codec) ||
        (survey.bits + job->position_bits <= 32 && count <= MOST_NARROW_WORDS)) {
        choose_words(job, survey, true);
        run_workers(sorter->call, sorter->workers, pack_share, job);
        sort_int32(sorter->call, sorter->workers, sorter->scratch, count);
        job->narrow_ties = job->is_exact ? ALL_TRUE : judge_narrow_ties(job);
        if (job->narrow_ties != MANY_FALSE)
            return;
    }
    choose_words(job, survey, false);
    run_workers(sorter->call, sorter->workers, pack_share, job);
    sort_int64(sorter->call, sorter->workers, job->order, count);
}

static void divide_words(struct job *job, int workers) {
    job->bounds[0] = 0;
    for (int worker = 0; worker < workers; worker++) {
        const int64_t end = max64(share_of(job->count, worker, workers).end, job->bounds[worker]);
        const bool may_cut_run = !job->is_exact && end > job->bounds[worker] && end < job->count;
        job->bounds[worker + 1] =
            may_cut_run ? end_of_run(job, end - 1, job->count, job->word_bytes) : end;
    }
}

/* Each of a few keys finds its place by counting those that come before it. */
static void sort_by_ranks(struct codec codec, const char *elements, int64_t count, char *values,
                          int64_t *order) {
    _Alignas(CACHE_LINE) key keys[FEW + LANES];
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

void sort_line(const struct sorter *sorter, const char *elements, int64_t count, char *values,
               int64_t *order) {
    if (count <= FEW) {
        sort_by_ranks(sorter->codec, elements, count, values, order);
        return;
    }
    const struct call *const call = sorter->call;
    const int workers = sorter->workers;
    struct job job;
    job.sorter = sorter;
    job.elements = elements;
    job.count = count;
    job.values = values;
    job.order = order;
    job.is_reversed = has_trend(ALWAYS_FALLS, sorter->codec, elements, count);
    if (job.is_reversed || has_trend(NEVER_FALLS, sorter->codec, elements, count)) {
        run_workers(call, workers, follow_trend_share, &job);
        return;
    }
    const struct survey survey = survey_line(call, workers, sorter->codec, elements, count);
    if (sort_by_counting(sorter, survey, elements, count, values, order))
        return;
    sort_words(&job, survey);
    divide_words(&job, workers);
    run_workers(call, workers, unpack_share, &job);
}
