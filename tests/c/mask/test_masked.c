/* masked_select, masked_fill, masked_fill_, masked_scatter, masked_scatter_ */
#include "support/picks.h"
#include "support/suite.h"

typedef enum form { SEPARATE_OUT, OUT_IS_INPUT, IN_PLACE } form;

typedef struct masking {
    operand *input;
    const operand *mask;
    const array *elements; /* of the input, broadcast with the mask */
    const array *picks;
} masking;

static form draw_form(trial *t) {
    if (one_in(t->choices, 2))
        return IN_PLACE;
    return one_in(t->choices, 4) ? OUT_IS_INPUT : SEPARATE_OUT;
}

static masking mask_with(trial *t, operand *input, const operand *mask) {
    shape both = broadcast_shapes(input->contents->shape, mask->contents->shape);
    return (masking){input, mask, broadcast_array(&t->memory, input->contents, both),
                     true_positions(t, broadcast_array(&t->memory, mask->contents, both))};
}

static masking draw_masking(trial *t, form kind, bool target_may_overlap) {
    shape whole = draw_shape(t, 0);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    bool may_overlap = kind == SEPARATE_OUT || (kind == IN_PLACE && target_may_overlap);
    operand *input = (may_overlap ? draw_input : draw_target)(
        t, kind == IN_PLACE ? "target" : "input", dtype,
        kind == SEPARATE_OUT ? draw_broadcastable_shape(t, whole) : whole);
    return mask_with(t, input,
                     draw_input(t, "mask", OPSIFT_BOOL, draw_broadcastable_shape(t, whole)));
}

static operand *expect_result(trial *t, form kind, operand *input, array *expected) {
    return kind == SEPARATE_OUT ? expect_output(t, "out", expected, ROW_MAJOR)
                                : expect_in_place(input, expected);
}

static void check_masked_select(trial *t, masking m) {
    operand *out = expect_output(
        t, "out", with_canonical_bools(&t->memory, read_picks(t, m.elements, m.picks)), ROW_MAJOR);
    RUN(t, opsift_masked_select(t->context, &m.input->view, &m.mask->view, &out->view));
}

static void masked_select_case(trial *t) {
    check_masked_select(t, draw_masking(t, SEPARATE_OUT, false));
}

static void masked_fill_case(trial *t) {
    form kind = draw_form(t);
    masking m = draw_masking(t, kind, true);
    const operand *value = draw_scalar(t, "value", m.elements->dtype);
    const array *stored = scalar_as(t, value, m.elements->dtype);
    if (kind == IN_PLACE) {
        expect_in_place(m.input, write_picks_in_place(t, m.input, m.picks, stored));
        RUN(t, opsift_masked_fill_(t->context, &m.input->view, &m.mask->view, &value->view));
        return;
    }
    operand *out = expect_result(t, kind, m.input, write_picks(t, m.elements, m.picks, stored));
    RUN(t, opsift_masked_fill(t->context, &m.input->view, &m.mask->view, &value->view, &out->view));
}

static void check_masked_scatter(trial *t, form kind, masking m) {
    int64_t rows = choose_between(t->choices, 1, 3);
    shape of = one_in(t->choices, 2) ? m.picks->shape : SHAPE(rows, m.picks->count / rows + 1);
    const operand *source = draw_input(t, "source", m.elements->dtype, of);
    array used = *source->contents;
    used.shape = m.picks->shape;
    operand *out = expect_result(t, kind, m.input, write_picks(t, m.elements, m.picks, &used));
    const opsift_tensor *input = &m.input->view;
    RUN(t,
        kind == IN_PLACE
            ? opsift_masked_scatter_(t->context, input, &m.mask->view, &source->view)
            : opsift_masked_scatter(t->context, input, &m.mask->view, &source->view, &out->view));
}

static void masked_scatter_case(trial *t) {
    form kind = draw_form(t);
    check_masked_scatter(t, kind, draw_masking(t, kind, false));
}

/* The kernels choose a method for each block of 4096, so the density changes along the mask. */
static masking draw_varied_masking(trial *t, opsift_dtype dtype) {
    const int64_t per_thousand[] = {500, 0, 1, 1000, 20, 990, 100, 0, 5};
    shape of = SHAPE(choose_between(t->choices, 90000, 100000));
    array *mask = new_array(&t->memory, OPSIFT_BOOL, of);
    for (int64_t i = 0; i < mask->count; i++)
        if (choose_below(t->choices, 1000) < per_thousand[i / 9000 % COUNT_OF(per_thousand)])
            mask->bytes[i] = (uint8_t)(1 + i % 255);
    return mask_with(t, add_input(t, "input", distinct_array(t, dtype, of), row_major_layout(of)),
                     add_input(t, "mask", mask, row_major_layout(of)));
}

static void select_by_varied_mask(trial *t, int64_t width) {
    check_masked_select(t, draw_varied_masking(t, DTYPE_OF_EACH_WIDTH[width]));
}

static void scatter_by_varied_mask(trial *t, int64_t width) {
    check_masked_scatter(t, IN_PLACE, draw_varied_masking(t, DTYPE_OF_EACH_WIDTH[width]));
}

static void masked_select_meets_every_density(trial *t) {
    run_on_each_thread_count(t, select_by_varied_mask, COUNT_OF(DTYPE_OF_EACH_WIDTH));
}

static void masked_scatter_meets_every_density(trial *t) {
    run_on_each_thread_count(t, scatter_by_varied_mask, COUNT_OF(DTYPE_OF_EACH_WIDTH));
}

/* The mask is long enough that its bitmap must be allocated, so that this allocation can fail. */
static void masked_scatter_survives_a_failed_scan(trial *t) {
    shape of = SHAPE(1 << 19);
    operand *input = input_in_any_layout(t, "input", distinct_array(t, OPSIFT_INT8, of));
    check_masked_scatter(t, SEPARATE_OUT,
                         mask_with(t, input, draw_input(t, "mask", OPSIFT_BOOL, of)));
}

static void masked_fill_takes_the_target_as_its_mask(trial *t) {
    operand *target = VECTOR(t, OPSIFT_BOOL, 1, 0, 1);
    expect_in_place(target, new_array(&t->memory, OPSIFT_BOOL, SHAPE(3)));
    RUN(t, opsift_masked_fill_(t->context, &target->view, &target->view, OPSIFT_INT(0)));
}

static void masked_select_ignores_the_stride_of_an_empty_output(trial *t) {
    operand *row = draw_input(t, "input", OPSIFT_INT8, SHAPE(1, 64));
    operand *none = VECTOR(t, OPSIFT_BOOL, 0);
    opsift_tensor mask = none->view, out = row->view;
    mask.ndim = 2;
    mask.shape = mask.strides = (int64_t[]){1, 1};
    out.ndim = 1;
    out.shape = (int64_t[]){0};
    out.strides = (int64_t[]){INT64_C(1) << 59};
    RUN(t, opsift_masked_select(t->context, &row->view, &mask, &out));
}

static void masked_operators_reject(trial *t) {
    const opsift_context *c = t->context;
    opsift_tensor *three = &VECTOR(t, OPSIFT_INT8, 1, 2, 3)->view;
    const opsift_tensor *one = &VECTOR(t, OPSIFT_INT8, 9)->view;
    const opsift_tensor *bytes = &VECTOR(t, OPSIFT_UINT8, 1, 0, 1)->view;
    const opsift_tensor *mask = &VECTOR(t, OPSIFT_BOOL, 1, 0, 1)->view;
    const opsift_tensor *all = &VECTOR(t, OPSIFT_BOOL, 1, 1, 1)->view;
    const opsift_tensor *pair = &VECTOR(t, OPSIFT_BOOL, 1, 1)->view;
    const opsift_tensor *row = &zeros(t, OPSIFT_BOOL, SHAPE(1, 3))->view;
    opsift_tensor *given = &VECTOR(t, OPSIFT_INT8, 7, 7, 7)->view;
    opsift_tensor *out = &unallocated(t)->view;
    opsift_tensor head = *pair, tail = *pair, expanded = *three;
    head.data = mask->data;
    tail.data = (bool *)mask->data + 1;
    expanded.strides = (int64_t[]){0};

    t->operator_name = "masked_select";
    REJECTS(t, opsift_masked_select(c, three, bytes, out), OPSIFT_ERROR_TYPE, "mask", "uint8");
    REJECTS(t, opsift_masked_select(c, three, pair, out), OPSIFT_ERROR_VALUE, "mask", "2", "3");
    REJECTS(t, opsift_masked_select(c, three, mask, given), OPSIFT_ERROR_VALUE, "out", "shape");
    REJECTS(t, opsift_masked_select(c, three, all, three), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_masked_select(c, three, NULL, out), OPSIFT_ERROR_PARAMETER, "mask");

    t->operator_name = "masked_fill";
    REJECTS(t, opsift_masked_fill_(c, three, row, OPSIFT_INT(0)), OPSIFT_ERROR_VALUE, "mask");
    REJECTS(t, opsift_masked_fill_(c, three, mask, OPSIFT_INT(128)), OPSIFT_ERROR_VALUE, "128");
    REJECTS(t, opsift_masked_fill_(c, three, mask, one), OPSIFT_ERROR_VALUE, "value");
    REJECTS(t, opsift_masked_fill_(c, &head, &tail, OPSIFT_INT(0)), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_masked_fill(c, three, mask, NULL, out), OPSIFT_ERROR_PARAMETER, "value");

    t->operator_name = "masked_scatter";
    REJECTS(t, opsift_masked_scatter_(c, three, mask, one), OPSIFT_ERROR_VALUE, "source", "1", "2");
    REJECTS(t, opsift_masked_scatter(c, three, mask, one, given), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_masked_scatter(c, three, mask, one, out), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_masked_scatter_(c, three, mask, bytes), OPSIFT_ERROR_TYPE, "source", "uint8");
    REJECTS(t, opsift_masked_scatter_(c, three, mask, three), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_masked_scatter_(c, &expanded, mask, given), OPSIFT_ERROR_VALUE, "itself");
}

SUITE(masked,
      .random_cases = TESTS({"masked_select", masked_select_case},
                            {"masked_fill", masked_fill_case},
                            {"masked_scatter", masked_scatter_case}),
      .examples = TESTS({"masked_select", masked_select_meets_every_density},
                        {"masked_select", masked_select_ignores_the_stride_of_an_empty_output},
                        {"masked_scatter", masked_scatter_meets_every_density},
                        {"masked_scatter", masked_scatter_survives_a_failed_scan},
                        {"masked_fill", masked_fill_takes_the_target_as_its_mask},
                        {"masked", masked_operators_reject}));
