/* repeat_interleave and one_hot */
#include "order/ranking.h"
#include "support/suite.h"

/* Integers below `end`, and now and then one up to `rare_end`. */
static array *draw_integers(trial *t, shape of, int64_t end, int64_t rare_end) {
    array *integers = new_array(&t->memory, OPSIFT_INT64, of);
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < integers->count; i++)
        int64s(integers)[i] = choose_below(&bulk, one_in(&bulk, 100) ? rare_end : end);
    return integers;
}

static array *naive_repeat(trial *t, const array *input, int dim, const array *counts) {
    const split from = split_at(input->shape, dim);
    shape of = input->shape;
    of.sizes[dim] = 0;
    for (int64_t i = 0; i < from.size; i++)
        of.sizes[dim] += int64s(counts)[i % counts->count];
    array *result = new_array(&t->memory, input->dtype, of);
    const split to = split_at(of, dim);
    for (int64_t row = 0; row < from.outer * from.inner; row++)
        for (int64_t i = 0, place = 0; i < from.size; i++)
            for (int64_t left = int64s(counts)[i % counts->count]; left > 0; left--)
                assign(result, position_in_row(to, row, place++), input,
                       position_in_row(from, row, i));
    return result;
}

static operand *counts_in_any_dtype(trial *t, const array *counts) {
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_INTEGER);
    return input_in_any_layout(t, "repeats", cast_array(&t->memory, counts, dtype));
}

static void check_repeat(trial *t, const operand *input, int dim, bool is_even) {
    const bool is_flat = dim == OPSIFT_ALL_DIMS;
    const array *slices = input->contents;
    if (is_flat)
        slices = reshaped(&t->memory, slices, SHAPE(slices->count));
    const int along = is_flat ? 0 : dim;
    const array *counts = is_even ? draw_integers(t, SHAPE_0D, 5, 5)
                                  : draw_integers(t, SHAPE(slices->shape.sizes[along]), 4,
                                                  slices->shape.sizes[along] < 100 ? 20 : 127);
    operand *repeats = counts_in_any_dtype(t, counts);
    array *expected = naive_repeat(t, slices, along, counts);
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    const int64_t output_size = one_in(t->choices, 2) ? expected->shape.sizes[along] : -1;
    if (!is_flat)
        dim = maybe_negative_dim(t, dim, input->view.ndim);
    RUN(t, opsift_repeat_interleave(t->context, &input->view, &repeats->view, dim, output_size,
                                    &out->view));
}

static void repeat_case(trial *t) {
    const shape of = draw_shape(t, 0);
    const int dim = of.ndim == 0 || one_in(t->choices, 4) ? OPSIFT_ALL_DIMS : draw_dim(t, of);
    check_repeat(t, draw_input(t, "input", choose_dtype(t->choices, KINDS_ALL), of), dim,
                 one_in(t->choices, 4));
}

static void repeat_positions_case(trial *t) {
    const array *counts = draw_integers(t, SHAPE(t->plan.length), 3, 100);
    operand *repeats = counts_in_any_dtype(t, counts);
    array *positions = new_array(&t->memory, OPSIFT_INT64, counts->shape);
    for (int64_t i = 0; i < positions->count; i++)
        int64s(positions)[i] = i;
    if (repeats->view.dtype == OPSIFT_INT32)
        positions = cast_array(&t->memory, positions, OPSIFT_INT32);
    operand *out = expect_output(t, "out", naive_repeat(t, positions, 0, counts), ROW_MAJOR);
    RUN(t, opsift_repeat_interleave(t->context, NULL, &repeats->view, 0, -1, &out->view));
}

/* Shares that begin within a run: of one row, of many rows, and of items that no element fits. */
static void check_large_repeat(trial *t, int64_t variant) {
    const shape shapes[] = {SHAPE(1, 20011), SHAPE(3, 7001), SHAPE(2, 3001, 5)};
    array *elements = distinct_array(t, OPSIFT_INT64, shapes[variant]);
    check_repeat(t, input_in_any_layout(t, "input", elements), 1, false);
}

static void repeat_on_many_workers(trial *t) {
    run_on_each_thread_count(t, check_large_repeat, 3);
}

static void repeat_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *pair = &VECTOR(t, OPSIFT_INT64, 1, 2)->view;
    const opsift_tensor *negative = &VECTOR(t, OPSIFT_INT64, -1, 2)->view;
    const opsift_tensor *wrapping = &VECTOR(t, OPSIFT_INT64, 0x1p62, 0x1p62, 0x1p62, 0x1p62)->view;
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_repeat_interleave(c, pair, negative, 0, 1, out), OPSIFT_ERROR_VALUE, "-1");
    REJECTS(t, opsift_repeat_interleave(c, pair, pair, 0, 4, out), OPSIFT_ERROR_VALUE,
            "output_size");
    REJECTS(t, opsift_repeat_interleave(c, NULL, wrapping, 0, -1, out), OPSIFT_ERROR_VALUE,
            "large");
    REJECTS(t, opsift_repeat_interleave(c, wrapping, OPSIFT_INT(INT64_MAX), 0, -1, out),
            OPSIFT_ERROR_VALUE, "large");
    REJECTS(t, opsift_repeat_interleave(c, wrapping, pair, 0, -1, out), OPSIFT_ERROR_VALUE, "4");
    REJECTS(t, opsift_repeat_interleave(c, pair, OPSIFT_REAL(2), 0, -1, out), OPSIFT_ERROR_TYPE,
            "repeats");
    REJECTS(t, opsift_repeat_interleave(c, NULL, OPSIFT_INT(2), 0, -1, out), OPSIFT_ERROR_VALUE,
            "1-D");
    REJECTS(t, opsift_repeat_interleave(c, OPSIFT_INT(2), pair, 0, -1, out), OPSIFT_ERROR_INDEX,
            "dim");
}

static void check_one_hot(trial *t, shape of, int64_t end) {
    array *labels = draw_integers(t, of, end, end);
    const bool infers = labels->count > 0 && one_in(t->choices, 2);
    if (infers)
        int64s(labels)[choose_below(t->choices, labels->count)] = end - 1;
    array *rows = new_array(&t->memory, OPSIFT_INT64, with_dim_inserted(of, of.ndim, end));
    for (int64_t i = 0; i < labels->count; i++)
        int64s(rows)[i * end + int64s(labels)[i]] = 1;
    operand *input = input_in_any_layout(t, "input", labels);
    operand *out = expect_output(t, "out", rows, ROW_MAJOR);
    RUN(t, opsift_one_hot(t->context, &input->view, infers ? -1 : end, &out->view));
}

static void one_hot_case(trial *t) {
    const shape of = draw_shape(t, 0);
    check_one_hot(t, of, choose_between(t->choices, 1, element_count(of) < 10 ? 3000 : 4));
}

static void check_large_one_hot(trial *t, int64_t variant) {
    check_one_hot(t, SHAPE(variant ? 3 : 5003), variant ? 30011 : 19);
}

static void one_hot_on_many_workers(trial *t) {
    run_on_each_thread_count(t, check_large_one_hot, 2);
}

static void one_hot_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *none = &zeros(t, OPSIFT_INT64, SHAPE(0))->view;
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_one_hot(c, OPSIFT_INT(-1), 3, out), OPSIFT_ERROR_VALUE, "negative");
    REJECTS(t, opsift_one_hot(c, OPSIFT_INT(3), 3, out), OPSIFT_ERROR_VALUE, "num_classes");
    REJECTS(t, opsift_one_hot(c, none, -1, out), OPSIFT_ERROR_VALUE, "empty");
    REJECTS(t, opsift_one_hot(c, OPSIFT_REAL(1), 3, out), OPSIFT_ERROR_TYPE, "int64");
    REJECTS(t, opsift_one_hot(c, OPSIFT_INT(INT64_MAX - 1), -1, out), OPSIFT_ERROR_PARAMETER,
            "overflows");
}

SUITE(repeat,
      .random_cases = TESTS({"repeat_interleave", repeat_case},
                            {"repeat_interleave", repeat_positions_case},
                            {"one_hot", one_hot_case}),
      .examples = TESTS({"repeat_interleave", repeat_rejects},
                        {"repeat_interleave", repeat_on_many_workers}, {"one_hot", one_hot_rejects},
                        {"one_hot", one_hot_on_many_workers}),
      .cpu_only = OPERATORS("repeat_interleave", "one_hot"));
