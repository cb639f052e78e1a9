/* The lengths of a batch of sequences, or its batch sizes: positive counts in descending order.
 *
 * Each list determines the other, as the row and column sums of one table. In the language of
 * integer partitions, they are conjugates:
 *
 *     x x x x    lengths     4, 2, 2
 *     x x        batch sizes 3, 3, 1, 1
 *     x x
 *
 * They are kept run-length encoded, so that converting takes one step for each distinct value. */
#ifndef OPSIFT_OPS_LAYOUT_SORTED_COUNTS_H
#define OPSIFT_OPS_LAYOUT_SORTED_COUNTS_H

#include "ops/shared/common.h"

/* The entries from the end of the run before up to `end` all equal `value`. */
struct count_run {
    int64_t value, end;
};

struct sorted_counts {
    struct count_run *runs; /* in scratch, where no other thread can change them */
    int64_t run_count;
    int64_t length, largest, sum; /* of the entries */
};

/* Reads and checks the int64 vector `view`, which is in host memory. */
opsift_status read_sorted_counts(struct call *call, const struct view *view,
                                 struct sorted_counts *counts) PRIVATE(read_sorted_counts);

/* Turns lengths into batch sizes, or batch sizes into lengths. */
void conjugate_counts(struct sorted_counts *counts) PRIVATE(conjugate_counts);

void store_sorted_counts(const struct sorted_counts *counts, const struct view *view)
    PRIVATE(store_sorted_counts);

#endif
