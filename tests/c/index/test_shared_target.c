/* Scatters that are large enough for many workers, and that no dimension divides among them. */
#include "support/picks.h"
#include "support/suite.h"

typedef enum index_order { SCATTERED, SORTED, SORTED_HALVES } index_order;

/* Each is target[index] = source, for a target of `rows` by `cols` and an index of `count` entries,
 * which name only `distinct` rows. A second index may choose a column for each. */
typedef struct scatter_sizes {
    opsift_dtype dtype;
    int64_t rows, cols, count, distinct;
    index_order order;
    bool indexes_cols;
} scatter_sizes;

static const scatter_sizes SCATTERS[] = {
    /* Small targets, which get tables of last writers. Some of their rows get no item. */
    {OPSIFT_FLOAT32, 1001, 1, 700001, 900, SCATTERED, false},
    {OPSIFT_INT16, 301, 3, 120011, 150, SCATTERED, false},
    {OPSIFT_INT64, 37, 29, 100003, 30, SCATTERED, true},
    /* Sorted indices, with runs that cross one share or several, and with a single step back. */
    {OPSIFT_FLOAT32, 600011, 1, 100003, 20011, SORTED, false},
    {OPSIFT_UINT8, 800011, 3, 100003, 3, SORTED, false},
    {OPSIFT_FLOAT32, 600011, 1, 100002, 20011, SORTED_HALVES, false},
    /* Large targets, which are divided among owners: one for each way in which an item is dealt.
     * With 7 workers or more, the first takes several batches. */
    {OPSIFT_FLOAT32, 700001, 1, 900001, 300007, SCATTERED, false},
    {OPSIFT_UINT8, 2200013, 1, 90001, 30011, SCATTERED, false},
    {OPSIFT_INT16, 2203, 503, 90001, 100, SCATTERED, true},
    {OPSIFT_INT64, 300007, 1, 70001, 30011, SCATTERED, false},
    {OPSIFT_COMPLEX128, 140009, 1, 50021, 20011, SCATTERED, false},
    {OPSIFT_FLOAT32, 200003, 3, 50021, 20011, SCATTERED, false},
    {OPSIFT_UINT8, 100003, 67, 20011, 7001, SCATTERED, false},
};

static array *make_index(trial *t, int64_t size, int64_t count, int64_t distinct,
                         index_order order) {
    array *index = new_array(&t->memory, OPSIFT_INT64, SHAPE(count));
    choices bulk = choices_for_bulk(t->choices);
    int64_t sorted = order == SORTED_HALVES ? count / 2 : count;
    for (int64_t i = 0; i < count; i++) {
        int64_t rank =
            order == SCATTERED ? choose_below(&bulk, distinct) : i % sorted * distinct / sorted;
        int64s(index)[i] = rank * (size - 1) / (distinct - 1);
    }
    return index;
}

static operand *add_matrix(trial *t, const char *name, array *contents, bool is_row_major) {
    return is_row_major ? add_input(t, name, contents, row_major_layout(contents->shape))
                        : input_in_any_layout(t, name, contents);
}

/* Each scatter is made with row-major tensors and int64 indices, and then with any layouts and
 * int32 indices. */
static void put_with_repeats(trial *t, int64_t variant) {
    const scatter_sizes s = SCATTERS[variant / 2];
    bool is_plain = variant % 2 == 0;
    shape stored = s.indexes_cols ? SHAPE(s.count) : SHAPE(s.count, s.cols);
    operand *target =
        add_matrix(t, "target", distinct_array(t, s.dtype, SHAPE(s.rows, s.cols)), is_plain);
    const operand *source = add_matrix(t, "source", distinct_array(t, s.dtype, stored), is_plain);

    const array *entries[2] = {make_index(t, s.rows, s.count, s.distinct, s.order),
                               make_index(t, s.cols, s.count, s.cols + 1, SCATTERED)};
    array *picks = new_array(&t->memory, OPSIFT_INT64, stored);
    for (int64_t i = 0; i < picks->count; i++)
        int64s(picks)[i] = s.indexes_cols ? int64s(entries[0])[i] * s.cols + int64s(entries[1])[i]
                                          : int64s(entries[0])[i / s.cols] * s.cols + i % s.cols;
    int index_count = 1 + s.indexes_cols;
    const operand *indices[2];
    for (int i = 0; i < index_count; i++)
        indices[i] = add_matrix(
            t, "index", cast_array(&t->memory, entries[i], is_plain ? OPSIFT_INT64 : OPSIFT_INT32),
            is_plain);

    expect_in_place(target, write_picks(t, target->contents, picks, source->contents));
    RUN(t, opsift_index_put_(t->context, &target->view, 0, views_of(t, indices, index_count),
                             index_count, &source->view));
}

static void last_repeat_wins(trial *t) {
    run_on_each_thread_count(t, put_with_repeats, 2 * COUNT_OF(SCATTERS));
}

/* An example has each of its allocations fail in turn. */
static void succeeds_without_workspace(trial *t) {
    enum { TO_SMALL_TARGET = 2 * 2, TO_LARGE_TARGET = 2 * 7 };
    t->own_context.threads = (opsift_threads){.count = 7};
    put_with_repeats(t, TO_SMALL_TARGET);
    put_with_repeats(t, TO_LARGE_TARGET);
}

SUITE(shared_target,
      .examples = TESTS({"index_put", last_repeat_wins}, {"index_put", succeeds_without_workspace}),
      .not_under_qemu = true, .not_under_tsan = true);
