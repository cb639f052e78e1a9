/* Chooses among three ways to find distinct elements:
 *
 *   count_table.c   for keys with a small range
 *   hashing.c       for few distinct keys
 *   sorted_runs.c   for all others, and for rows, unique_consecutive and sorted input
 *
 * A table of counts needs a pass that measures the keys first, and a hash table does not. So where
 * the elements come in runs, and reading them is most of the work, hashing is tried first. */
#include "cpu/order/unique/unique.h"

#include "cpu/order/unique/count_table.h"
#include "cpu/order/unique/hashing.h"
#include "cpu/order/unique/sample.h"
#include "cpu/order/unique/sorted_runs.h"

/* What find_unique() leaves for store_unique(). */
struct unique_state {
    struct count_table *table; /* NULL unless that way was taken, and likewise `hashing` */
    struct hashing *hashing;
    struct sorted_runs runs;
};

struct order_check {
    const struct unique_rows *input;
    int workers;
    bool is_sorted;
};

static void check_order_share(void *argument, int worker) {
    struct order_check *const check = argument;
    const struct range pairs = share_of(check->input->rows - 1, worker, check->workers);
    if (!is_monotonic(NON_DECREASING, codec_for(check->input->dtype, false),
                      check->input->data + pairs.begin * KEY_BYTES, length_of(pairs) + 1))
        __atomic_store_n(&check->is_sorted, false, __ATOMIC_RELAXED);
}

static int reading_workers(const struct call *call, const struct unique_rows *input) {
    return workers_for(call, input->rows * (KEY_BYTES + UNIQUE_ROW_COST_BYTES));
}

/* The first block shows most inputs to be unsorted, with no need for threads. */
static bool is_sorted(const struct call *call, const struct unique_rows *input) {
    const int64_t first = min64(input->rows, ORDER_BLOCK_KEYS);
    if (!is_monotonic(NON_DECREASING, codec_for(input->dtype, false), input->data, first))
        return false;
    if (first == input->rows)
        return true;
    struct order_check check = {input, reading_workers(call, input), true};
    run_workers(call, check.workers, check_order_share, &check);
    return check.is_sorted;
}

static opsift_status try_counting(struct call *call, struct unique_rows *input,
                                  struct count_table **table) {
    const struct key_stats stats =
        measure_keys(call, reading_workers(call, input), codec_for(input->dtype, false),
                     input->data, input->rows);
    return suits_count_table(input, stats) ? fill_count_table(call, input, stats, table)
                                           : OPSIFT_OK;
}

static opsift_status try_tables(struct call *call, struct unique_rows *input,
                                struct unique_state *state) {
    if (input->rows < UNIQUE_SAMPLED_FEWEST_ELEMENTS)
        return try_counting(call, input, &state->table);
    if (KEY_BITS == 8)
        return fill_count_table(call, input, (struct key_stats){{KEY_MIN, KEY_MAX}, 0, KEY_BITS},
                                &state->table);
    const struct glance glance = glance_at(call, input);
    if (glance.has_runs)
        TRY(try_hashing(call, input, glance.has_runs, &state->hashing));
    if (!state->hashing && suits_count_table(input, glance.stats))
        TRY(try_counting(call, input, &state->table));
    if (!state->table && !glance.has_runs)
        TRY(try_hashing(call, input, glance.has_runs, &state->hashing));
    return OPSIFT_OK;
}

opsift_status find_unique(struct call *call, struct unique_rows *unique_rows) {
    struct unique_state *const state = unique_rows->state = call_scratch(call, 1, sizeof *state);
    if (!state)
        return OPSIFT_ERROR_MEMORY;
    state->table = NULL;
    state->hashing = NULL;
    const bool is_flat = unique_rows->cols == 1;
    const bool keeps_order =
        unique_rows->is_consecutive || (is_flat && is_sorted(call, unique_rows));
    /* Tables count in 32 bits. */
    if (is_flat && !keeps_order && unique_rows->rows <= UINT32_MAX)
        TRY(try_tables(call, unique_rows, state));
    if (state->table || state->hashing)
        return OPSIFT_OK;
    return find_sorted_runs(call, unique_rows, keeps_order, NULL, &state->runs);
}

opsift_status store_unique(struct call *call, const struct unique_rows *unique_rows,
                           const struct unique_outputs *outputs) {
    struct unique_state *const state = unique_rows->state;
    if (state->table)
        store_from_count_table(call, state->table, outputs);
    else if (state->hashing)
        store_from_hashing(call, state->hashing, outputs);
    else
        store_sorted_runs(call, &state->runs, outputs);
    return OPSIFT_OK;
}
