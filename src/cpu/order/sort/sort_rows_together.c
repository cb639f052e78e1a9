/* The sort of sort_rows.c, by a team. The team sorts a run of tied rows by one column, and its
 * workers then share the shorter runs that this leaves. Those that are still too long for one
 * worker wait in a list, from which the team takes one after another. */
#include "cpu/order/sort/tied_rows.h"

static int workers_for_rows(const struct sort_setup *setup, int64_t count) {
    return (int)min64(setup->workers, workers_for(setup->call, count * ROW_SORT_COST_BYTES));
}

struct waiting_runs *start_waiting(const struct sort_setup *setup, int64_t row_count) {
    struct waiting_runs *const waiting = scratch_of(setup, row_count).waiting;
    waiting->count = 0;
    /* A team packs words from a 32-bit copy of the row numbers. */
    waiting->most = row_count <= SORT_NARROW_MOST_WORDS ? most_waiting_runs(setup->workers) : 0;
    return waiting;
}

/* The first of the sorted words in `range` whose digit is above `digit`, or equal if `or_equal`. */
static int64_t search_digit(const int64_t *words, struct range range, int position_bits,
                            int64_t digit, bool or_equal) {
    while (range.begin < range.end) {
        const int64_t middle = range.begin + length_of(range) / 2;
        if ((words[middle] >> position_bits) + or_equal > digit)
            range.end = middle;
        else
            range.begin = middle + 1;
    }
    return range.begin;
}

/* The run of ties within `range` that `cut` would split, or else an empty range at `cut`. */
static struct range run_across(const int64_t *words, struct range range, int position_bits,
                               int64_t cut) {
    if (cut == range.begin || cut == range.end ||
        words[cut - 1] >> position_bits != words[cut] >> position_bits)
        return (struct range){cut, cut};
    const int64_t digit = words[cut] >> position_bits;
    return (struct range){
        search_digit(words, (struct range){range.begin, cut}, position_bits, digit, true),
        search_digit(words, (struct range){cut, range.end}, position_bits, digit, false)};
}

void divide_runs(const struct sort_setup *setup, int workers, const int64_t *words,
                 int position_bits, struct waiting_run sorted, struct waiting_runs *waiting) {
    const struct range all = sorted.places;
    struct range rest = all;
    for (int worker = 0; worker < workers; worker++) {
        const int64_t cut = all.begin + share_of(length_of(all), worker, workers).end;
        const struct range run = run_across(words, rest, position_bits, max64(cut, rest.begin));
        const bool waits = length_of(run) > length_of(all) / workers / 2 &&
                           waiting->count < waiting->most &&
                           workers_for_rows(setup, length_of(run)) > 1;
        if (waits)
            waiting->runs[waiting->count++] = (struct waiting_run){run, sorted.col, sorted.rounds};
        notes_of(setup)[worker].words = (struct range){rest.begin, waits ? run.begin : run.end};
        rest.begin = run.end;
    }
}

struct shared_run {
    const struct sort_setup *setup;
    int workers;
    int64_t *words; /* of all rows */
    struct waiting_run run;
    int32_t *numbers; /* a copy of the run's row numbers */
    struct column column;
};

static struct range share_of_run(const struct shared_run *shared, int worker) {
    return share_of(length_of(shared->run.places), worker, shared->workers);
}

/* Leaves the row numbers in the words too, in case the rows turn out to be all equal. */
static void measure_share(void *argument, int worker) {
    const struct shared_run *const shared = argument;
    const struct range share = share_of_run(shared, worker);
    const int64_t positions = (int64_t)low_bits(shared->column.position_bits);
    int64_t *restrict const words = shared->words + shared->run.places.begin;
    int32_t *restrict const numbers = shared->numbers;
    for (int64_t i = share.begin; i < share.end; i++)
        numbers[i] = (int32_t)(words[i] &= positions);
    if (shared->run.col < shared->column.rows->cols)
        notes_of(shared->setup)[worker].stats = measure_column(&shared->column, share);
}

static void sort_runs_share(void *argument, int worker) {
    const struct shared_run *const shared = argument;
    const struct rows *const rows = shared->column.rows;
    const struct range share = notes_of(shared->setup)[worker].words;
    int64_t *const words = shared->words + share.begin;
    const struct range major = sort_minor_runs(rows, shared->run.col, words, length_of(share),
                                               shared->column.position_bits);
    sort_row_numbers(rows, shared->run.col, words + major.begin, length_of(major));
}

/* Finds the first column that tells some of the rows apart, and returns false if none does. */
static bool find_column(struct shared_run *shared) {
    for (;;) {
        shared->column.col = shared->run.col;
        run_workers(shared->setup->call, shared->workers, measure_share, shared);
        if (shared->run.col == shared->column.rows->cols)
            return false;
        const struct key_stats stats = noted_stats(shared->setup, shared->workers);
        plan_packing(&shared->column, stats, &shared->run);
        if (stats.bits > 0)
            return true;
    }
}

void sort_waiting_runs(const struct sort_setup *setup, const struct rows *rows, int64_t *words,
                       int64_t row_count) {
    const struct sort_scratch scratch = scratch_of(setup, row_count);
    const int position_bits = bit_length((uint64_t)row_count - 1);
    while (scratch.waiting->count > 0) {
        const struct waiting_run run = scratch.waiting->runs[--scratch.waiting->count];
        struct shared_run shared = {setup,
                                    workers_for_rows(setup, length_of(run.places)),
                                    words,
                                    run,
                                    scratch.narrow,
                                    {.rows = rows,
                                     .numbers = (const char *)scratch.narrow,
                                     .number_bytes = 4,
                                     .position_bits = position_bits}};
        if (!find_column(&shared))
            continue;
        struct word_sort sort;
        plan_word_sort(&sort, pack_column, &shared.column, words + run.places.begin,
                       length_of(run.places), scratch.partition);
        sort_words_64(setup->call, (struct teams){1, shared.workers}, &sort, 0);
        divide_runs(setup, shared.workers, words, position_bits, shared.run, scratch.waiting);
        run_workers(setup->call, shared.workers, sort_runs_share, &shared);
    }
}

struct numbering {
    int64_t *order;
    int64_t count;
    int workers;
};

static void number_share(void *argument, int worker) {
    const struct numbering *const numbering = argument;
    const struct range share = share_of(numbering->count, worker, numbering->workers);
    for (int64_t i = share.begin; i < share.end; i++)
        numbering->order[i] = i;
}

void sort_rows(const struct sort_setup *setup, const struct rows *rows, int64_t count,
               int64_t *order) {
    const int workers = workers_for_rows(setup, count);
    run_workers(setup->call, workers, number_share, &(struct numbering){order, count, workers});
    struct waiting_runs *const waiting = workers > 1 ? start_waiting(setup, count) : NULL;
    if (!waiting || waiting->most == 0) {
        sort_row_numbers(rows, 0, order, count);
        return;
    }
    waiting->runs[waiting->count++] = (struct waiting_run){{0, count}, 0, 0};
    sort_waiting_runs(setup, rows, order, count);
}
