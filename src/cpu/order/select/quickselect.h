/* Selection and search within a padded buffer of keys. */
#ifndef OPSIFT_CPU_ORDER_SELECT_QUICKSELECT_H
#define OPSIFT_CPU_ORDER_SELECT_QUICKSELECT_H

#include "cpu/order/keys/keys.h"

/* An entry of a stable sort: the occurrence of a key that has `earlier` others before it. */
struct entry {
    key value;
    int64_t earlier;
};

/* Linear in the worst case. It leaves `keys` as they are, unless `spare` is the same buffer. */
struct entry select_entry(const key *keys, int64_t count, int64_t rank, key *spare)
    PER_KEY(select_entry);

/* The position of an entry; the last position if it is not there. */
int64_t find_entry(const key *keys, int64_t count, struct entry entry) PER_KEY(find_entry);

int64_t count_key(const key *keys, int64_t count, key value) PER_KEY(count_key);

/* Pivots that need no luck: whichever third holds the answer is the next range. */
INLINE struct bracket middle_third(struct bracket range) {
    const uint64_t third = ((uint64_t)range.high - (uint64_t)range.low) / 3;
    return (struct bracket){
        (key)((uint64_t)range.low + third),
        (key)((uint64_t)range.high - third - (third == 0 && range.low < range.high))};
}

#endif
