/* unique of single elements whose keys have a small range, with no sort. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_COUNT_TABLE_H
#define OPSIFT_CPU_ORDER_UNIQUE_COUNT_TABLE_H

#include "cpu/order/keys/key_stats.h"
#include "cpu/tuning/unique.h"

struct count_table;

/* Whether a table is quicker than a sort, and not much larger than the input. */
bool suits_count_table(const struct unique_rows *input, struct key_stats stats)
    PER_KEY(suits_count_table);

/* Counts the digits. It sets `input->count`, and `*result` to what the second step needs. */
opsift_status fill_count_table(struct call *call, struct unique_rows *input, struct key_stats stats,
                               struct count_table **result) PER_KEY(fill_count_table);

void store_from_count_table(const struct call *call, struct count_table *table,
                            const struct unique_outputs *outputs) PER_KEY(store_from_count_table);

#endif
