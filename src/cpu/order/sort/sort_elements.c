/* Sorts elements with no positions: their keys are sorted as they are, and turned back. */
#include "cpu/order/quicksort/quicksort.h"
#include "cpu/order/sort/sorter.h"

struct job {
    const struct sorter *sorter;
    const char *elements;
    int64_t count;
    key *keys;
};

static void encode_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct codec codec = job->sorter->codec;
    const struct range share = share_in_units(job->count, LANES, worker, job->sorter->workers);
    for (int64_t i = share.begin; i < share.end; i += LANES)
        vec_store(job->keys + i,
                  i + LANES <= share.end
                      ? load_keys_at(codec, job->elements, i)
                      : load_keys_part(codec, job->elements + i * KEY_BYTES, share.end - i));
}

static void decode_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct range share = share_in_units(job->count, LANES, worker, job->sorter->workers);
    store_elements(job->sorter->codec, (char *)(job->keys + share.begin), job->keys + share.begin,
                   share.end - share.begin);
}

static int64_t count_below(const key *sorted, int64_t count, key value) {
    struct range range = {0, count};
    while (range.begin < range.end) {
        const int64_t middle = range.begin + (range.end - range.begin) / 2;
        if (sorted[middle] < value)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}

void sort_elements(const struct sorter *sorter, const char *elements, int64_t count, key *sorted) {
    struct job job = {sorter, elements, count, sorted};
    run_workers(sorter->call, sorter->workers, encode_share, &job);
    if (KEY_BITS == 32)
        sort_int32(sorter->call, sorter->workers, (int32_t *)(void *)sorted, count);
    else
        sort_int64(sorter->call, sorter->workers, (int64_t *)(void *)sorted, count);
    if (!has_nans(sorter->codec)) {
        if (sorter->codec.flip)
            run_workers(sorter->call, sorter->workers, decode_share, &job);
        return;
    }
    /* Keys have lost the signs of zeros and the payloads of NaNs. */
    const struct range zeros = {count_below(sorted, count, 0), count_below(sorted, count, 1)};
    const int64_t numbers = count_below(sorted, count, KEY_MAX);
    run_workers(sorter->call, sorter->workers, decode_share, &job);
    copy_elements_with_key((char *)(sorted + zeros.begin), zeros.end - zeros.begin, sorter->codec,
                           elements, count, 0);
    copy_elements_with_key((char *)(sorted + numbers), count - numbers, sorter->codec, elements,
                           count, KEY_MAX);
}
