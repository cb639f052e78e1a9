/* where, nonzero, count_nonzero */
#include "support/suite.h"

static opsift_dtype promoted_dtype(opsift_dtype a, shape a_shape, opsift_dtype b, shape b_shape) {
    if ((a_shape.ndim == 0) == (b_shape.ndim == 0))
        return promote(a, b);
    return a_shape.ndim > 0 ? promote_with_0d(a, b) : promote_with_0d(b, a);
}

/* Draws the operand that goes beside `first`, and gives the dtype of the result. */
static operand *draw_partner(trial *t, const char *name, const array *first, shape whole,
                             opsift_dtype *result) {
    *result = first->dtype;
    if (one_in(t->choices, 4))
        return draw_scalar(t, name, first->dtype);
    shape of = draw_broadcastable_shape(t, whole);
    if (is_kind(first->dtype, KINDS_CASTABLE) && one_in(t->choices, 3)) {
        opsift_dtype dtype = choose_dtype(t->choices, KINDS_CASTABLE);
        opsift_dtype promoted = promoted_dtype(first->dtype, first->shape, dtype, of);
        if (promoted) {
            *result = promoted;
            return draw_input(t, name, dtype, of);
        }
    }
    return draw_input(t, name, first->dtype, of);
}

static array *as_operand_of_where(trial *t, const operand *input, opsift_dtype dtype, shape of) {
    const array *elements = input->view.is_number ? scalar_as(t, input, dtype)
                                                  : cast_array(&t->memory, input->contents, dtype);
    return broadcast_array(&t->memory, elements, of);
}

static array *naive_where(trial *t, const operand *condition, const operand *a, const operand *b,
                          opsift_dtype dtype) {
    shape of = broadcast_shapes(condition->contents->shape,
                                broadcast_shapes(a->contents->shape, b->contents->shape));
    const array *mask = broadcast_array(&t->memory, condition->contents, of);
    const array *if_true = as_operand_of_where(t, a, dtype, of);
    array *result = as_operand_of_where(t, b, dtype, of);
    for (int64_t i = 0; i < result->count; i++)
        if (mask->bytes[i])
            assign(result, i, if_true, i);
    return result;
}

static void where_case(trial *t) {
    shape whole = draw_shape(t, 0);
    opsift_dtype mask_dtype = one_in(t->choices, 8) ? OPSIFT_UINT8 : OPSIFT_BOOL;
    operand *condition = draw_input(t, "condition", mask_dtype, draw_broadcastable_shape(t, whole));

    /* Only `partner` can be a number, so it is passed as `a` or as `b` at random. */
    bool swapped = one_in(t->choices, 2);
    bool in_place = one_in(t->choices, 6);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    const char *name = swapped ? "b" : "a";
    operand *first = in_place ? draw_target(t, name, dtype, whole)
                              : draw_input(t, name, dtype, draw_broadcastable_shape(t, whole));
    operand *partner = draw_partner(t, swapped ? "a" : "b", first->contents, whole, &dtype);
    const operand *a = swapped ? partner : first;
    const operand *b = swapped ? first : partner;

    array *expected = naive_where(t, condition, a, b, dtype);
    operand *out = in_place && dtype == first->contents->dtype
                       ? expect_in_place(first, expected)
                       : expect_output(t, "out", expected, ANY_DENSE_ORDER);
    RUN(t, opsift_where(t->context, &condition->view, &a->view, &b->view, &out->view));
}

static int64_t naive_count_nonzero(const array *input) {
    int64_t count = 0;
    for (int64_t i = 0; i < input->count; i++)
        count += is_nonzero(input->dtype, element_at(input, i));
    return count;
}

static array *naive_nonzero(trial *t, const array *input) {
    int ndim = input->shape.ndim;
    array *result = new_array(&t->memory, OPSIFT_INT64, SHAPE(naive_count_nonzero(input), ndim));
    int64_t *next = int64s(result);
    cursor at = {.shape = &input->shape, .strides = (int64_t[OPSIFT_MAX_DIMS]){0}};
    for (int64_t i = 0; i < input->count; i++, advance(&at))
        if (is_nonzero(input->dtype, element_at(input, i)))
            for (int dim = 0; dim < ndim; dim++)
                *next++ = at.coordinate[dim];
    return result;
}

static operand *draw_mask_like(trial *t) {
    int kinds = one_in(t->choices, 3) ? KIND_BOOL : KINDS_CASTABLE;
    opsift_dtype dtype = choose_dtype(t->choices, kinds);
    return draw_input(t, "input", dtype, draw_shape(t, 0));
}

static void nonzero_case(trial *t) {
    operand *input = draw_mask_like(t);
    operand *out = expect_output(t, "out", naive_nonzero(t, input->contents), COLUMN_MAJOR);
    RUN(t, opsift_nonzero(t->context, &input->view, &out->view));
}

static void count_nonzero_case(trial *t) {
    operand *input = draw_mask_like(t);
    array *count = new_array(&t->memory, OPSIFT_INT64, SHAPE_0D);
    *int64s(count) = naive_count_nonzero(input->contents);
    operand *out = expect_output(t, "out", count, ROW_MAJOR);
    RUN(t, opsift_count_nonzero(t->context, &input->view, &out->view));
}

static void where_takes_two_numbers(trial *t) {
    operand *condition = VECTOR(t, OPSIFT_BOOL, 1, 0);
    array *expected = array_of(&t->memory, OPSIFT_FLOAT32, SHAPE(2), VALUES(3, 0.5));
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    RUN(t, opsift_where(t->context, &condition->view, OPSIFT_INT(3), OPSIFT_REAL(0.5), &out->view));
}

static void where_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *mask = &VECTOR(t, OPSIFT_BOOL, 1, 0, 1)->view;
    const opsift_tensor *three = &VECTOR(t, OPSIFT_INT8, 1, 2, 3)->view;
    const opsift_tensor *two = &VECTOR(t, OPSIFT_INT8, 1, 2)->view;
    const opsift_tensor *wide = &VECTOR(t, OPSIFT_UINT32, 1, 2, 3)->view;
    opsift_tensor *out = &unallocated(t)->view;

    REJECTS(t, opsift_where(c, three, three, three, out), OPSIFT_ERROR_TYPE, "condition", "int8");
    REJECTS(t, opsift_where(c, mask, three, two, out), OPSIFT_ERROR_VALUE, "2", "3");
    REJECTS(t, opsift_where(c, mask, three, wide, out), OPSIFT_ERROR_TYPE, "uint32");
    REJECTS(t, opsift_where(c, mask, three, OPSIFT_INT(128), out), OPSIFT_ERROR_VALUE, "128");
    REJECTS(t, opsift_where(c, NULL, three, three, out), OPSIFT_ERROR_PARAMETER, "condition");
    REJECTS(t, opsift_where(c, mask, three, three, NULL), OPSIFT_ERROR_PARAMETER, "out");

    /* Each fits in memory as a view, but what they broadcast to cannot even be counted. */
    opsift_tensor tall = *mask;
    opsift_tensor broad = *three;
    tall.ndim = broad.ndim = 2;
    tall.shape = (int64_t[]){(int64_t)1 << 40, 1};
    broad.shape = (int64_t[]){1, (int64_t)1 << 40};
    tall.strides = broad.strides = (int64_t[]){0, 0};
    REJECTS(t, opsift_where(c, &tall, &broad, &broad, out), OPSIFT_ERROR_PARAMETER, "overflow");
}

static void nonzero_rejects(trial *t) {
    const opsift_context *c = t->context;
    opsift_tensor *column = &tensor_of(t, OPSIFT_INT64, SHAPE(2, 1), VALUES(5, 6))->view;
    opsift_tensor *too_long = &zeros(t, OPSIFT_INT64, SHAPE(3, 2))->view;

    REJECTS(t, opsift_nonzero(c, column, too_long), OPSIFT_ERROR_VALUE, "out", "shape");
    REJECTS(t, opsift_nonzero(c, &zeros(t, OPSIFT_FLOAT8_E5M2, SHAPE(2))->view, too_long),
            OPSIFT_ERROR_TYPE, "float8_e5m2");
    REJECTS(t, opsift_nonzero(c, NULL, too_long), OPSIFT_ERROR_PARAMETER, "input");
    REJECTS(t, opsift_nonzero(c, column, NULL), OPSIFT_ERROR_PARAMETER, "out");
}

SUITE(where_nonzero,
      .random_cases = TESTS({"where", where_case}, {"nonzero", nonzero_case},
                            {"count_nonzero", count_nonzero_case}),
      .examples = TESTS({"where", where_takes_two_numbers}, {"where", where_rejects},
                        {"nonzero", nonzero_rejects}));
