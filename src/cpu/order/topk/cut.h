/* The elements of a line that come no later than some entry of its stable sort. */
#ifndef OPSIFT_CPU_ORDER_TOPK_CUT_H
#define OPSIFT_CPU_ORDER_TOPK_CUT_H

#include "cpu/order/keys/keys.h"

/* Keys below `limit` pass, and so do those equal to it before position `ties_end`. */
struct cut {
    struct codec codec;
    const char *elements;
    key limit;
    int64_t ties_end;
};

/* Elements in input order, with their positions. */
struct picks {
    char *elements;
    int64_t *positions;
    int64_t count, capacity;
};

/* Picks fall short only if another thread is changing the line; the rest are then zeros. */
INLINE void fill_picks(struct picks *picks, int64_t count) {
    for (; picks->count < count; picks->count++) {
        picks->positions[picks->count] = 0;
        store_integer(picks->elements + picks->count * KEY_BYTES, 0, KEY_BYTES);
    }
}

/* Appends what passes within `range`, as far as there is room. */
void pick_range(const struct cut *cut, struct range range, struct picks *picks) PER_KEY(pick_range);

/* The same for a whole line, which `workers` threads share. */
void pick_line(const struct call *call, int workers, const struct cut *cut, int64_t length,
               struct picks *picks) PER_KEY(pick_line);

#endif
