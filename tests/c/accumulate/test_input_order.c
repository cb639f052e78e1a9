/* Accumulations that are large enough for many workers. Each cell must take its values in input
 * order, however the work is divided. */
#include "accumulate/reducing.h"
#include "support/suite.h"

/* Each reduces `count` rows into a target of `rows` by `cols`, of which only `distinct` get any. */
typedef struct reduction_sizes {
    opsift_dtype dtype;
    opsift_reduction reduction;
    int64_t rows, cols, count, distinct;
    bool is_sorted;
} reduction_sizes;

static const reduction_sizes REDUCTIONS[] = {
    {OPSIFT_FLOAT32, OPSIFT_SUM, 50, 1, 900001, 50, false},       /* on a copy of the target */
    {OPSIFT_FLOAT32, OPSIFT_SUM, 600011, 1, 100003, 2003, true},  /* divided between runs */
    {OPSIFT_FLOAT64, OPSIFT_MEAN, 300007, 1, 70001, 3001, false}, /* prefetched, or dealt */
    {OPSIFT_BFLOAT16, OPSIFT_SUM, 110017, 5, 30011, 3001, false}, /* narrower than their cells */
    {OPSIFT_FLOAT32, OPSIFT_PROD, 8009, 67, 4001, 401, false},    /* picked out by their owners */
    {OPSIFT_FLOAT32, OPSIFT_AMIN, 90001, 3, 30011, 9001, false},  /* short rows */
    {OPSIFT_FLOAT64, OPSIFT_AMAX, 50, 1, 9001, 50, true},         /* crowded cells */
    {OPSIFT_INT16, OPSIFT_AMAX, 3, 20011, 23, 2, false},          /* divided by columns */
};

static array *make_index(trial *t, reduction_sizes s) {
    array *index = new_array(&t->memory, OPSIFT_INT64, SHAPE(s.count));
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < s.count; i++) {
        int64_t rank = s.is_sorted ? i * s.distinct / s.count : choose_below(&bulk, s.distinct);
        int64s(index)[i] = rank * (s.rows - 1) / (s.distinct - 1);
    }
    return index;
}

static operand *add_row_major(trial *t, const char *name, array *contents) {
    return add_input(t, name, contents, row_major_layout(contents->shape));
}

static void reduce_rows(trial *t, int64_t variant) {
    const reduction_sizes s = REDUCTIONS[variant];
    const reducing how = {s.reduction, s.reduction == OPSIFT_SUM, NULL};
    const shape stored = SHAPE(s.count, s.cols);
    operand *target = add_row_major(t, "target", inexact_array(t, s.dtype, SHAPE(s.rows, s.cols)));
    const operand *source = add_row_major(t, "source", inexact_array(t, s.dtype, stored));
    const operand *index = add_row_major(t, "index", make_index(t, s));
    const array *picks = pick_slices(t, (split){1, s.rows, s.cols}, index->contents, stored);
    expect_in_place(target, reduce_picks(t, target->contents, picks, source->contents, how));
    RUN(t, opsift_index_reduce_(t->context, &target->view, 0, &index->view, &source->view,
                                how.reduction, how.include_self));
}

static void values_meet_in_input_order(trial *t) {
    run_on_each_thread_count(t, reduce_rows, COUNT_OF(REDUCTIONS));
}

/* So many indices into so small a target are not checked first. */
static void a_bad_index_spoils_only_the_copy(trial *t) {
    enum { COUNT = 100003 };
    array *entries = new_array(&t->memory, OPSIFT_INT64, SHAPE(COUNT));
    int64s(entries)[COUNT - 1] = 50;
    const opsift_tensor *index = &add_row_major(t, "index", entries)->view;
    const opsift_tensor *target = &zeros(t, OPSIFT_FLOAT32, SHAPE(50))->view;
    REJECTS(t, opsift_scatter_add_(t->context, target, 0, index, OPSIFT_INT(1)), OPSIFT_ERROR_INDEX,
            "index 50");
    REJECTS(t, opsift_index_put_add_(t->context, target, 0, index, 1, OPSIFT_INT(1)),
            OPSIFT_ERROR_INDEX, "index 50");
}

SUITE(input_order,
      .examples = TESTS({"index_reduce", values_meet_in_input_order},
                        {"_add_", a_bad_index_spoils_only_the_copy}),
      .not_under_qemu = true);
