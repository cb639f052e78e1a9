/* scatter_add, scatter_reduce, index_add, index_reduce, and their in-place forms. The random cases
 * of index_put_add_ are with those of index_put_. */
#include "accumulate/reducing.h"
#include "support/suite.h"

static reducing draw_reducing(trial *t, opsift_dtype dtype) {
    const int last = is_kind(dtype, KIND_COMPLEX) ? OPSIFT_MEAN : OPSIFT_AMIN;
    const opsift_reduction reduction = choose_between(t->choices, OPSIFT_SUM, last);
    return (reducing){reduction == OPSIFT_MEAN && dtype == OPSIFT_BOOL ? OPSIFT_SUM : reduction,
                      one_in(t->choices, 2), NULL};
}

static operand *draw_source(trial *t, opsift_dtype dtype, shape of) {
    return one_in(t->choices, 2) ? draw_input(t, "source", dtype, of)
                                 : input_in_any_layout(t, "source", inexact_array(t, dtype, of));
}

typedef struct accumulation {
    bool has_slices, only_adds; /* which of the four operators it is */
    bool in_place;
    operand *input;
    int dim;
    drawn_index index;
    const operand *source;
    reducing how;
} accumulation;

static opsift_status call_in_place(trial *t, const accumulation *a) {
    const opsift_context *c = t->context;
    const opsift_tensor *x = &a->input->view, *i = &a->index.tensor->view, *s = &a->source->view;
    if (!a->only_adds)
        return (a->has_slices ? opsift_index_reduce_ : opsift_scatter_reduce_)(
            c, x, a->dim, i, s, a->how.reduction, a->how.include_self);
    return a->has_slices
               ? opsift_index_add_(c, x, a->dim, i, s, a->how.alpha ? &a->how.alpha->view : NULL)
               : opsift_scatter_add_(c, x, a->dim, i, s);
}

static opsift_status call_with_out(trial *t, const accumulation *a, opsift_tensor *out) {
    const opsift_context *c = t->context;
    const opsift_tensor *x = &a->input->view, *i = &a->index.tensor->view, *s = &a->source->view;
    if (!a->only_adds)
        return (a->has_slices ? opsift_index_reduce : opsift_scatter_reduce)(
            c, x, a->dim, i, s, a->how.reduction, a->how.include_self, out);
    return a->has_slices ? opsift_index_add(c, x, a->dim, i, s,
                                            a->how.alpha ? &a->how.alpha->view : NULL, out)
                         : opsift_scatter_add(c, x, a->dim, i, s, out);
}

static array *expect_elements(trial *t, accumulation *a) {
    const array *input = a->input->contents;
    a->index = draw_index_within(t, input->shape, a->dim);
    shape of = a->index.positions->shape;
    of.sizes[choose_below(t->choices, of.ndim)] += one_in(t->choices, 3);
    a->source = draw_source(t, input->dtype, of);
    return reduce_picks(
        t, input, pick_elements(t, input->shape, a->dim, a->index.positions),
        read_picks(t, a->source->contents, pick_elements(t, of, -1, a->index.positions)), a->how);
}

static array *expect_slices(trial *t, accumulation *a) {
    const array *input = a->input->contents;
    shape of = input->shape;
    const split rows = split_at(of, a->dim);
    const int64_t count = of.sizes[a->dim] = of.ndim > 0 ? draw_index_count(t, rows.size) : 1;
    const shape listed = count == 1 && one_in(t->choices, 2) ? SHAPE_0D : SHAPE(count);
    a->index = draw_indices(t, draw_index_dtype(t), listed, (axis){a->dim, rows.size, false},
                            rows.outer * rows.inner > 0);
    a->source = draw_source(t, input->dtype, of);
    if (a->only_adds && one_in(t->choices, 2))
        a->how.alpha = draw_scalar(t, "alpha", input->dtype);
    return reduce_picks(t, input, pick_slices(t, rows, a->index.positions, of), a->source->contents,
                        a->how);
}

static void accumulation_case(trial *t, bool has_slices, bool only_adds) {
    accumulation a = {has_slices, only_adds, .in_place = one_in(t->choices, 2)};
    const bool overwrites = a.in_place || one_in(t->choices, 4);
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_CASTABLE);
    const shape of = draw_shape(t, 0);
    a.input =
        (overwrites ? draw_target : draw_input)(t, a.in_place ? "target" : "input", dtype, of);
    a.dim = draw_dim(t, of);
    a.how = only_adds ? ADDING : draw_reducing(t, dtype);
    array *expected = (has_slices ? expect_slices : expect_elements)(t, &a);
    a.dim = maybe_negative_dim(t, a.dim, of.ndim);
    operand *out = overwrites ? expect_in_place(a.input, expected)
                              : expect_output(t, "out", expected, ROW_MAJOR);
    RUN_OR_REJECT(t, a.index.expected_error,
                  a.in_place ? call_in_place(t, &a) : call_with_out(t, &a, &out->view));
}

static void scatter_add_case(trial *t) {
    accumulation_case(t, false, true);
}

static void scatter_reduce_case(trial *t) {
    accumulation_case(t, false, false);
}

static void index_add_case(trial *t) {
    accumulation_case(t, true, true);
}

static void index_reduce_case(trial *t) {
    accumulation_case(t, true, false);
}

static void check_one_cell(trial *t, const operand *source, reducing how, double expected) {
    const opsift_dtype dtype = source->view.dtype;
    const operand *index = zeros(t, OPSIFT_INT64, source->contents->shape);
    operand *target = expect_in_place(zeros(t, dtype, SHAPE(1)),
                                      array_of(&t->memory, dtype, SHAPE(1), VALUES(expected)));
    RUN(t, opsift_scatter_reduce_(t->context, &target->view, 0, &index->view, &source->view,
                                  how.reduction, how.include_self));
}

static void a_mean_counts_the_target(trial *t) {
    check_one_cell(t, VECTOR(t, OPSIFT_FLOAT32, 2, 4), (reducing){OPSIFT_MEAN, true, NULL}, 2);
}

static void a_mean_of_integers_is_rounded_down(trial *t) {
    check_one_cell(t, VECTOR(t, OPSIFT_INT32, -1, -2), (reducing){OPSIFT_MEAN, false, NULL}, -2);
}

static void a_sum_of_bfloat16_does_not_stall_at_256(trial *t) {
    const array *one = array_of(&t->memory, OPSIFT_BFLOAT16, SHAPE_0D, VALUES(1));
    check_one_cell(t,
                   input_in_any_layout(t, "source", broadcast_array(&t->memory, one, SHAPE(1000))),
                   ADDING, 1000);
}

static void accumulations_reject(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *index = &VECTOR(t, OPSIFT_INT64, 0)->view;
    const opsift_tensor *bytes = &VECTOR(t, OPSIFT_INT8, 1)->view;
    const opsift_tensor *bools = &VECTOR(t, OPSIFT_BOOL, 1)->view;
    const opsift_tensor *complex = &VECTOR(t, OPSIFT_COMPLEX64, 1)->view;
    const opsift_tensor *float8 = &zeros(t, OPSIFT_FLOAT8_E5M2, SHAPE(1))->view;
    const opsift_tensor *scalar = &zeros(t, OPSIFT_INT8, SHAPE_0D)->view;
    opsift_tensor *out = &unallocated(t)->view;
    opsift_tensor expanded = zeros(t, OPSIFT_INT8, SHAPE(2))->view;
    expanded.strides = (int64_t[]){0};

    t->operator_name = "scatter_reduce";
    REJECTS(t, opsift_scatter_reduce(c, bools, 0, index, bools, OPSIFT_MEAN, true, out),
            OPSIFT_ERROR_TYPE, "bool");
    REJECTS(t, opsift_scatter_reduce(c, complex, 0, index, complex, OPSIFT_AMIN, true, out),
            OPSIFT_ERROR_TYPE, "complex64");
    REJECTS(t, opsift_scatter_reduce(c, float8, 0, index, float8, OPSIFT_SUM, true, out),
            OPSIFT_ERROR_TYPE, "float8");
    REJECTS(t, opsift_scatter_reduce(c, bytes, 0, index, bytes, OPSIFT_AMIN + 1, true, out),
            OPSIFT_ERROR_VALUE, "reduction 5");

    t->operator_name = "index_add";
    REJECTS(t, opsift_index_add(c, bytes, 0, index, bytes, OPSIFT_INT(300), out),
            OPSIFT_ERROR_VALUE, "alpha", "300");
    REJECTS(t, opsift_index_add(c, bytes, 0, index, scalar, NULL, out), OPSIFT_ERROR_VALUE,
            "source");
    REJECTS(t, opsift_index_add_(c, &expanded, 0, index, bytes, NULL), OPSIFT_ERROR_VALUE,
            "itself");

    t->operator_name = "index_put_add_";
    REJECTS(t, opsift_index_put_add_(c, &expanded, 0, index, 1, bytes), OPSIFT_ERROR_VALUE,
            "itself");
    REJECTS(t, opsift_index_put_add_(c, float8, 0, index, 1, float8), OPSIFT_ERROR_TYPE, "float8");
}

SUITE(accumulate,
      .random_cases = TESTS({"scatter_add", scatter_add_case},
                            {"scatter_reduce", scatter_reduce_case}, {"index_add", index_add_case},
                            {"index_reduce", index_reduce_case}),
      .examples = TESTS({"scatter_reduce", a_mean_counts_the_target},
                        {"scatter_reduce", a_mean_of_integers_is_rounded_down},
                        {"scatter_reduce", a_sum_of_bfloat16_does_not_stall_at_256},
                        {"accumulations", accumulations_reject}),
      .cpu_only = OPERATORS("scatter_add", "scatter_reduce", "index_add", "index_reduce"));
