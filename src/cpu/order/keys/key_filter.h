/* Finds the elements whose keys are within a range, and copies them out (stream compaction).
 *
 * It takes two steps: a pass that stores one bit for each element, and a gather of the matches.
 * Storing bits keeps up with memory, where compacting every vector of elements does not. */
#ifndef OPSIFT_CPU_ORDER_KEYS_KEY_FILTER_H
#define OPSIFT_CPU_ORDER_KEYS_KEY_FILTER_H

#include "cpu/mask/bitmap.h"
#include "cpu/order/keys/keys.h"

/* The modes that count keep a counter in each lane, so they take no more vectors than an unsigned
 * key can count. */
enum filter_mode {
    UP_TO_HIGH,       /* the range starts at KEY_MIN, so only its upper end is tested */
    COUNTING_BELOW,   /* also counts the keys below the range */
    COUNTING_NANS_TOO /* and the NaNs as well */
};

struct range_matches {
    int64_t below, nans;
    uint64_t words[BLOCK_WORDS]; /* a bit for each element, set if it is within the range */
    struct positions positions;  /* only their count, until copy_matches() lists them */
};

/* Tests from 1 to BITMAP_BLOCK contiguous elements against a range of lossless keys. */
void filter_block(struct range_matches *matches, enum filter_mode mode, struct codec codec,
                  struct key_range range, const char *elements, int64_t count)
    PER_KEY(filter_block);

/* Lists the positions of the matches, and copies the first `most` of their elements. */
void copy_matches(char *to, int64_t most, struct range_matches *matches, const char *elements,
                  int64_t count) PER_KEY(copy_matches);

/* Copies the first `most` elements whose key is `wanted`. */
void copy_elements_with_key(char *to, int64_t most, struct codec codec, const char *elements,
                            int64_t count, key wanted) PER_KEY(copy_elements_with_key);

#endif
