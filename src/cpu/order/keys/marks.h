/* Marks the elements of a block whose keys are within a range. Storing only a bit for each keeps up
 * with memory, where packing the elements themselves does not. */
#ifndef OPSIFT_CPU_ORDER_KEYS_MARKS_H
#define OPSIFT_CPU_ORDER_KEYS_MARKS_H

#include "cpu/mask/bitmap.h"
#include "cpu/order/keys/keys.h"

enum marking {
    UP_TO_HIGH,     /* the range starts at the bottom */
    COUNTING_BELOW, /* for no more vectors than a lane can count */
    COUNTING_NANS_TOO
};

struct marks {
    int64_t below, nans;
    uint64_t words[BLOCK_WORDS];
    struct positions positions; /* only their count, until list_bits() is called */
};

/* `range` is one of fine keys. */
void mark_block(struct marks *marks, enum marking marking, struct codec codec, struct bracket range,
                const char *elements, int64_t count) PER_KEY(mark_block);

/* Lists the marked positions, and copies the first `most` of their elements. */
void copy_marked(char *to, int64_t most, struct marks *marks, const char *elements, int64_t count)
    PER_KEY(copy_marked);

#endif
