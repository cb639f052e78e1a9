/* searchsorted: chooses between a tree and bisection, and divides the work.
 *
 * Both count the boundaries that are less than a key. To count the equal ones too, the key is
 * raised by 1. A row gets a tree if it has enough values, and proves to be sorted. */
#include "cpu/order/search/search.h"

#include "core/exact.h"
#include "cpu/order/search/bisection.h"
#include "cpu/order/search/search_tree.h"

#include <stdatomic.h>

/* ---- Answering a range of the values --------------------------------------------------------- */

struct batch {
    struct queries queries;
    /* 1 where equal boundaries count. After raise_keys(), 1 where the key could not be raised. */
    uint8_t carries[SEARCH_BATCH_KEYS];
};

/* For values that the boundaries' dtype may not hold. One that lies just above its cast is past the
 * boundaries that equal that cast, and one just below is before them, whichever side is wanted. */
OWN_FRAME void load_inexact_values(const struct boundary_search *search, struct range range,
                                   struct batch *batch) {
    struct queries *const queries = &batch->queries;
    const opsift_dtype dtype = search->values->dtypes[0];
    const char *const values = contiguous_elements(search->values, dtype, range, queries->places);
    queries->count = length_of(range);
    for (int64_t i = 0; i < queries->count; i++) {
        const int order = cast_to_neighbour(&queries->keys[i], search->dtype,
                                            values + i * dtype_width(dtype), dtype);
        batch->carries[i] = order + search->right > 0;
    }
    load_keys(codec_for(search->dtype, false), queries->keys, (const char *)queries->keys,
              queries->count);
}

INLINE void raise_keys(struct batch *batch, bool raises_all) {
    const int64_t count = batch->queries.count;
    for (int64_t i = 0; i < count; i++) {
        const key carry = (key)(raises_all ? 1 : batch->carries[i]);
        const key is_largest = (key)(batch->queries.keys[i] == KEY_MAX);
        batch->carries[i] = (uint8_t)(carry & is_largest);
        batch->queries.keys[i] = (key)(batch->queries.keys[i] + (carry & ~is_largest));
    }
}

INLINE void store_places(char *restrict out, int width, const int64_t *restrict places,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++)
        store_integer(out + i * width, places[i], width);
}

/* With no tree, it bisects. */
static void answer_values(const struct boundary_search *search, const struct search_tree *tree,
                          struct range range) {
    struct batch batch;
    int64_t *const places = batch.queries.places;
    const int64_t length = search->length;
    for (int64_t first = range.begin; first < range.end; first += SEARCH_BATCH_KEYS) {
        const int64_t count = min64(SEARCH_BATCH_KEYS, range.end - first);
        const struct range part = {first, first + count};
        if (search->values_fit) {
            load_queries(&batch.queries, search->values, search->dtype, part);
            if (search->right)
                raise_keys(&batch, true);
        } else {
            load_inexact_values(search, part, &batch);
            raise_keys(&batch, false);
        }
        if (tree)
            search_in_tree(tree, &batch.queries);
        else
            bisect(search, first, &batch.queries);
        if (search->right || !search->values_fit)
            for (int64_t i = 0; i < count; i++)
                places[i] = max64(places[i], -(int64_t)batch.carries[i] & length);
        if (search->out_width == 8)
            store_places(search->out + first * 8, 8, places, count);
        else
            store_places(search->out + first * 4, 4, places, count);
    }
}

/* ---- One row through a tree ------------------------------------------------------------------ */

struct row_search {
    const struct boundary_search *search;
    int64_t row, row_values;
    struct search_tree tree;
    key *ordered; /* room for the row in the sorter's order, if there is one */
    int workers;  /* of the current step */
    atomic_bool is_sorted;
};

static void apply_sorter(void *argument, int worker) {
    const struct row_search *const row = argument;
    const struct boundary_search *const search = row->search;
    const struct range share = share_of(search->length, worker, row->workers);
    for (int64_t i = share.begin; i < share.end; i++)
        row->ordered[i] = sorted_boundary(search, row->row * search->length, i);
}

static void index_share(void *argument, int worker) {
    struct row_search *const row = argument;
    if (!index_leaves(&row->tree, share_of(row->tree.leaves, worker, row->workers)))
        atomic_store_explicit(&row->is_sorted, false, memory_order_relaxed);
}

static void answer_share(void *argument, int worker) {
    struct row_search *const row = argument;
    const int64_t first = row->row * row->row_values;
    const struct range share = share_of(row->row_values, worker, row->workers);
    answer_values(row->search, row->is_sorted ? &row->tree : NULL,
                  (struct range){first + share.begin, first + share.end});
}

static int64_t cost_of(const struct boundary_search *search, int64_t values, int halving_cost) {
    return values * (bit_length((uint64_t)search->length) + 2) * halving_cost;
}

/* `call` is NULL where the caller is itself a worker, and so must take the whole step. */
INLINE void run_step(const struct call *call, struct row_search *row, opsift_task *step,
                     int64_t cost) {
    row->workers = call ? workers_for(call, cost) : 1;
    if (call)
        run_workers(call, row->workers, step, row);
    else
        step(row, 0);
}

static void search_row(const struct call *call, struct row_search *row) {
    const struct boundary_search *const search = row->search;
    row->tree.elements = search->boundaries + row->row * search->length * KEY_BYTES;
    if (search->sorter) {
        run_step(call, row, apply_sorter, search->length * SEARCH_SORTER_COST_BYTES);
        row->tree.elements = (const char *)row->ordered;
    }
    atomic_store_explicit(&row->is_sorted, true, memory_order_relaxed);
    run_step(call, row, index_share, search->length * KEY_BYTES);
    finish_tree(&row->tree);
    run_step(call, row, answer_share,
             cost_of(search, row->row_values, SEARCH_TREE_HALVING_COST_BYTES));
}

/* ---- All rows -------------------------------------------------------------------------------- */

struct division {
    const struct boundary_search *search;
    int workers;
    const struct call *call; /* set if one worker takes all rows, and may divide each */
    char *memory;
    int64_t worker_bytes;
};

static void search_rows(void *argument, int worker) {
    const struct division *const division = argument;
    const struct boundary_search *const search = division->search;
    char *const memory = division->memory + worker * division->worker_bytes;
    struct row_search row;
    row.search = search;
    row.row_values = search->values->count / search->rows;
    row.ordered =
        (key *)(memory + plan_tree(&row.tree, codec_for(search->dtype, false), search->length));
    row.tree.memory = (key *)memory;
    const struct range share = share_of(search->rows, worker, division->workers);
    for (row.row = share.begin; row.row < share.end; row.row++)
        search_row(division->call, &row);
}

static void bisect_share(void *argument, int worker) {
    const struct division *const division = argument;
    answer_values(division->search, NULL,
                  share_of(division->search->values->count, worker, division->workers));
}

static bool repays_tree(const struct boundary_search *search, int64_t row_values) {
    const int ratio =
        search->sorter ? SEARCH_TREE_SORTER_BOUNDARIES_PER_VALUE : SEARCH_TREE_BOUNDARIES_PER_VALUE;
    return search->length > 0 && row_values >= SEARCH_TREE_FEWEST_VALUES &&
           row_values >= search->length / ratio;
}

opsift_status search_boundaries(struct call *call, const struct boundary_search *search) {
    struct division division = {.search = search};
    const int64_t rows = search->rows, row_values = search->values->count / rows;
    if (!repays_tree(search, row_values)) {
        division.workers = workers_for(
            call, cost_of(search, search->values->count, SEARCH_BISECTION_HALVING_COST_BYTES));
        run_workers(call, division.workers, bisect_share, &division);
        return OPSIFT_OK;
    }
    const int64_t row_cost = cost_of(search, row_values, SEARCH_TREE_HALVING_COST_BYTES);
    const int row_workers = workers_for(call, row_cost);
    division.workers = (int)min64(workers_for(call, rows * row_cost), rows);
    if (rows < row_workers * ceil_div(rows, division.workers)) {
        division.workers = 1;
        division.call = call;
    }
    struct search_tree tree;
    division.worker_bytes = plan_tree(&tree, (struct codec){0}, search->length) +
                            (search->sorter ? round_up(search->length * KEY_BYTES, CACHE_LINE) : 0);
    division.memory = call_scratch(call, division.workers, division.worker_bytes);
    if (!division.memory)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, division.workers, search_rows, &division);
    return OPSIFT_OK;
}
