/* stack */
#include "support/suite.h"

enum { MOST_INPUTS = 3000 };

static array *naive_stack(trial *t, operand *const *inputs, int64_t count, int dim,
                          opsift_dtype dtype) {
    shape of = with_dim_inserted(inputs[0]->contents->shape, dim, count);
    array *result = new_array(&t->memory, dtype, of);
    split rows = split_at(of, dim);
    for (int64_t i = 0; i < count; i++) {
        const array *input = cast_array(&t->memory, inputs[i]->contents, dtype);
        for (int64_t row = 0; row < input->count; row++)
            assign(result, position_in_row(rows, row, i), input, row);
    }
    result->bits_unspecified |= dtype == OPSIFT_BOOL;
    return result;
}

/* `views` is filled at the last moment, since an ordeal edits the operands between calls. */
static opsift_status stack_operands(trial *t, operand *const *inputs, opsift_tensor *views,
                                    int64_t count, int dim, operand *out) {
    for (int64_t i = 0; i < count; i++)
        views[i] = inputs[i]->view;
    return opsift_stack(t->context, views, count, dim, &out->view);
}

static void check_stack(trial *t, int64_t count) {
    t->plan.max_elements = t->plan.max_elements / count + 1;
    shape of = draw_shape(t, 0);
    opsift_dtype dtypes[2] = {choose_dtype(t->choices, KINDS_ALL),
                              choose_dtype(t->choices, KINDS_ALL)};
    if (!promote(dtypes[0], dtypes[1]) || !one_in(t->choices, 3))
        dtypes[1] = dtypes[0];

    /* Inputs of one dense layout take paths of their own, and chance would seldom find them. */
    bool alike = one_in(t->choices, 2);
    bool may_be_images = of.ndim == 4 || of.ndim == 5;
    layout shared =
        may_be_images && !one_in(t->choices, 4) ? channels_last_layout(of) : row_major_layout(of);
    operand **inputs = arena_allocate(&t->memory, (size_t)count * sizeof(operand *));
    opsift_dtype promoted = dtypes[0];
    for (int64_t i = 0; i < count; i++) {
        opsift_dtype dtype = dtypes[i > 0 && one_in(t->choices, 2)];
        inputs[i] = alike ? add_input(t, "tensor", draw_array(t, dtype, of), shared)
                          : draw_input(t, "tensor", dtype, of);
        promoted = dtype == dtypes[0] ? promoted : promote(dtypes[0], dtype);
    }

    int dim = (int)choose_below(t->choices, of.ndim + 1);
    opsift_dtype chosen = choose_dtype(t->choices, KINDS_CASTABLE);
    bool out_chooses = is_kind(promoted, KINDS_CASTABLE) &&
                       dtype_category(chosen) >= dtype_category(promoted) && one_in(t->choices, 4);
    array *expected = naive_stack(t, inputs, count, dim, out_chooses ? chosen : promoted);
    operand *out = out_chooses ? expect_given_output(t, "out", expected)
                               : expect_output(t, "out", expected, ANY_DENSE_ORDER);
    out->takes_any_dtype = promoted == OPSIFT_BOOL;
    opsift_tensor *views = arena_allocate(&t->memory, (size_t)count * sizeof(opsift_tensor));
    dim = spell_dim(t, dim, of.ndim + 1);
    RUN(t, stack_operands(t, inputs, views, count, dim, out));
}

static void stack_case(trial *t) {
    bool many = t->plan.ordeal != FLAWED_ARGUMENTS && one_in(t->choices, 16);
    check_stack(t, choose_between(t->choices, 1, many ? 70 : 5));
}

static void stack_takes_thousands_of_inputs(trial *t) {
    t->plan.length = 9;
    t->plan.max_elements = (int64_t)20 * MOST_INPUTS;
    check_stack(t, MOST_INPUTS);
}

#define STACK(t, dim, out, ...)                                                                    \
    opsift_stack((t)->context, (opsift_tensor[]){__VA_ARGS__},                                     \
                 COUNT_OF(((opsift_tensor[]){__VA_ARGS__})), (dim), (out))

static void stack_rejects(trial *t) {
    opsift_tensor pair = VECTOR(t, OPSIFT_FLOAT32, 1, 2)->view;
    opsift_tensor triple = VECTOR(t, OPSIFT_FLOAT32, 1, 2, 3)->view;
    opsift_tensor row = zeros(t, OPSIFT_FLOAT32, SHAPE(1, 2))->view;
    opsift_tensor inside_row = pair;
    inside_row.data = row.data;
    opsift_tensor wide = VECTOR(t, OPSIFT_UINT16, 1, 2)->view;
    opsift_tensor narrow = VECTOR(t, OPSIFT_INT8, 1, 2)->view;
    opsift_tensor *integers = &zeros(t, OPSIFT_INT64, SHAPE(2, 2))->view;
    opsift_tensor *out = &unallocated(t)->view;
    shape ones = SHAPE_0D;
    while (ones.ndim < OPSIFT_MAX_DIMS)
        ones = with_dim_inserted(ones, 0, 1);
    opsift_tensor deepest = zeros(t, OPSIFT_FLOAT32, ones)->view;

    REJECTS(t, STACK(t, 0, out, pair, pair, triple), OPSIFT_ERROR_VALUE, "tensor 2", "3");
    REJECTS(t, STACK(t, 0, out, pair, row), OPSIFT_ERROR_VALUE, "tensor 1");
    REJECTS(t, STACK(t, 2, out, pair, pair), OPSIFT_ERROR_INDEX, "dim", "2");
    REJECTS(t, STACK(t, -3, out, pair, pair), OPSIFT_ERROR_INDEX, "dim", "-3");
    REJECTS(t, STACK(t, 0, out, wide, narrow), OPSIFT_ERROR_TYPE, "int8");
    REJECTS(t, STACK(t, 0, integers, pair, pair), OPSIFT_ERROR_TYPE, "out", "int64");
    REJECTS(t, STACK(t, 0, &row, inside_row), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, STACK(t, 0, out, deepest), OPSIFT_ERROR_VALUE, "dimensions");
    REJECTS(t, STACK(t, 0, NULL, pair), OPSIFT_ERROR_PARAMETER, "out");
    REJECTS(t, opsift_stack(t->context, &pair, 0, 0, out), OPSIFT_ERROR_VALUE, "tensor");
    REJECTS(t, opsift_stack(t->context, NULL, 1, 0, out), OPSIFT_ERROR_PARAMETER, "tensors");
}

const suite join_suite = {
    "join",
    TESTS({"stack", stack_case}),
    TESTS({"stack", stack_rejects}, {"stack", stack_takes_thousands_of_inputs}),
};
