/* How both of unique's tables read their input: as batches of keys. Where equal elements come in
 * runs, as the labels of a segmentation map do, a batch has one key for each run (run-length
 * encoding), and the table is consulted that much less often:
 *
 *     elements   7 7 7 4 4 7 7 7      keys   7 4 7      starts   0 3 5 8
 */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_BATCHES_H
#define OPSIFT_CPU_ORDER_UNIQUE_BATCHES_H

#include "cpu/mask/bitmap.h"
#include "cpu/order/keys/keys.h"
#include "cpu/reduce/tally.h"
#include "cpu/tuning/unique.h"

struct batch {
    struct codec codec;
    const char *elements;
    int64_t end;          /* of all that is to be read */
    int64_t plain_until;  /* no runs are looked for before this position */
    struct range covered; /* the positions that the keys stand for */
    int64_t count;        /* of the keys */
    bool has_runs;        /* if not, each element has a key, and `starts` is not set */
    _Alignas(CACHE_LINE) key keys[UNIQUE_BATCH_KEYS + LANES];
    uint16_t starts[UNIQUE_BATCH_KEYS + 1]; /* within `covered`, and then its length */
    uint64_t
        start_bits[UNIQUE_BATCH_MOST_BYTES / KEY_BYTES / WORD_BITS]; /* the same, as a bitmap */
};

INLINE void begin_batches(struct batch *batch, const struct unique_rows *input,
                          struct range share) {
    batch->codec = codec_for(input->dtype, false);
    batch->elements = input->data;
    batch->end = share.end;
    /* The very first element has none before it to be compared with. */
    batch->plain_until = input->rows < UNIQUE_PLAIN_STRETCH_KEYS ? input->rows : 1;
    batch->covered.end = share.begin;
}

/* Returns false when the share is used up. */
bool read_batch(struct batch *batch) PER_KEY(read_batch);

/* What a table should prefetch while it works on the batch. */
INLINE const char *upcoming_elements(const struct batch *batch) {
    return batch->elements + batch->covered.end * KEY_BYTES + ORDER_PREFETCH_BYTES;
}

INLINE void prefetch_elements(const char *elements, int64_t count) {
#pragma GCC unroll 8
    for (int64_t byte = 0; byte < count * KEY_BYTES; byte += CACHE_LINE)
        __builtin_prefetch(elements + byte);
}

/* The number of elements that key `i` stands for, in a batch that has runs. */
INLINE uint32_t run_length(const struct batch *batch, int64_t i) {
    return (uint32_t)(batch->starts[i + 1] - batch->starts[i]);
}

/* In the functions below, a table has turned each key of the batch into one of its `entries`. */

/* Adds the elements to the counts of their entries. `copy_stride` is as for tally(). */
void count_batch(const struct batch *batch, const uint32_t *entries, uint32_t *counts,
                 int64_t copy_stride) PER_KEY(count_batch);

/* Stores the place of each element's entry in the inverse of the whole input. */
void store_batch_inverse(const struct batch *batch, const uint32_t *entries, const uint32_t *places,
                         char *inverse) PER_KEY(store_batch_inverse);

#endif
