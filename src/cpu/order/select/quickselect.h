/* Selection within a padded buffer of keys, and the scans that turn its result into a position. */
#ifndef OPSIFT_CPU_ORDER_SELECT_QUICKSELECT_H
#define OPSIFT_CPU_ORDER_SELECT_QUICKSELECT_H

#include "cpu/order/keys/keys.h"

/* Names an element without its position: the occurrence of a key that has `earlier` equal keys
 * before it. In 4 9 4 4, the last element is {4, 2}. */
struct occurrence {
    key value;
    int64_t earlier;
};

/* The element that a stable sort would put at `rank`, in linear time even in the worst case.
 * `spare` is a padded buffer as long as `keys`, which stay as they are unless it is the same
 * one. */
struct occurrence quickselect(const key *keys, int64_t count, int64_t rank, key *spare)
    PER_KEY(quickselect);

/* How many keys are below a range, and how many are within it. */
struct split {
    int64_t below, within;
};

struct split count_within(const key *keys, int64_t count, struct key_range range)
    PER_KEY(count_within);

/* The same, and compacts the keys within the range into `to`. It writes no further than `count`,
 * rounded up to whole vectors. */
struct split keep_within(key *to, const key *keys, int64_t count, struct key_range range)
    PER_KEY(keep_within);

/* The position of an occurrence; the last position if it is not there. */
int64_t find_occurrence(const key *keys, int64_t count, struct occurrence occurrence)
    PER_KEY(find_occurrence);

int64_t count_key(const key *keys, int64_t count, key value) PER_KEY(count_key);

/* Pivots that do not depend on the data. Whichever part holds the answer, the range of possible
 * keys shrinks to about a third. */
INLINE struct key_range middle_third(struct key_range range) {
    const uint64_t third = ((uint64_t)range.high - (uint64_t)range.low) / 3;
    return (struct key_range){
        (key)((uint64_t)range.low + third),
        (key)((uint64_t)range.high - third - (third == 0 && range.low < range.high))};
}

#endif
