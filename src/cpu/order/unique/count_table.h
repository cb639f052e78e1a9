/* unique of single elements whose keys have a small range, with no sort. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_COUNT_TABLE_H
#define OPSIFT_CPU_ORDER_UNIQUE_COUNT_TABLE_H

#include "cpu/order/keys/key_stats.h"

/* How often each digit occurs. */
struct count_table {
    const struct unique_rows *unique_rows;
    struct key_stats stats;
    int64_t size, pitch; /* in slots: of a table, and from one worker's to the next */
    uint32_t *counts;    /* a table for each worker, summed into the first */
    int workers;
    char *inverse;
};

/* Whether a table is quicker than a sort, and not much larger than the input. It cannot take NaNs,
 * which share a key but each count as distinct. */
bool suits_count_table(const struct unique_rows *unique_rows, struct key_stats stats)
    PER_KEY(suits_count_table);

/* Counts the digits, and sets `unique_rows->count` to the number that occur. */
opsift_status fill_count_table(struct call *call, struct unique_rows *unique_rows,
                               struct key_stats stats, struct count_table *table)
    PER_KEY(fill_count_table);

void store_from_count_table(const struct call *call, struct count_table *table,
                            const struct unique_outputs *outputs) PER_KEY(store_from_count_table);

#endif
