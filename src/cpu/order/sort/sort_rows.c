/* Lexicographic sort of rows, most significant column first. The row numbers are sorted by one
 * column, as packed words (see stable_sort.c), and only the runs that still tie go on to the next.
 *
 *     row 0: 5 9      by column 0:   1, then 0 and 2 tie
 *     row 1: 3 7      by column 1:   2 before 0
 *     row 2: 5 4      so the order is 1, 2, 0
 *
 * If a column's digits do not fit beside the row numbers, their high bits are sorted first, and the
 * runs that tie take the same column again. */
#include "cpu/order/sort/tied_rows.h"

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

INLINE int64_t number_at(const struct column *column, int64_t i) {
    return column->number_bytes == 4 ? load_signed(column->numbers + i * 4, 4)
                                     : load_signed(column->numbers + i * 8, 8);
}

struct partial_stats measure_column(const struct column *column, struct range range) {
    const struct rows rows = *column->rows;
    const key first = key_at(&rows, number_at(column, range.begin), column->col);
    struct partial_stats stats = {first, first, 0};
    for (int64_t i = range.begin + 1; i < range.end; i++) {
        const key value = key_at(&rows, number_at(column, i), column->col);
        stats = (struct partial_stats){(key)min64(stats.low, value), (key)max64(stats.high, value),
                                       (key)(stats.varying | (value ^ first))};
    }
    return stats;
}

void plan_packing(struct column *column, struct key_stats stats, struct waiting_run *run) {
    const int truncated_bits = (int)max64(stats.bits + column->position_bits - 64, 0);
    column->lowest = stats.range.low;
    column->shift = stats.shift + truncated_bits;
    /* A column needs more rounds than it has bits only if another thread is changing it. */
    if (truncated_bits == 0 || ++run->rounds == KEY_BITS) {
        run->col++;
        run->rounds = 0;
    }
}

void pack_column(const void *source, struct range block, void *words) {
    const struct column column = *(const struct column *)source;
    const struct rows rows = *column.rows;
    for (int64_t i = 0; i < length_of(block); i++) {
        const int64_t number = number_at(&column, block.begin + i);
        const key value = key_at(&rows, number, column.col);
        ((int64_t *)words)[i] = pack_word(digit_of(value, column.lowest, column.shift), number,
                                          column.position_bits, 8);
    }
}

/* Leaving the largest run to the caller's loop gives each recursive call at most half the rows,
 * which bounds the depth. */
// NOLINTNEXTLINE(misc-no-recursion)
struct range sort_minor_runs(const struct rows *rows, int64_t col, int64_t *words, int64_t count,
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

/* Sorts the run's numbers by its column, as words, and returns their position bits. Returns 0 and
 * leaves them as they are if that column tells none apart. */
OWN_FRAME int sort_by_column(const struct rows *rows, int64_t *numbers, struct waiting_run *run) {
    const int64_t count = length_of(run->places);
    struct column column = {.rows = rows,
                            .col = run->col,
                            .numbers = (const char *)numbers,
                            .number_bytes = 8,
                            .position_bits = bit_length((uint64_t)numbers[count - 1])};
    const struct key_stats stats = finish_stats(measure_column(&column, (struct range){0, count}));
    plan_packing(&column, stats, run);
    if (stats.bits == 0)
        return 0;
    struct word_sort sort;
    plan_word_sort(&sort, pack_column, &column, numbers, count, NULL);
    sort_words_64(NULL, (struct teams){1, 1}, &sort, 0);
    return column.position_bits;
}

// NOLINTNEXTLINE(misc-no-recursion)
void sort_row_numbers(const struct rows *rows, int64_t col, int64_t *numbers, int64_t count) {
    struct waiting_run run = {{0, count}, col, 0};
    while (length_of(run.places) > ROW_SORT_INSERTION_MOST_ROWS && run.col < rows->cols) {
        numbers += run.places.begin;
        run.places = (struct range){0, length_of(run.places)};
        const int position_bits = sort_by_column(rows, numbers, &run);
        if (position_bits > 0)
            run.places = sort_minor_runs(rows, run.col, numbers, run.places.end, position_bits);
    }
    if (run.col < rows->cols)
        insertion_sort_rows(rows, run.col, numbers + run.places.begin, length_of(run.places));
}
