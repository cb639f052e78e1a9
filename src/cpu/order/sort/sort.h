/* Sorts of contiguous lines: stable with positions, of the values alone, and of rows by their
 * columns. A team of workers may share a line, and several teams may sort a wave of lines in step.
 * A task may call these only for one line and one worker, since any more would run tasks too. */
#ifndef OPSIFT_CPU_ORDER_SORT_SORT_H
#define OPSIFT_CPU_ORDER_SORT_SORT_H

#include "cpu/order/keys/key_stats.h"
#include "cpu/order/quicksort/sample_sort.h"

/* What a team's sort needs beside its data. */
struct sort_setup {
    const struct call *call;
    struct codec codec;
    int workers;
    void *scratch; /* sort_scratch_bytes() for the longest line and the most workers */
};

/* It is a whole number of cache lines. */
int64_t sort_scratch_bytes(int64_t length, int workers) PER_KEY(sort_scratch_bytes);

/* What is known of the ties among sorted words with truncated digits (see stable_sort.c). */
enum ties {
    ALL_TRUE,    /* the order is right as it is */
    MAYBE_FALSE, /* each run of ties must be sorted again */
    MANY_FALSE   /* the same, but narrow words are then best given up for wide ones */
};

/* One team's line. The outputs are aligned, and do not overlap the elements. All teams of a wave
 * have the same codec and number of workers. */
struct line_sort {
    _Alignas(CACHE_LINE) struct sort_setup setup;
    const char *elements;
    int64_t count;
    char *values;   /* the elements in sorted order; NULL if only `order` is wanted */
    int64_t *order; /* their positions; NULL for a sort of values */

    /* The sort sets these. */
    bool is_done;
    bool is_reversed; /* the keys strictly decrease */
    struct {
        key shared_key;
        struct range places;
    } mended; /* a run of zeros or NaNs; see sort_values.c */
    struct key_stats stats;
    int word_bytes, position_bits, shift;
    bool is_exact;         /* the digits are not truncated */
    enum ties narrow_ties; /* of 32-bit words that are not exact */
    struct word_sort words;
};

/* Makes a sort with its scratch for each team, which lacks only the addresses of its line. Returns
 * NULL if memory is short. */
struct line_sort *make_line_sorts(struct call *call, struct teams teams, struct codec codec,
                                  int64_t length, bool wants_order) PER_KEY(make_line_sorts);

void stable_sort_wave(struct line_sort *wave, int count) PER_KEY(stable_sort_wave);

/* Gives the stable sort's values, bit for bit, without working out their positions. */
void sort_values_wave(struct line_sort *wave, int count) PER_KEY(sort_values_wave);

/* Rows of `cols` contiguous elements. */
struct rows {
    const char *data;
    int64_t cols;
    struct codec codec;
};

/* Stores the numbers of `count` rows in lexicographic order. Equal rows keep their order. */
void sort_rows(const struct sort_setup *setup, const struct rows *rows, int64_t count,
               int64_t *order) PER_KEY(sort_rows);

#endif
