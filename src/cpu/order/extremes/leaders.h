/* A line's leader is its extreme among the elements that have been read so far. */
#ifndef OPSIFT_CPU_ORDER_EXTREMES_LEADERS_H
#define OPSIFT_CPU_ORDER_EXTREMES_LEADERS_H

#include "cpu/order/extremes/scan.h"

/* The leaders of some lines in one direction. */
struct leaders {
    struct extreme_codec codec;
    key *elements;      /* their own bits, and not their keys */
    int64_t *positions; /* within their lines */
};

INLINE int64_t leaders_bytes(int64_t count) {
    return round_up(count * KEY_BYTES, CACHE_LINE) + round_up(count * 8, CACHE_LINE);
}

/* Lays them out in leaders_bytes() of `memory`. */
INLINE struct leaders leaders_at(char *memory, int64_t count, struct extreme_codec codec) {
    return (struct leaders){codec, (key *)(void *)memory,
                            (int64_t *)(void *)(memory + round_up(count * KEY_BYTES, CACHE_LINE))};
}

INLINE struct leaders leaders_from(struct leaders leaders, int64_t first) {
    return (struct leaders){leaders.codec, leaders.elements + first, leaders.positions + first};
}

INLINE void copy_leaders(struct leaders to, struct leaders from, int64_t count) {
    copy_bytes(to.elements, from.elements, count * KEY_BYTES);
    copy_bytes(to.positions, from.positions, count * 8);
}

enum tie_rule { FIRST_WINS, LAST_WINS };

/* Updates `leaders` with those of a later piece of the same lines. */
INLINE void merge_leaders(struct leaders leaders, struct leaders later, int64_t count,
                          enum tie_rule ties) {
    for (int64_t line = 0; line < count; line++) {
        const key own = extreme_key_of(leaders.codec, leaders.elements[line]);
        const key other = extreme_key_of(leaders.codec, later.elements[line]);
        if (other > own || (other == own && ties == LAST_WINS)) {
            leaders.elements[line] = later.elements[line];
            leaders.positions[line] = later.positions[line];
        }
    }
}

#endif
