/* sort, argsort and topk */
#include "order/ordering.h"

#include <math.h>

/* The first `k` indices of each row of `order`, as they are or else rising. */
static array *first_indices(trial *t, const array *order, int dim, int64_t k, bool rising) {
    shape result = order->shape;
    result.sizes[dim] = k;
    array *first = new_array(&t->memory, OPSIFT_INT64, result);
    split from = split_at(order->shape, dim), to = split_at(result, dim);
    for (int64_t row = 0; row < to.outer * to.inner; row++)
        for (int64_t i = 0; i < to.size; i++)
            int64s(first)[position_in_row(to, row, i)] =
                int64s(order)[position_in_row(from, row, i)];
    if (!rising)
        return first;
    return take_along(&t->memory, first, dim, stable_argsort(&t->memory, first, dim, false));
}

static bool can_be_written(const operand *input) {
    opsift_tensor target = input->view;
    return opsift_prepare_output(NULL, &input->view, &target) == OPSIFT_OK;
}

/* The output for the values, which now and then is the input itself. */
static operand *expect_values(trial *t, operand *input, array *expected, memory_order order) {
    expected = with_canonical_bools(&t->memory, expected);
    if (same_shape(input->contents->shape, expected->shape) && one_in(t->choices, 4) &&
        can_be_written(input))
        return expect_in_place(input, expected);
    return expect_output(t, "values", expected, order);
}

void check_any_sort(trial *t, operand *input, int dim) {
    if (split_at(input->contents->shape, dim).size > device_under_test.largest_k)
        return;
    const bool descending = one_in(t->choices, 2);
    note("descending %d", descending);
    array *order = stable_argsort(&t->memory, input->contents, dim, descending);
    const int spelled = maybe_negative_dim(t, dim, input->view.ndim);
    operand *indices =
        one_in(t->choices, 3) ? NULL : expect_output(t, "indices", order, ANY_DENSE_ORDER);
    if (indices && one_in(t->choices, 4)) {
        t->operator_name = "argsort";
        RUN(t, opsift_argsort(t->context, &input->view, spelled, descending, &indices->view));
        return;
    }
    array *sorted = take_along(&t->memory, input->contents, dim, order);
    operand *values = expect_values(t, input, sorted, ANY_DENSE_ORDER);
    RUN(t, opsift_sort(t->context, &input->view, spelled, descending, &values->view,
                       indices ? &indices->view : NULL));
}

void check_topk(trial *t, operand *input, int64_t k, int dim, bool largest, bool sorted) {
    note("k %lld, largest %d, sorted %d", (long long)k, largest, sorted);
    const array *order = stable_argsort(&t->memory, input->contents, dim, largest);
    array *first = first_indices(t, order, dim, k, !sorted && k > OPSIFT_TOPK_ALWAYS_SORTED);
    array *taken = take_along(&t->memory, input->contents, dim, first);
    operand *values = expect_values(t, input, taken, ROW_MAJOR);
    operand *indices = expect_output(t, "indices", first, ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, input->view.ndim);
    RUN(t, opsift_topk(t->context, &input->view, k, dim, largest, sorted, &values->view,
                       &indices->view));
}

static void any_topk(trial *t, operand *input, int dim) {
    const int64_t size = split_at(input->contents->shape, dim).size;
    const int64_t k =
        size == 0 || one_in(t->choices, 30)
            ? 0
            : draw_k(t, size < device_under_test.largest_k ? size : device_under_test.largest_k);
    const bool largest = one_in(t->choices, 2);
    check_topk(t, input, k, dim, largest, one_in(t->choices, 2));
}

/* When k is below a twelfth of the line, topk first folds the line into the minima of groups of its
 * elements. */
static void topk_by_block_minima(trial *t, operand *input, int dim) {
    const int64_t most = split_at(input->contents->shape, dim).size / 13;
    const int64_t k = one_in(t->choices, 3) ? choose_near_power_of_two(t->choices, 64)
                                            : choose_between(t->choices, 127, most);
    const bool largest = one_in(t->choices, 2);
    check_topk(t, input, k, dim, largest, one_in(t->choices, 2));
}

static void with_any_input(trial *t, void (*check)(trial *, operand *input, int dim)) {
    shape of = draw_shape(t, 0);
    operand *input = draw_input_with_strays(t, choose_dtype(t->choices, KINDS_ORDERED), of);
    check(t, input, draw_dim(t, of));
}

static void sort_case(trial *t) {
    with_any_input(t, check_any_sort);
}

static void topk_case(trial *t) {
    with_any_input(t, any_topk);
}

/* Lines short enough to be sorted one per vector lane, lengths on both sides of the limit for
 * truncating keys to 32-bit words, and lines that several threads share. */
static void sort_at_each_size(trial *t) {
    const line_size sizes[] = {
        {OPSIFT_UINT8, 130, 70},   {OPSIFT_FLOAT16, 70, 50},    {OPSIFT_FLOAT64, 6, 512},
        {OPSIFT_FLOAT64, 6, 513},  {OPSIFT_FLOAT32, 6, 1024},   {OPSIFT_FLOAT32, 6, 1025},
        {OPSIFT_INT8, 1, 20000},   {OPSIFT_BFLOAT16, 1, 20000}, {OPSIFT_FLOAT32, 1, 20000},
        {OPSIFT_UINT64, 1, 20000}, {OPSIFT_FLOAT64, 1, 20000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], check_any_sort);
}

/* Each eighth of the range holds a cluster of close values. The sort truncates keys to fit beside
 * their positions, so a cluster's members tie and must be sorted again. These runs of ties are
 * longer than a thread's share. */
static void sort_of_clusters(trial *t, operand *input, int dim) {
    array *elements = new_array(&t->memory, input->view.dtype, input->contents->shape);
    const int bits = 8 * (int)elements->width;
    choices source = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < elements->count; i++) {
        uint64_t outer = one_in(&source, 3) ? choose_below(&source, 8) : 2;
        uint64_t inner = choose_below(&source, 3) << 5 | choose_below(&source, 4);
        store_bits(element_at(elements, i), elements->width, outer << (bits - 3) | inner);
    }
    check_any_sort(t, input_in_any_layout(t, "input", elements), dim);
}

static void sort_mends_runs_of_ties(trial *t) {
    const line_size sizes[] = {{OPSIFT_INT32, 3, 1000},
                               {OPSIFT_FLOAT64, 3, 500},
                               {OPSIFT_INT64, 1, 20000},
                               {OPSIFT_FLOAT64, 1, 20000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], sort_of_clusters);
}

/* Zeros of both signs tie, and so do NaNs with any sign and payload. With no indices to fetch them
 * by, a sort must still give them in input order, bit for bit. */
static void sort_of_equal_but_distinct_values(trial *t, operand *input, int dim) {
    array *elements = draw_array(t, input->view.dtype, input->contents->shape);
    const uint64_t sign = (uint64_t)1 << (8 * elements->width - 1);
    choices source = choices_for_bulk(t->choices);
    const int64_t odds = one_in(t->choices, 2) ? 2 : 100;
    for (int64_t i = 0; i < elements->count; i++) {
        if (!one_in(&source, odds))
            continue;
        const uint64_t nan = sign - 1 - (uint64_t)choose_below(&source, 64);
        const uint64_t magnitude = one_in(&source, 2) ? nan : 0;
        store_bits(element_at(elements, i), elements->width,
                   magnitude | (one_in(&source, 2) ? sign : 0));
    }
    input = input_in_any_layout(t, "input", elements);
    if (split_at(elements->shape, dim).size > device_under_test.largest_k)
        return;
    const bool descending = one_in(t->choices, 2);
    const array *order = stable_argsort(&t->memory, elements, dim, descending);
    operand *values =
        expect_values(t, input, take_along(&t->memory, elements, dim, order), ANY_DENSE_ORDER);
    RUN(t, opsift_sort(t->context, &input->view, dim, descending, &values->view, NULL));
}

static void values_alone_keep_their_bits(trial *t) {
    const line_size sizes[] = {{OPSIFT_FLOAT16, 70, 9},     {OPSIFT_FLOAT32, 70, 50},
                               {OPSIFT_FLOAT32, 3, 1000},   {OPSIFT_FLOAT64, 3, 1000},
                               {OPSIFT_BFLOAT16, 1, 20000}, {OPSIFT_FLOAT32, 1, 60000},
                               {OPSIFT_FLOAT64, 1, 30000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], sort_of_equal_but_distinct_values);
}

static void topk_at_each_size(trial *t) {
    const line_size exact[] = {{OPSIFT_BFLOAT16, 70, 127},
                               {OPSIFT_INT16, 1, 16383},
                               {OPSIFT_FLOAT32, 2, 16384},
                               {OPSIFT_INT64, 1, 30000}};
    const line_size by_block_minima[] = {{OPSIFT_BOOL, 2, 4000},
                                         {OPSIFT_FLOAT16, 2, 4000},
                                         {OPSIFT_FLOAT32, 9, 4000},
                                         {OPSIFT_FLOAT64, 1, 66000}};
    for (int64_t i = 0; i < COUNT_OF(exact); i++)
        check_on_lines(t, exact[i], any_topk);
    for (int64_t i = 0; i < COUNT_OF(by_block_minima); i++)
        check_on_lines(t, by_block_minima[i], topk_by_block_minima);
}

/* Known answers, which check the reference's order as well. */
static void descending_keeps_ties_in_order(trial *t) {
    const operand *input = VECTOR(t, OPSIFT_FLOAT32, -NAN, 0.0, INFINITY, -0.0, NAN, -1, 0.0);
    array *order = array_of(&t->memory, OPSIFT_INT64, SHAPE(7), VALUES(0, 4, 2, 1, 3, 6, 5));
    check_arrays_match("the reference", stable_argsort(&t->memory, input->contents, 0, true),
                       order);
    operand *indices = expect_output(t, "indices", order, ROW_MAJOR);
    RUN(t, opsift_argsort(t->context, &input->view, 0, true, &indices->view));
}

static void sort_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    opsift_tensor reversed = *a.row;
    reversed.data = (int64_t *)a.row->data + 2;
    reversed.strides = (const int64_t[]){-1};

    REJECTS(t, opsift_sort(c, a.row, 1, false, a.values, a.indices), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_argsort(c, a.row, OPSIFT_ALL_DIMS, false, a.indices), OPSIFT_ERROR_INDEX,
            "argsort", "dim");
    REJECTS(t, opsift_sort(c, a.unordered, 0, false, a.values, a.indices), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_sort(c, a.row, 0, false, &reversed, a.indices), OPSIFT_ERROR_VALUE,
            "overlap");
    REJECTS(t, opsift_sort(c, a.row, 0, false, a.values, a.row), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_argsort(c, a.row, 0, false, a.row), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_sort(c, a.row, 0, false, NULL, a.indices), OPSIFT_ERROR_PARAMETER, "values");
    REJECTS(t, opsift_sort(c, a.row, 0, false, NULL, NULL), OPSIFT_ERROR_PARAMETER, "values");
    REJECTS(t, opsift_sort(c, a.row, 0, false, &reversed, NULL), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_argsort(c, a.row, 0, false, NULL), OPSIFT_ERROR_PARAMETER, "indices");
}

static void topk_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    opsift_tensor start_of_row = *a.row;
    start_of_row.shape = (const int64_t[]){2};

    REJECTS(t, opsift_topk(c, a.row, 4, 0, true, true, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "k ", "4");
    REJECTS(t, opsift_topk(c, a.row, -1, 0, true, true, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "-1");
    REJECTS(t, opsift_topk(c, a.no_rows, 4, 1, true, true, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "4");
    REJECTS(t, opsift_topk(c, a.no_rows, 1, 0, true, true, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "k ");
    REJECTS(t, opsift_topk(c, a.row, 1, -2, true, true, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "-2");
    REJECTS(t, opsift_topk(c, a.unordered, 1, 0, true, true, a.values, a.indices),
            OPSIFT_ERROR_TYPE, "complex64");
    REJECTS(t, opsift_topk(c, a.row, 2, 0, true, true, &start_of_row, a.indices),
            OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_topk(c, a.row, 2, 0, true, true, a.values, a.values), OPSIFT_ERROR_VALUE,
            "overlap");
}

SUITE(sort, .random_cases = TESTS({"sort", sort_case}, {"topk", topk_case}),
      .examples = TESTS({"argsort", descending_keeps_ties_in_order}, {"sort", sort_rejects},
                        {"sort", sort_at_each_size}, {"sort", sort_mends_runs_of_ties},
                        {"sort", values_alone_keep_their_bits}, {"topk", topk_rejects},
                        {"topk", topk_at_each_size}));
