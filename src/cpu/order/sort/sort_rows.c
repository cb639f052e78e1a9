/* Lexicographic sort of rows, most significant column first. The row numbers are sorted by one
 * column, as packed words (see stable_sort.c), and only the runs that still tie go on to the next.
 *
 *     row 0: 5 9      by column 0:   1, then 0 and 2 tie
 *     row 1: 3 7      by column 1:   2 before 0
 *     row 2: 5 4      so the order is 1, 2, 0
 *
 * If a column's digits do not fit beside the row numbers, their high bits are sorted first, and the
 * runs that tie take the same column again. */
#include "cpu/order/quicksort/quicksort.h"
#include "cpu/order/sort/sort.h"
#include "cpu/tuning/sort.h"

INLINE key key_at(const struct rows *rows, int64_t row, int64_t col) {
    return key_of(rows->codec, rows->data + (row * rows->cols + col) * KEY_BYTES);
}

static bool precedes(const struct rows *rows, int64_t col, int64_t a, int64_t b) {
    while (col + 1 < rows->cols && key_at(rows, a, col) == key_at(rows, b, col))
        col++;
    return key_at(rows, a, col) < key_at(rows, b, col);
}

static void insertion_sort_rows(const struct rows *rows, int64_t col, int64_t *numbers,
                                int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        const int64_t number = numbers[next];
        int64_t place = next;
        for (; place > 0 && precedes(rows, col, number, numbers[place - 1]); place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = number;
    }
}

static struct key_stats measure_column(const struct rows *rows, int64_t col, const int64_t *numbers,
                                       int64_t count) {
    const key first = key_at(rows, numbers[0], col);
    struct key_range range = {first, first};
    unsigned_key varying = 0;
    for (int64_t i = 1; i < count; i++) {
        const key value = key_at(rows, numbers[i], col);
        range = (struct key_range){(key)min64(range.low, value), (key)max64(range.high, value)};
        varying |= (unsigned_key)(value ^ first);
    }
    return key_stats_of(range, varying);
}

/* Turns sorted words back into row numbers, and sorts each run of ties from `col` on. A run that
 * holds more than half of the rows is returned instead, for the caller's loop. Each recursive call
 * thus has at most half the rows, which bounds the depth. */
// NOLINTNEXTLINE(misc-no-recursion)
static struct range sort_runs(const struct rows *rows, int64_t col, int64_t *words, int64_t count,
                              int position_bits) {
    struct range majority = {0, 0};
    for (struct range run = {0, 0}; run.begin < count; run.begin = run.end) {
        const int64_t digit = words[run.begin] >> position_bits;
        for (; run.end < count && words[run.end] >> position_bits == digit; run.end++)
            words[run.end] &= (int64_t)low_bits(position_bits);
        if (run.end - run.begin > count / 2)
            majority = run;
        else if (run.end - run.begin > 1)
            sort_row_numbers(rows, col, words + run.begin, run.end - run.begin);
    }
    return majority;
}

// NOLINTNEXTLINE(misc-no-recursion)
void sort_row_numbers(const struct rows *rows, int64_t col, int64_t *numbers, int64_t count) {
    /* A column needs more rounds than it has bits only if another thread is changing it. */
    for (int rounds = 0; count > ROW_SORT_INSERTION_MOST_ROWS && col < rows->cols;) {
        const struct key_stats stats = measure_column(rows, col, numbers, count);
        const int position_bits = bit_length((uint64_t)numbers[count - 1]);
        const int truncated_bits = (int)max64(stats.bits + position_bits - 64, 0);
        const int64_t sorted_col = col;
        if (truncated_bits == 0 || ++rounds == KEY_BITS) {
            col++;
            rounds = 0;
        }
        if (stats.bits == 0)
            continue;
        for (int64_t i = 0; i < count; i++)
            numbers[i] = pack_word(digit_of(key_at(rows, numbers[i], sorted_col), stats.range.low,
                                            stats.shift + truncated_bits),
                                   numbers[i], position_bits, 8);
        sort_int64(NULL, 1, numbers, count);
        const struct range majority = sort_runs(rows, col, numbers, count, position_bits);
        numbers += majority.begin;
        count = majority.end - majority.begin;
    }
    if (col < rows->cols)
        insertion_sort_rows(rows, col, numbers, count);
}
