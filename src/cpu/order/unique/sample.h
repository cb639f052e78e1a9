/* What a random sample of the elements tells about the best way to find the distinct ones. It may
 * be wrong, which costs time but never changes a result. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_SAMPLE_H
#define OPSIFT_CPU_ORDER_UNIQUE_SAMPLE_H

#include "cpu/order/keys/key_stats.h"

/* What a few elements show. */
struct glance {
    struct key_stats stats; /* a table for the whole input would be at least as large */
    bool has_runs;
};

/* The input has from 2 to UINT32_MAX elements, here and below. */
struct glance glance_at(const struct call *call, const struct unique_rows *input)
    PER_KEY(glance_at);

/* Estimates the number of distinct keys. It stops early once that seems to be at most `few`. */
opsift_status estimate_distinct(struct call *call, const struct unique_rows *input, int64_t few,
                                int64_t *estimate) PER_KEY(estimate_distinct);

#endif
