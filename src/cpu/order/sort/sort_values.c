/* Sorts elements whose positions nobody wants: they are turned into lossless keys (see
 * lossless_keys.h), sorted as words, and turned back. Keys below 32 bits are widened for it.
 *
 * That orders the zeros by their signs and the NaNs by their payloads, where a stable sort leaves
 * each in input order. So if such a run is not all alike, it is mended: copied from the input. */
#include "cpu/order/keys/key_filter.h"
#include "cpu/order/keys/lossless_keys.h"
#include "cpu/order/sort/steps.h"

enum { WIDENS = KEY_BITS < 32, WORD_BYTES = WIDENS ? 4 : KEY_BYTES };

INLINE void encode(struct codec codec, key *keys, const char *elements, int64_t count) {
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES)
        vec_store(keys + i, lossless_keys_of(codec, vec_load(elements + i * KEY_BYTES)));
    const int64_t rest = (count - i) * KEY_BYTES;
    if (rest > 0)
        vec_store_part(
            keys + i, lossless_keys_of(codec, vec_load_part(elements + i * KEY_BYTES, rest)), rest);
}

INLINE void decode_in_place(struct codec codec, key *keys, int64_t count) {
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES)
        vec_store(keys + i, elements_of_lossless(codec, vec_load(keys + i)));
    const int64_t rest = (count - i) * KEY_BYTES;
    if (rest > 0)
        vec_store_part(keys + i, elements_of_lossless(codec, vec_load_part(keys + i, rest)), rest);
}

static void load_words(const void *source, struct range range, void *words) {
    const struct line_sort *const sort = source;
    const char *const elements = sort->elements + range.begin * KEY_BYTES;
    if (!WIDENS) {
        encode(sort->setup.codec, words, elements, length_of(range));
        return;
    }
    for (int64_t done = 0; done < length_of(range); done += ORDER_BLOCK_KEYS) {
        _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
        const int64_t count = min64(ORDER_BLOCK_KEYS, length_of(range) - done);
        encode(sort->setup.codec, keys, elements + done * KEY_BYTES, count);
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)words)[done + i] = (int32_t)keys[i];
    }
}

static void decode_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    const struct range share = own_share(sort, worker);
    key *restrict const values = (key *)(void *)sort->values;
    for (int64_t begin = share.begin; !sort->is_done && begin < share.end;
         begin += ORDER_BLOCK_KEYS) {
        const int64_t count = min64(ORDER_BLOCK_KEYS, share.end - begin);
        if (WIDENS)
            for (int64_t i = begin; i < begin + count; i++)
                values[i] = (key)((const int32_t *)sort->words.words)[i];
        decode_in_place(sort->setup.codec, values + begin, count);
    }
}

/* Mending the zeros and the NaNs ----------------------------------------------------------------*/

/* The places of the sorted values that have the key `shared`, unless they are all alike. */
static struct range run_to_mend(const struct line_sort *sort, key shared) {
    const key *const values = (const key *)(const void *)sort->values;
    const struct codec codec = sort->setup.codec;
    const struct range none = {0, 0};
    if (sort->is_done || shared < key_of(codec, sort->values) ||
        shared > key_of(codec, (const char *)&values[sort->count - 1]))
        return none;
    const int64_t begin = count_sorted_below(codec, sort->values, sort->count, shared);
    if (key_of(codec, (const char *)&values[begin]) != shared)
        return none;
    const int64_t end = count_sorted_up_to(codec, sort->values, sort->count, shared);
    return values[begin] != values[end - 1] ? (struct range){begin, end} : none;
}

static void count_mended(void *argument, int worker, struct range share, struct range *places) {
    const struct line_sort *const sort = argument;
    const struct codec codec = sort->setup.codec;
    const vec wanted = splat(sort->mended.shared_key);
    (void)worker;
    int64_t found = 0, i = share.begin;
    for (; i + LANES <= share.end; i += LANES)
        found += count_bits(bits_equal(load_keys_at(codec, sort->elements, i), wanted));
    const vec last =
        load_keys_padded(codec, sort->elements + i * KEY_BYTES, share.end - i, ~wanted);
    places->end = found + count_bits(bits_equal(last, wanted));
}

static void deal_mended(void *argument, int worker, struct range share, struct range *places) {
    const struct line_sort *const sort = argument;
    const struct range run = sort->mended.places;
    const int64_t begin = min64(run.begin + places->begin, run.end);
    (void)worker;
    copy_elements_with_key(sort->values + begin * KEY_BYTES,
                           min64(length_of(*places), run.end - begin), sort->setup.codec,
                           sort->elements + share.begin * KEY_BYTES, length_of(share),
                           sort->mended.shared_key);
    places->begin = places->end;
}

/* This is a partition with one bucket, which leaves out all other elements. */
static void mend_runs(struct line_sort *wave, int count, key shared) {
    bool any = false;
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        sort->mended.shared_key = shared;
        sort->mended.places = run_to_mend(sort, shared);
        any |= length_of(sort->mended.places) > 0;
    }
    if (!any)
        return;
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        sort->words.partition =
            (struct stable_partition){.count = length_of(sort->mended.places) > 0 ? sort->count : 0,
                                      .workers = sort->setup.workers,
                                      .buckets = 1,
                                      .count_items = count_mended,
                                      .deal_items = deal_mended,
                                      .argument = sort,
                                      .places = (void *)sort->words.scratch};
    run_partitions(wave->setup.call, &wave->words.partition, count, sizeof *wave);
}

void sort_values_wave(struct line_sort *wave, int count) {
    const struct codec codec = wave->setup.codec;
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        sort->is_done = false;
    copy_monotonic_lines(wave, count);
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        const struct sort_scratch scratch = scratch_of(&sort->setup, sort->count);
        plan_word_sort(&sort->words, load_words, sort,
                       WIDENS ? scratch.narrow : (void *)sort->values,
                       sort->is_done ? 0 : sort->count, scratch.partition);
    }
    sort_words_of_width(WORD_BYTES, wave->setup.call, teams_of(wave, count), &wave->words,
                        sizeof *wave);
    if (WIDENS || has_nans(codec) || codec.flip)
        run_step(wave, count, decode_share);
    if (has_nans(codec)) {
        mend_runs(wave, count, codec.flip);
        mend_runs(wave, count, nan_key(codec));
    }
}
