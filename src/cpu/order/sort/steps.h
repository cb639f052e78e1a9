/* What the sorts in this folder share: a team's scratch, packed words, and the steps of a wave.
 * Each step passes over the lines that are done already. */
#ifndef OPSIFT_CPU_ORDER_SORT_STEPS_H
#define OPSIFT_CPU_ORDER_SORT_STEPS_H

#include "cpu/order/sort/sort.h"

/* What one step leaves for the next about a worker's share. */
struct share_note {
    _Alignas(CACHE_LINE) struct partial_stats stats;
    struct range words; /* whole runs of ties among sorted words */
    bool is_monotonic;
};

/* A run of tied rows that is too long for one worker. They tie in all columns before `col`. */
struct waiting_run {
    struct range places;
    int64_t col;
    int rounds; /* how often they have been sorted by that column */
};

struct waiting_runs {
    int64_t count, most;
    struct waiting_run runs[];
};

INLINE int64_t most_waiting_runs(int workers) {
    return workers == 1 ? 0 : (int64_t)ROW_SORT_WAITING_RUNS_PER_WORKER * workers;
}

/* The parts of a team's scratch. */
struct sort_scratch {
    struct share_note *notes; /* one for each worker */
    struct waiting_runs *waiting;
    char *partition; /* for sample sort, or for the table of any other partition */
    int32_t *narrow; /* a 32-bit word for each element, up to SORT_NARROW_MOST_WORDS */
};

struct sort_scratch scratch_of(const struct sort_setup *setup, int64_t length) PER_KEY(scratch_of);

INLINE struct share_note *notes_of(const struct sort_setup *setup) {
    return setup->scratch;
}

INLINE struct teams teams_of(const struct line_sort *wave, int count) {
    return (struct teams){count, wave->setup.workers};
}

INLINE struct range own_share(const struct line_sort *sort, int worker) {
    return share_of(sort->count, worker, sort->setup.workers);
}

/* Calls task(sort, worker) for all workers of all lines, unless every line is done. */
void run_step(struct line_sort *wave, int count, opsift_task *task) PER_KEY(run_step);

/* The statistics of all keys, from those that `workers` left in their notes. */
struct key_stats noted_stats(const struct sort_setup *setup, int workers) PER_KEY(noted_stats);

/* Finishes the lines that are in order already, or in exactly the opposite one. */
void copy_monotonic_lines(struct line_sort *wave, int count) PER_KEY(copy_monotonic_lines);

/* Finishes the long lines whose `stats` show a small range. */
void counting_sort_lines(struct line_sort *wave, int count) PER_KEY(counting_sort_lines);

/* Turns sorted words into positions and values. */
void unpack_words(struct line_sort *wave, int count) PER_KEY(unpack_words);

enum ties classify_narrow_ties(const struct line_sort *sort) PER_KEY(classify_narrow_ties);

/* Packs a digit above a position, so that words order by digit and then by position. The top bit is
 * inverted, since quicksort takes words as signed. */
INLINE int64_t pack_word(uint64_t digit, int64_t position, int position_bits, int word_bytes) {
    return (int64_t)((digit << position_bits | (uint64_t)position) ^ (uint64_t)1
                                                                         << (8 * word_bytes - 1));
}

#endif
