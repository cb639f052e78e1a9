#include "cpu/order/unique/batches.h"

#include "cpu/order/keys/list_word.h"

/* A bit for each of 64 elements, set if it differs from the one before. Comparing their bits is
 * quicker than comparing keys, and at worst cuts a run in two. */
INLINE uint64_t changes_among(const char *elements) {
    uint64_t same = 0;
    prefetch_elements(elements + ORDER_PREFETCH_BYTES, WORD_BITS);
#pragma GCC unroll 16
    for (int64_t i = 0; i < WORD_BITS; i += LANES) {
        const char *const some = elements + i * KEY_BYTES;
        same |= bits_equal(vec_load(some), vec_load(some - KEY_BYTES)) << i;
    }
    return ~same;
}

/* Makes a batch of the runs from `begin` on, unless they are too short to be worth it. */
static bool read_runs(struct batch *batch, int64_t begin) {
    const char *const elements = batch->elements + begin * KEY_BYTES;
    const int64_t most = min64(batch->end - begin, UNIQUE_BATCH_MOST_BYTES / KEY_BYTES);
    uint16_t *const starts = batch->starts;
    int64_t count = 0, length = 0;
    for (; length + WORD_BITS <= most && count + WORD_BITS <= UNIQUE_BATCH_KEYS;
         length += WORD_BITS) {
        const uint64_t word = changes_among(elements + length * KEY_BYTES) | (length == 0);
        batch->start_bits[length / WORD_BITS] = word;
        count += list_word(starts + count, word, length);
    }
    if (count * UNIQUE_SHORTEST_MEAN_RUN >= length)
        return false;
    starts[count] = (uint16_t)length;
    key *restrict const keys = batch->keys;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        copy_bytes(keys + i, elements + (int64_t)starts[i] * KEY_BYTES, KEY_BYTES);
    if (has_nans(batch->codec) || batch->codec.flip || batch->codec.is_bool)
        load_keys(batch->codec, keys, (const char *)keys, count);
    batch->covered = (struct range){begin, begin + length};
    batch->count = count;
    return true;
}

bool read_batch(struct batch *batch) {
    const int64_t begin = batch->covered.end;
    if (begin == batch->end)
        return false;
    if (begin >= batch->plain_until) {
        batch->has_runs = read_runs(batch, begin);
        if (batch->has_runs)
            return true;
        batch->plain_until = begin + UNIQUE_PLAIN_STRETCH_KEYS;
    }
    batch->has_runs = false;
    batch->count = min64(UNIQUE_BATCH_KEYS, batch->end - begin);
    batch->covered = (struct range){begin, begin + batch->count};
    load_keys(batch->codec, batch->keys, batch->elements + begin * KEY_BYTES, batch->count);
    return true;
}

void count_batch(const struct batch *batch, const uint32_t *entries, uint32_t *counts,
                 int64_t copy_stride) {
    const int64_t count = batch->count;
    if (!batch->has_runs) {
        tally(counts, copy_stride, entries, count);
        return;
    }
    int64_t i = 0;
    for (; i + TALLY_COPIES <= count; i += TALLY_COPIES)
#pragma GCC unroll 4
        for (int64_t copy = 0; copy < TALLY_COPIES; copy++)
            (counts + copy * copy_stride)[entries[i + copy]] += run_length(batch, i + copy);
    for (; i < count; i++)
        counts[entries[i]] += run_length(batch, i);
}

/* The next run overwrites what a vector stores in excess. */
static void fill_long_runs(const struct batch *batch, const uint32_t *entries,
                           const uint32_t *places, char *restrict inverse) {
    enum { STEP = VEC_BYTES / 8 };
    const int64_t count = batch->count, last_step = length_of(batch->covered) - STEP;
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = places[entries[i]], end = batch->starts[i + 1];
        int64_t at = batch->starts[i];
        for (const int64_t stop = min64(end, last_step); at < stop; at += STEP)
            vec_store(inverse + at * 8, vec_splat(place, 8));
        for (; at < end; at++)
            store_integer(inverse + at * 8, place, 8);
    }
}

/* Counting the starts up to each element takes no branch that depends on the runs' lengths. */
static void fill_short_runs(const struct batch *batch, const uint32_t *entries,
                            const uint32_t *places, char *restrict inverse) {
    uint32_t run_places[UNIQUE_BATCH_KEYS];
    for (int64_t i = 0; i < batch->count; i++)
        run_places[i] = places[entries[i]];
    const int64_t length = length_of(batch->covered);
    for (int64_t first = 0, run = -1; first < length; first += WORD_BITS) {
        const uint64_t word = batch->start_bits[first / WORD_BITS];
#pragma GCC unroll 64
        for (int bit = 0; bit < WORD_BITS; bit++) {
            run += (int64_t)(word >> bit & 1);
            store_integer(inverse + (first + bit) * 8, run_places[run], 8);
        }
    }
}

void store_batch_inverse(const struct batch *batch, const uint32_t *entries, const uint32_t *places,
                         char *inverse) {
    char *restrict const part = inverse + batch->covered.begin * 8;
    if (batch->has_runs) {
        const bool are_long = batch->count * UNIQUE_FILLED_MEAN_RUN < length_of(batch->covered);
        (are_long ? fill_long_runs : fill_short_runs)(batch, entries, places, part);
        return;
    }
    const int64_t count = batch->count;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        store_integer(part + i * 8, places[entries[i]], 8);
}
