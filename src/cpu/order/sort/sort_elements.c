/* Sorts elements whose positions nobody wants: they are turned into keys, sorted by quicksort, and
 * turned back. */
#include "cpu/order/keys/key_filter.h"
#include "cpu/order/quicksort/quicksort.h"
#include "cpu/order/sort/sort.h"

struct element_sort {
    const struct sort_setup *setup;
    const char *elements;
    int64_t count;
    key *keys;
};

static void encode_share(void *argument, int worker) {
    const struct element_sort *const sort = argument;
    const struct codec codec = sort->setup->codec;
    const struct range share = share_in_units(sort->count, LANES, worker, sort->setup->workers);
    for (int64_t i = share.begin; i < share.end; i += LANES)
        vec_store(sort->keys + i,
                  i + LANES <= share.end
                      ? load_keys_at(codec, sort->elements, i)
                      : load_keys_part(codec, sort->elements + i * KEY_BYTES, share.end - i));
}

static void decode_share(void *argument, int worker) {
    const struct element_sort *const sort = argument;
    const struct range share = share_in_units(sort->count, LANES, worker, sort->setup->workers);
    store_elements(sort->setup->codec, (char *)(sort->keys + share.begin), sort->keys + share.begin,
                   share.end - share.begin);
}

static int64_t lower_bound(const key *sorted, int64_t count, key value) {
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

void sort_elements(const struct sort_setup *setup, const char *elements, int64_t count,
                   key *sorted) {
    struct element_sort sort = {setup, elements, count, sorted};
    run_workers(setup->call, setup->workers, encode_share, &sort);
    if (KEY_BITS == 32)
        sort_int32(setup->call, setup->workers, (int32_t *)(void *)sorted, count);
    else
        sort_int64(setup->call, setup->workers, (int64_t *)(void *)sorted, count);
    if (!has_nans(setup->codec)) {
        if (setup->codec.flip)
            run_workers(setup->call, setup->workers, decode_share, &sort);
        return;
    }
    /* Keys have lost the signs of zeros and the payloads of NaNs, so those two runs are copied from
     * the input, in its order. */
    const struct range zeros = {lower_bound(sorted, count, 0), lower_bound(sorted, count, 1)};
    const int64_t numbers = lower_bound(sorted, count, KEY_MAX);
    run_workers(setup->call, setup->workers, decode_share, &sort);
    copy_elements_with_key((char *)(sorted + zeros.begin), zeros.end - zeros.begin, setup->codec,
                           elements, count, 0);
    copy_elements_with_key((char *)(sorted + numbers), count - numbers, setup->codec, elements,
                           count, KEY_MAX);
}
