/* cumsum */
#include "support/suite.h"

static long double add_as(opsift_dtype real, long double sum, long double term) {
    return DTYPES[real].width == 2 ? (float)sum + (float)term : (double)sum + (double)term;
}

static array *naive_cumsum(trial *t, const array *input, int dim, opsift_dtype dtype) {
    array *sums = cast_array(&t->memory, input, dtype);
    sums->bits_unspecified = true;
    const opsift_dtype real = DTYPES[dtype].component ? DTYPES[dtype].component : dtype;
    const split rows = split_at(input->shape, dim);
    for (int64_t row = 0; input->shape.ndim > 0 && row < rows.outer * rows.inner; row++) {
        uint64_t integer = 0;
        number sum = {0};
        for (int64_t i = 0; i < rows.size; i++) {
            uint8_t *element = element_at(sums, position_in_row(rows, row, i));
            if (is_kind(dtype, KINDS_INTEGER)) {
                store_bits(element, sums->width, integer += load_bits(element, sums->width));
            } else {
                const number term = load_number(dtype, element);
                sum.real = add_as(real, sum.real, term.real);
                sum.imaginary = add_as(real, sum.imaginary, term.imaginary);
                store_number(dtype, element, sum);
            }
        }
    }
    return sums;
}

static void check_cumsum(trial *t, operand *input, int dim, opsift_dtype dtype) {
    const opsift_dtype own = input->contents->dtype;
    const opsift_dtype usual = is_kind(own, KIND_BOOL | KINDS_INTEGER) ? OPSIFT_INT64 : own;
    operand *out = expect_output(
        t, "out", naive_cumsum(t, input->contents, dim, dtype ? dtype : usual), ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, input->view.ndim);
    RUN(t, opsift_cumsum(t->context, &input->view, dim, dtype, &out->view));
}

static void cumsum_case(trial *t) {
    const shape of = draw_shape(t, 0);
    const int dim = draw_dim(t, of);
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_REAL | KIND_COMPLEX);
    if (one_in(t->choices, 4)) {
        operand *target = draw_target(t, "input", dtype, of);
        expect_in_place(target, naive_cumsum(t, target->contents, dim, dtype));
        RUN(t, opsift_cumsum(t->context, &target->view, dim, dtype, &target->view));
        return;
    }
    check_cumsum(t, draw_input(t, "input", choose_dtype(t->choices, KINDS_CASTABLE), of), dim,
                 one_in(t->choices, 3) ? dtype : OPSIFT_NO_DTYPE);
}

/* Lines of integers that workers split, and more neighbours than a tile has. */
static void check_large_cumsum(trial *t, int64_t variant) {
    const opsift_dtype dtypes[] = {OPSIFT_INT64, OPSIFT_BOOL, OPSIFT_INT32};
    const shape shapes[] = {SHAPE(70001), SHAPE(70001), SHAPE(9, 4500)};
    array *elements = distinct_array(t, dtypes[variant], shapes[variant]);
    check_cumsum(t, input_in_any_layout(t, "input", elements), 0, OPSIFT_NO_DTYPE);
}

static void cumsum_on_many_workers(trial *t) {
    run_on_each_thread_count(t, check_large_cumsum, 3);
}

static void float32_carries_a_double(trial *t) {
    opsift_tensor line = VECTOR(t, OPSIFT_FLOAT32, 0x1p24, 1, 1)->view;
    CHECK(opsift_cumsum(t->context, &line, 0, OPSIFT_NO_DTYPE, &line) == OPSIFT_OK);
    CHECK(((float *)line.data)[2] == 16777218);
}

static void cumsum_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *row = &zeros(t, OPSIFT_INT32, SHAPE(3))->view;
    const opsift_tensor *only_moved = &zeros(t, OPSIFT_FLOAT8_E5M2, SHAPE(3))->view;
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_cumsum(c, row, 1, OPSIFT_NO_DTYPE, out), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_cumsum(c, row, 0, OPSIFT_BOOL, out), OPSIFT_ERROR_TYPE, "bool");
    REJECTS(t, opsift_cumsum(c, row, 0, OPSIFT_DTYPE_COUNT, out), OPSIFT_ERROR_PARAMETER, "dtype");
    REJECTS(t, opsift_cumsum(c, only_moved, 0, OPSIFT_FLOAT32, out), OPSIFT_ERROR_TYPE, "input");
}

SUITE(cumsum, .random_cases = TESTS({"cumsum", cumsum_case}),
      .examples = TESTS({"cumsum", float32_carries_a_double}, {"cumsum", cumsum_rejects},
                        {"cumsum", cumsum_on_many_workers}),
      .cpu_only = OPERATORS("cumsum"));
