/* Sorts the runs of ties among sorted 64-bit words, whose positions are the numbers of rows. */
#ifndef OPSIFT_CPU_ORDER_SORT_TIED_ROWS_H
#define OPSIFT_CPU_ORDER_SORT_TIED_ROWS_H

#include "cpu/order/sort/steps.h"

/* By one worker: sort_rows.c --------------------------------------------------------------------*/

/* Sorts row numbers, which must come in ascending order, by the columns of their rows from `col`
 * on. Equal rows keep their order. */
void sort_row_numbers(const struct rows *rows, int64_t col, int64_t *numbers, int64_t count)
    PER_KEY(sort_row_numbers);

/* Turns sorted words back into row numbers, and sorts each run of ties from `col` on. A run that
 * holds more than half of the rows is returned instead, for the caller to sort. */
struct range sort_minor_runs(const struct rows *rows, int64_t col, int64_t *words, int64_t count,
                             int position_bits) PER_KEY(sort_minor_runs);

/* One column of some rows, whose numbers are integers of `number_bytes`, and how to pack it. */
struct column {
    const struct rows *rows;
    int64_t col;
    const char *numbers;
    int number_bytes, position_bits;
    key lowest;
    int shift;
};

/* Measures the column at a range of its numbers, which must not be empty. */
struct partial_stats measure_column(const struct column *column, struct range range)
    PER_KEY(measure_column);

/* Sets `lowest` and `shift`. Moves `run` on to the next column, unless the digits do not fit in a
 * word and the rows that tie must take this one again. */
void plan_packing(struct column *column, struct key_stats stats, struct waiting_run *run)
    PER_KEY(plan_packing);

word_loader pack_column PER_KEY(pack_column);

/* By a team: sort_rows_together.c ---------------------------------------------------------------*/

/* Empties the team's list of waiting runs. */
struct waiting_runs *start_waiting(const struct sort_setup *setup, int64_t row_count)
    PER_KEY(start_waiting);

/* Notes a share of `sorted.places` for each of `workers`, such that none splits a run of ties. Runs
 * that are too long for one worker are in no share, but wait with the column of `sorted`. */
void divide_runs(const struct sort_setup *setup, int workers, const int64_t *words,
                 int position_bits, struct waiting_run sorted, struct waiting_runs *waiting)
    PER_KEY(divide_runs);

/* Sorts the waiting runs among `words`, one for each of all rows, and leaves row numbers there. */
void sort_waiting_runs(const struct sort_setup *setup, const struct rows *rows, int64_t *words,
                       int64_t row_count) PER_KEY(sort_waiting_runs);

#endif
