/* unique of any rows, by sorting. Without the sort it is unique_consecutive. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_SORTED_RUNS_H
#define OPSIFT_CPU_ORDER_UNIQUE_SORTED_RUNS_H

#include "cpu/mask/bitmap.h"
#include "cpu/order/keys/keys.h"

struct sorted_runs {
    const struct unique_rows *unique_rows;
    struct codec codec;
    const uint32_t *weights;
    const char *rows;     /* a sorted copy, if single elements needed sorting; else the input */
    const int64_t *order; /* the input row at each sorted place; NULL if no sort recorded it */
    struct bitmap *starts;
    int workers;
    struct unique_outputs outputs;
};

/* Sorts the rows, unless it `keeps_order`, and sets `unique_rows->count` to the number of runs.
 * Rows that are sorted may have `weights`, which say how many times each one counts. */
opsift_status find_sorted_runs(struct call *call, struct unique_rows *unique_rows, bool keeps_order,
                               const uint32_t *weights, struct sorted_runs *runs)
    PER_KEY(find_sorted_runs);

void store_sorted_runs(const struct call *call, struct sorted_runs *runs,
                       const struct unique_outputs *outputs) PER_KEY(store_sorted_runs);

#endif
