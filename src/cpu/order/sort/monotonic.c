/* A line that is in order already is only copied. So is one whose keys strictly decrease,
 * backwards: it has no ties whose order that could spoil. */
#include "cpu/order/sort/steps.h"

static bool is_in_order(const struct line_sort *sort, struct range range) {
    return length_of(range) < 2 ||
           is_monotonic(sort->is_reversed ? STRICTLY_DECREASING : NON_DECREASING, sort->setup.codec,
                        sort->elements + range.begin * KEY_BYTES, length_of(range));
}

/* Each share takes in the last element of the one before. */
static void check_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    const struct range share = own_share(sort, worker);
    if (!sort->is_done)
        notes_of(&sort->setup)[worker].is_monotonic =
            is_in_order(sort, (struct range){max64(share.begin - 1, 0), share.end});
}

static bool all_shares_are_monotonic(const struct line_sort *sort) {
    bool all = !sort->is_done;
    for (int worker = 0; all && worker < sort->setup.workers; worker++)
        all = notes_of(&sort->setup)[worker].is_monotonic;
    return all;
}

static void copy_share(void *argument, int worker) {
    const struct line_sort *const sort = argument;
    const struct range share = own_share(sort, worker);
    if (!all_shares_are_monotonic(sort) || length_of(share) == 0)
        return;
    const int64_t step = sort->is_reversed ? -1 : 1;
    const int64_t first = sort->is_reversed ? sort->count - 1 - share.begin : share.begin;
    if (sort->order) {
        int64_t *const order = sort->order + share.begin;
        for (int64_t i = 0, position = first; i < length_of(share); i++, position += step)
            order[i] = position;
    }
    if (!sort->values)
        return;
    const struct plane to = {sort->values + share.begin * KEY_BYTES, 0, KEY_BYTES, KEY_DTYPE};
    const struct plane from = {(char *)sort->elements + first * KEY_BYTES, 0, step * KEY_BYTES,
                               KEY_DTYPE};
    copy_plane(&to, &from, 1, length_of(share));
}

void copy_monotonic_lines(struct line_sort *wave, int count) {
    bool is_worth_checking = false;
    for (struct line_sort *sort = wave; sort < wave + count; sort++) {
        if (sort->is_done)
            continue;
        const struct codec codec = sort->setup.codec;
        sort->is_reversed = sort->count > 1 && key_of(codec, sort->elements + KEY_BYTES) <
                                                   key_of(codec, sort->elements);
        is_worth_checking |=
            is_in_order(sort, (struct range){0, min64(sort->count, SORT_ORDER_PROBE_ELEMENTS)});
    }
    if (!is_worth_checking)
        return;
    run_step(wave, count, check_share);
    run_step(wave, count, copy_share);
    for (struct line_sort *sort = wave; sort < wave + count; sort++)
        sort->is_done |= all_shares_are_monotonic(sort);
}
