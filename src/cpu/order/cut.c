#include "cpu/order/cut.h"

/* Marks the keys of up to a block that are at most `limit`, and returns their number. */
INLINE int64_t mark_block(uint64_t *words, struct codec codec, const char *elements, int64_t count,
                          key limit) {
    const vec top = splat(limit);
    int64_t found = 0, done = 0;
    for (; done + WORD_BITS <= count; done += WORD_BITS) {
        uint64_t above = 0;
#pragma GCC unroll 8
        for (int bit = 0; bit < WORD_BITS; bit += LANES)
            above |= bits_less(top, load_keys_at(codec, elements, done + bit)) << bit;
        *words++ = ~above;
        found += count_bits(~above);
    }
    if (done == count)
        return found;
    uint64_t above = ~low_bits(count - done);
    for (int64_t i = done; i < count; i += LANES)
        above |=
            bits_less(top, load_keys_part(codec, elements + i * KEY_BYTES, min64(LANES, count - i)))
            << (i - done);
    *words = ~above;
    return found + count_bits(~above);
}

/* Marks the next stretch of `range` that has one limit, and returns its length. */
static int64_t mark_next(const struct cut *cut, struct range range, uint64_t *words,
                         int64_t *found) {
    const bool takes_ties = range.begin < cut->ties_end;
    const int64_t count = min64(
        BITMAP_BLOCK, (takes_ties ? min64(range.end, cut->ties_end) : range.end) - range.begin);
    *found = !takes_ties && cut->limit == KEY_MIN
                 ? 0
                 : mark_block(words, cut->codec, cut->elements + range.begin * KEY_BYTES, count,
                              (key)(cut->limit - !takes_ties));
    return count;
}

void pick_range(const struct cut *cut, struct range range, struct picks *picks) {
    uint64_t words[BLOCK_WORDS];
    struct positions found;
    while (range.begin < range.end) {
        const int64_t length = mark_next(cut, range, words, &found.count);
        list_bits(words, ceil_div(length, WORD_BITS), &found);
        const int64_t count = min64(found.count, picks->capacity - picks->count);
        const char *restrict const from = cut->elements + range.begin * KEY_BYTES;
        char *restrict const elements = picks->elements + picks->count * KEY_BYTES;
        int64_t *restrict const positions = picks->positions + picks->count;
#pragma GCC unroll 2
        for (int64_t i = 0; i < count; i++) {
            positions[i] = range.begin + found.at[i];
            copy_bytes(elements + i * KEY_BYTES, from + (int64_t)found.at[i] * KEY_BYTES,
                       KEY_BYTES);
        }
        picks->count += count;
        range.begin += length;
    }
}

struct job {
    const struct cut *cut;
    int64_t length;
    int workers;
    struct picks picks;
    int64_t before[MAX_WORKERS + 1];
};

static void count_share(void *argument, int worker) {
    struct job *const job = argument;
    uint64_t words[BLOCK_WORDS];
    int64_t total = 0, found;
    for (struct range range = share_of(job->length, worker, job->workers); range.begin < range.end;
         total += found)
        range.begin += mark_next(job->cut, range, words, &found);
    job->before[worker + 1] = total;
}

static void pick_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct picks picks = job->picks;
    picks.count = job->before[worker];
    picks.capacity = job->before[worker + 1];
    pick_range(job->cut, share_of(job->length, worker, job->workers), &picks);
    fill_picks(&picks, picks.capacity);
}

void pick_line(const struct call *call, int workers, const struct cut *cut, int64_t length,
               struct picks *picks) {
    if (workers == 1) {
        pick_range(cut, (struct range){0, length}, picks);
        return;
    }
    struct job job = {cut, length, workers, *picks, {picks->count}};
    run_workers(call, workers, count_share, &job);
    for (int worker = 0; worker < workers; worker++)
        job.before[worker + 1] =
            min64(job.before[worker] + job.before[worker + 1], picks->capacity);
    run_workers(call, workers, pick_share, &job);
    picks->count = job.before[workers];
}
