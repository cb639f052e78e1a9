/* unique, by a table where the keys have a small range, and otherwise by runs in sorted order. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_UNIQUE_H
#define OPSIFT_CPU_ORDER_UNIQUE_UNIQUE_H

#include "cpu/mask/bitmap.h"
#include "cpu/order/keys/survey.h"

opsift_status find_unique(struct call *call, struct uniqueness *uniqueness) PER_KEY(find_unique);
opsift_status store_unique(struct call *call, const struct uniqueness *uniqueness,
                           const struct unique_outputs *outputs) PER_KEY(store_unique);

/* How often each digit occurs. */
struct histogram {
    const struct uniqueness *uniqueness;
    struct survey survey;
    int64_t size, pitch;
    uint32_t *counts; /* a table for each worker, summed into the first */
    int workers;
    char *inverse;
};

/* Whether a table is quicker than a sort, and no larger than the input by much. */
bool suits_histogram(const struct uniqueness *uniqueness, struct survey survey)
    PER_KEY(suits_histogram);

/* Sets the count of `uniqueness`. */
opsift_status fill_histogram(struct call *call, struct uniqueness *uniqueness, struct survey survey,
                             struct histogram *histogram) PER_KEY(fill_histogram);

void store_histogram(const struct call *call, struct histogram *histogram,
                     const struct unique_outputs *outputs) PER_KEY(store_histogram);

#endif
