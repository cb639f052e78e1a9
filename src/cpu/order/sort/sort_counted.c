/* The stable sort of a line whose keys have few digits: count them, and deal the positions out. */
#include "cpu/order/sort/sorter.h"

/* More digits than this would be more streams of stores than the nearest cache holds. */
enum { MOST_DIGIT_BITS = 8, DIGITS = 1 << MOST_DIGIT_BITS, MOST_DEALERS = 8 };
/* The wider the vectors, the longer quicksort keeps up. */
enum { SHORTEST_LINE = VEC_BYTES == 64 ? 32768 : SHORTEST_COUNTED_LINE };

_Static_assert(sizeof(struct range[DIGITS]) == COUNTING_TABLE_BYTES, "the scratch holds tables");

struct job {
    struct codec codec;
    struct survey survey;
    const char *elements;
    int64_t count;
    char *values;
    int64_t *order;
    int workers;
    struct range (*places)[DIGITS]; /* for each worker, those still to be filled */
};

static void load_digits(const struct job *job, uint8_t *restrict digits, struct range block) {
    _Alignas(CACHE_LINE) key keys[KEY_BLOCK + LANES];
    const struct survey survey = job->survey;
    load_keys(job->codec, keys, job->elements + block.begin * KEY_BYTES, length_of(block));
    for (int64_t i = 0; i < length_of(block); i++)
        digits[i] = (uint8_t)digit_of(keys[i], survey.range.low, survey.shift);
}

static void count_share(void *argument, int worker) {
    struct job *const job = argument;
    const struct range share = share_of(job->count, worker, job->workers);
    /* Neighbours go to different copies, so that equal ones need not wait on each other. */
    int64_t counts[4][DIGITS] = {0};
    for (int64_t begin = share.begin; begin < share.end; begin += KEY_BLOCK) {
        uint8_t digits[KEY_BLOCK];
        const struct range block = {begin, min64(begin + KEY_BLOCK, share.end)};
        load_digits(job, digits, block);
#pragma GCC unroll 4
        for (int64_t i = 0; i < length_of(block); i++)
            counts[i & 3][digits[i]]++;
    }
    for (int digit = 0; digit < DIGITS; digit++)
        job->places[worker][digit].end =
            counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

/* The bound matters only if another thread has changed an element since the count. */
static void deal_share(void *argument, int worker) {
    struct job *const job = argument;
    const struct range share = share_of(job->count, worker, job->workers);
    const int64_t last = job->count - 1;
    const char *const elements = job->elements;
    char *const values = job->values;
    int64_t *const order = job->order;
    struct range *const places = job->places[worker];
    for (int64_t begin = share.begin; begin < share.end; begin += KEY_BLOCK) {
        uint8_t digits[KEY_BLOCK];
        const struct range block = {begin, min64(begin + KEY_BLOCK, share.end)};
        load_digits(job, digits, block);
        for (int64_t at = 0; at < length_of(block); at++) {
            const int64_t i = begin + at, place = min64(places[digits[at]].begin++, last);
            __builtin_prefetch(order + place + CACHE_LINE / 4, 1);
            order[place] = i;
            if (values)
                copy_bytes(values + place * KEY_BYTES, elements + i * KEY_BYTES, KEY_BYTES);
        }
    }
}

bool sort_by_counting(const struct sorter *sorter, struct survey survey, const char *elements,
                      int64_t count, char *values, int64_t *order) {
    if (survey.bits > MOST_DIGIT_BITS || count < SHORTEST_LINE)
        return false;
    const int64_t tables = min64(sorter_scratch_bytes(count) / COUNTING_TABLE_BYTES, MOST_DEALERS);
    struct job job = {.codec = sorter->codec,
                      .survey = survey,
                      .elements = elements,
                      .count = count,
                      .values = values,
                      .order = order,
                      .workers = (int)min64(sorter->workers, tables),
                      .places = sorter->scratch};
    run_workers(sorter->call, job.workers, count_share, &job);
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int worker = 0; worker < job.workers; worker++) {
            struct range *const places = &job.places[worker][digit];
            places->begin = place;
            places->end = place += places->end;
        }
    }
    run_workers(sorter->call, job.workers, deal_share, &job);
    int64_t unfilled = 0;
    for (int worker = 0; worker < job.workers; worker++)
        for (int digit = 0; digit < DIGITS; digit++)
            unfilled |= length_of(job.places[worker][digit]);
    return !unfilled;
}
