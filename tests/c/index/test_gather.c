/* index_select, take, gather, scatter, scatter_ */
#include "support/picks.h"
#include "support/suite.h"

static operand *draw_any_input(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    return draw_input(t, "input", dtype, draw_shape(t, 0));
}

static void index_select_case(trial *t) {
    const operand *input = draw_any_input(t);
    shape of = input->contents->shape;
    int dim = draw_dim(t, of);
    split rows = split_at(of, dim);
    int64_t count = of.sizes[dim] = of.ndim > 0 ? draw_index_count(t, rows.size) : 1;
    shape listed = count == 1 && one_in(t->choices, 2) ? SHAPE_0D : SHAPE(count);
    drawn_index index =
        draw_indices(t, draw_index_dtype(t), listed, (axis){dim, rows.size, false}, true);
    array *expected = read_picks(t, input->contents, pick_slices(t, rows, index.positions, of));
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, of.ndim);
    RUN_OR_REJECT(
        t, index.expected_error,
        opsift_index_select(t->context, &input->view, dim, &index.tensor->view, &out->view));
}

static void take_case(trial *t) {
    const operand *input = draw_any_input(t);
    int64_t size = input->contents->count;
    shape of = size > 0 ? draw_shape(t, 0) : SHAPE(2, 0);
    drawn_index index = draw_indices(t, OPSIFT_INT64, of, (axis){0, size, true}, true);
    array *expected = read_picks(t, input->contents, index.positions);
    operand *out = expect_output(t, "out", expected, ANY_DENSE_ORDER);
    RUN_OR_REJECT(t, index.expected_error,
                  opsift_take(t->context, &input->view, &index.tensor->view, &out->view));
}

static void gather_case(trial *t) {
    const operand *input = draw_any_input(t);
    shape of = input->contents->shape;
    int dim = draw_dim(t, of);
    drawn_index index = draw_index_within(t, of, dim);
    array *expected = read_picks(t, input->contents, pick_elements(t, of, dim, index.positions));
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, of.ndim);
    RUN_OR_REJECT(t, index.expected_error,
                  opsift_gather(t->context, &input->view, dim, &index.tensor->view, &out->view));
}

typedef struct scattering {
    int dim;
    drawn_index index;
    const operand *source;
    array *expected;
} scattering;

static scattering draw_scattering(trial *t, const array *input, int dim, drawn_index index) {
    scattering s = {.dim = maybe_negative_dim(t, dim, input->shape.ndim), .index = index};
    const array *values = NULL;
    if (one_in(t->choices, 4)) {
        operand *scalar = draw_scalar(t, "source", input->dtype);
        scalar->view.is_number = scalar->saved_view.is_number = true;
        s.source = scalar;
        values = scalar_as(t, scalar, input->dtype);
    } else {
        shape of = index.positions->shape;
        of.sizes[choose_below(t->choices, of.ndim)] += one_in(t->choices, 3);
        s.source = draw_input(t, "source", input->dtype, of);
        values = read_picks(t, s.source->contents, pick_elements(t, of, -1, index.positions));
    }
    s.expected =
        write_picks(t, input, pick_elements(t, input->shape, dim, index.positions), values);
    return s;
}

static void check_scatter_in_place(trial *t, operand *target, scattering s) {
    expect_in_place(target, s.expected);
    RUN_OR_REJECT(
        t, s.index.expected_error,
        opsift_scatter_(t->context, &target->view, s.dim, &s.index.tensor->view, &s.source->view));
}

static void scatter_case(trial *t) {
    bool in_place = one_in(t->choices, 2);
    bool overwrites = in_place || one_in(t->choices, 4);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    shape of = draw_shape(t, 0);
    operand *input =
        (overwrites ? draw_target : draw_input)(t, in_place ? "target" : "input", dtype, of);
    int dim = draw_dim(t, of);
    scattering s = draw_scattering(t, input->contents, dim, draw_index_within(t, of, dim));
    if (in_place) {
        check_scatter_in_place(t, input, s);
        return;
    }
    operand *out = overwrites ? expect_in_place(input, s.expected)
                              : expect_output(t, "out", s.expected, ROW_MAJOR);
    RUN_OR_REJECT(t, s.index.expected_error,
                  opsift_scatter(t->context, &input->view, s.dim, &s.index.tensor->view,
                                 &s.source->view, &out->view));
}

/* Shapes for each way in which a scatter is divided among threads: by rows, by columns, by ranges
 * of the target's memory, or not at all. */
static const struct {
    int64_t rows, cols, index_rows, index_cols;
    int dim;
} DIVISIONS[] = {
    {60, 600, 60, 700, 1}, {5, 8000, 6, 8000, 0}, {50000, 3, 12000, 3, 0}, {9, 2, 20000, 2, 0}};

static void scatter_with_repeats(trial *t, int64_t i) {
    shape of = SHAPE(DIVISIONS[i].rows, DIVISIONS[i].cols);
    int dim = DIVISIONS[i].dim;
    operand *target =
        add_input(t, "target", distinct_array(t, OPSIFT_INT64, of), row_major_layout(of));
    drawn_index index =
        draw_indices(t, OPSIFT_INT64, SHAPE(DIVISIONS[i].index_rows, DIVISIONS[i].index_cols),
                     (axis){dim, of.sizes[dim], false}, false);
    check_scatter_in_place(t, target, draw_scattering(t, target->contents, dim, index));
}

static void last_repeat_wins_however_the_work_is_divided(trial *t) {
    run_on_each_thread_count(t, scatter_with_repeats, COUNT_OF(DIVISIONS));
}

static void gathers_and_scatters_reject(trial *t) {
    const opsift_context *c = t->context;
    opsift_tensor *three = &VECTOR(t, OPSIFT_INT64, 2, 0, 1)->view;
    const opsift_tensor *order = &VECTOR(t, OPSIFT_INT64, 1, 2, 0)->view;
    const opsift_tensor *first = &VECTOR(t, OPSIFT_INT64, 0)->view;
    const opsift_tensor *five = &zeros(t, OPSIFT_INT64, SHAPE(5))->view;
    const opsift_tensor *int16 = &VECTOR(t, OPSIFT_INT16, 0)->view;
    const opsift_tensor *int32 = &VECTOR(t, OPSIFT_INT32, 0)->view;
    const opsift_tensor *scalar = &zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    const opsift_tensor *empty = &zeros(t, OPSIFT_INT64, SHAPE(0))->view;
    const opsift_tensor *square = &zeros(t, OPSIFT_INT64, SHAPE(2, 2))->view;
    const opsift_tensor *broad = &zeros(t, OPSIFT_INT64, SHAPE(1, 3))->view;
    opsift_tensor *out = &unallocated(t)->view;
    opsift_tensor expanded = *three;
    expanded.strides = (int64_t[]){0};

    t->operator_name = "index_select";
    REJECTS(t, opsift_index_select(c, scalar, 0, five, out), OPSIFT_ERROR_VALUE, "0-d", "5");
    REJECTS(t, opsift_index_select(c, empty, 0, first, out), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_index_select(c, three, 0, int16, out), OPSIFT_ERROR_TYPE, "index", "int16");
    REJECTS(t, opsift_index_select(c, three, 0, square, out), OPSIFT_ERROR_INDEX, "index");
    REJECTS(t, opsift_index_select(c, three, 1, first, out), OPSIFT_ERROR_INDEX, "dim 1");
    REJECTS(t, opsift_index_select(c, three, 0, order, three), OPSIFT_ERROR_VALUE, "overlap");

    t->operator_name = "take";
    REJECTS(t, opsift_take(c, empty, first, out), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_take(c, three, int32, out), OPSIFT_ERROR_TYPE, "index", "int32");
    REJECTS(t, opsift_take(c, order, three, three), OPSIFT_ERROR_VALUE, "overlap");

    t->operator_name = "gather";
    REJECTS(t, opsift_gather(c, empty, 0, first, out), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_gather(c, square, 0, first, out), OPSIFT_ERROR_VALUE, "index");
    REJECTS(t, opsift_gather(c, square, 0, broad, out), OPSIFT_ERROR_VALUE, "index", "3");
    REJECTS(t, opsift_gather(c, three, 0, int16, out), OPSIFT_ERROR_TYPE, "int16");
    REJECTS(t, opsift_gather(c, three, -2, first, out), OPSIFT_ERROR_INDEX, "dim -2");

    t->operator_name = "scatter";
    REJECTS(t, opsift_scatter_(c, empty, 0, first, five), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_scatter_(c, three, 0, order, first), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_scatter_(c, three, 0, first, int32), OPSIFT_ERROR_TYPE, "source", "int32");
    REJECTS(t, opsift_scatter_(c, int16, 0, first, OPSIFT_INT(40000)), OPSIFT_ERROR_VALUE, "40000");
    REJECTS(t, opsift_scatter_(c, three, 0, three, five), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_scatter_(c, three, 0, order, three), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_scatter_(c, &expanded, 0, order, five), OPSIFT_ERROR_VALUE, "itself");
    REJECTS(t, opsift_scatter_(c, three, 0, order, NULL), OPSIFT_ERROR_PARAMETER, "source");
}

/* CUDA neither takes from every layout, nor scatters more than a single value. */
SUITE(gather,
      .random_cases = TESTS({"index_select", index_select_case}, {"take", take_case},
                            {"gather", gather_case}, {"scatter", scatter_case}),
      .examples = TESTS({"scatter", last_repeat_wins_however_the_work_is_divided},
                        {"gather and scatter", gathers_and_scatters_reject}),
      .cpu_only = OPERATORS("take", "scatter"));
