/* Collects the candidates for top-k: the elements of a line that pass a threshold. */
#ifndef OPSIFT_CPU_ORDER_TOPK_THRESHOLD_H
#define OPSIFT_CPU_ORDER_TOPK_THRESHOLD_H

#include "cpu/order/select/search.h"

/* Keys below `limit` pass, and so do those equal to it before position `ties_end`. So what passes
 * is always a prefix of the stable sort, however many keys tie. */
struct threshold {
    struct codec codec;
    const char *elements;
    key limit;
    int64_t ties_end;
};

/* Elements in input order, with their positions. */
struct candidates {
    char *elements;
    int64_t *positions;
    int64_t count, capacity;
};

/* Appends zeros until there are `count` candidates. Too few pass only if another thread is changing
 * the line, and the outputs must be defined even then. */
INLINE void pad_candidates(struct candidates *candidates, int64_t count) {
    for (; candidates->count < count; candidates->count++) {
        candidates->positions[candidates->count] = 0;
        store_integer(candidates->elements + candidates->count * KEY_BYTES, 0, KEY_BYTES);
    }
}

/* Appends what passes within `range`, as far as there is room. */
void collect_in_range(const struct threshold *threshold, struct range range,
                      struct candidates *candidates) PER_KEY(collect_in_range);

/* The same for a whole line in the cache, whose padded `keys` are at hand and let exactly as many
 * pass as there is room for. It overwrites them and `spare`, which is as long. */
void collect_by_keys(const struct threshold *threshold, key *keys, int64_t length, key *spare,
                     struct candidates *candidates) PER_KEY(collect_by_keys);

/* For a worker's share of a line in which `search` has found the last entry that fits in the
 * candidates. The workers together fill them up, in input order. */
void collect_up_to_target(const struct search *search, int worker, struct candidates candidates)
    PER_KEY(collect_up_to_target);

#endif
