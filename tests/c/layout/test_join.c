/* stack, cat */
#include "support/suite.h"

enum { MOST_INPUTS = 3000 };

/* An input of a stack is a slice of size 1. */
static array *naive_join(trial *t, const operand *const *inputs, int64_t count, shape of, int dim,
                         opsift_dtype dtype) {
    array *result = new_array(&t->memory, dtype, of);
    split rows = split_at(of, dim);
    int64_t start = 0;
    for (int64_t i = 0; i < count && result->count > 0; i++) {
        const array *input = cast_array(&t->memory, inputs[i]->contents, dtype);
        int64_t width = input->count / rows.outer;
        for (int64_t j = 0; j < input->count; j++)
            assign(result, j / width * rows.size * rows.inner + start + j % width, input, j);
        start += width;
    }
    result->bits_unspecified |= dtype == OPSIFT_BOOL;
    return result;
}

/* The shape of one input of cat, whose size along `dim` is added to `joined`. Any input but the
 * first may have the shape (0), which cat skips. */
static shape draw_part_of_cat(trial *t, shape of, int dim, bool is_first, shape *joined) {
    if (!is_first && one_in(t->choices, 12))
        return SHAPE(0);
    if (one_in(t->choices, 3))
        of.sizes[dim] = choose_between(t->choices, 0, of.sizes[dim]);
    joined->sizes[dim] += of.sizes[dim];
    return of;
}

static void check_join(trial *t, int64_t count, bool stacks) {
    t->plan.max_elements = t->plan.max_elements / count + 1;
    shape of = draw_shape(t, stacks ? 0 : 1);
    int dim = (int)choose_below(t->choices, of.ndim + stacks);
    shape joined = stacks ? with_dim_inserted(of, dim, count)
                          : with_dim_inserted(with_dim_removed(of, dim), dim, 0);
    opsift_dtype dtypes[2] = {choose_dtype(t->choices, KINDS_ALL),
                              choose_dtype(t->choices, KINDS_ALL)};
    if (!promote(dtypes[0], dtypes[1]) || !one_in(t->choices, 3))
        dtypes[1] = dtypes[0];

    /* Inputs that all have the same dense layout take fast paths, which independent random layouts
     * would seldom reach. */
    bool alike = one_in(t->choices, 2);
    bool may_be_images = of.ndim == 4 || of.ndim == 5;
    layout (*shared)(shape) =
        may_be_images && !one_in(t->choices, 4) ? channels_last_layout : row_major_layout;
    const operand **inputs = arena_allocate(&t->memory, (size_t)count * sizeof(operand *));
    opsift_dtype promoted = dtypes[0];
    for (int64_t i = 0; i < count; i++) {
        opsift_dtype dtype = dtypes[i > 0 && one_in(t->choices, 2)];
        shape part = stacks ? of : draw_part_of_cat(t, of, dim, i == 0, &joined);
        inputs[i] = alike ? add_input(t, "tensor", draw_array(t, dtype, part), shared(part))
                          : draw_input(t, "tensor", dtype, part);
        promoted = dtype == dtypes[0] ? promoted : promote(dtypes[0], dtype);
    }

    opsift_dtype chosen = choose_dtype(t->choices, KINDS_CASTABLE);
    bool out_chooses = is_kind(promoted, KINDS_CASTABLE) &&
                       dtype_category(chosen) >= dtype_category(promoted) && one_in(t->choices, 4);
    array *expected = naive_join(t, inputs, count, joined, dim, out_chooses ? chosen : promoted);
    operand *out = out_chooses ? expect_given_output(t, "out", expected)
                               : expect_output(t, "out", expected, ANY_DENSE_ORDER);
    out->takes_any_dtype = promoted == OPSIFT_BOOL;
    dim = maybe_negative_dim(t, dim, joined.ndim);
    RUN(t, (stacks ? opsift_stack : opsift_cat)(t->context, views_of(t, inputs, count), count, dim,
                                                &out->view));
}

static int64_t draw_count(trial *t) {
    bool many = t->plan.injects != FLAWED_ARGUMENTS && one_in(t->choices, 16);
    return choose_between(t->choices, 1, many ? 70 : 5);
}

static void stack_case(trial *t) {
    check_join(t, draw_count(t), true);
}

static void cat_case(trial *t) {
    check_join(t, draw_count(t), false);
}

static void stack_takes_thousands_of_inputs(trial *t) {
    t->plan.length = 9;
    t->plan.max_elements = (int64_t)20 * MOST_INPUTS;
    check_join(t, MOST_INPUTS, true);
}

/* So many inputs that each worker skips whole shares of them on the way to its own. */
static void cat_many_vectors(trial *t, int64_t unused) {
    (void)unused;
    const operand **inputs = arena_allocate(&t->memory, MOST_INPUTS * sizeof(operand *));
    shape joined = SHAPE(0);
    for (int64_t i = 0; i < MOST_INPUTS; i++) {
        shape part = SHAPE(choose_between(t->choices, 1, 100));
        inputs[i] =
            add_input(t, "tensor", distinct_array(t, OPSIFT_INT32, part), row_major_layout(part));
        joined.sizes[0] += part.sizes[0];
    }
    array *expected = naive_join(t, inputs, MOST_INPUTS, joined, 0, OPSIFT_INT32);
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    RUN(t, opsift_cat(t->context, views_of(t, inputs, MOST_INPUTS), MOST_INPUTS, 0, &out->view));
}

static void cat_divides_thousands_of_inputs(trial *t) {
    run_on_each_thread_count(t, cat_many_vectors, 1);
}

#define STACK(t, dim, out, ...) JOIN(opsift_stack, t, dim, out, __VA_ARGS__)
#define CAT(t, dim, out, ...) JOIN(opsift_cat, t, dim, out, __VA_ARGS__)
#define JOIN(function, t, dim, out, ...)                                                           \
    function((t)->context, (opsift_tensor[]){__VA_ARGS__},                                         \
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

static void cat_rejects(trial *t) {
    opsift_tensor pair = VECTOR(t, OPSIFT_FLOAT32, 1, 2)->view;
    opsift_tensor scalar = zeros(t, OPSIFT_FLOAT32, SHAPE_0D)->view;
    opsift_tensor square = zeros(t, OPSIFT_FLOAT32, SHAPE(2, 2))->view;
    opsift_tensor hollow = zeros(t, OPSIFT_FLOAT32, SHAPE(0, 3))->view;
    opsift_tensor endless = zeros(t, OPSIFT_INT8, SHAPE(0, (int64_t)1 << 54))->view;
    opsift_tensor endless_list[512];
    for (int64_t i = 0; i < COUNT_OF(endless_list); i++)
        endless_list[i] = endless;
    opsift_tensor *out = &unallocated(t)->view;

    REJECTS(t, CAT(t, 0, out, square, hollow), OPSIFT_ERROR_VALUE, "tensor 1", "3");
    REJECTS(t, CAT(t, 0, out, square, pair), OPSIFT_ERROR_VALUE, "tensor 1");
    REJECTS(t, CAT(t, 0, out, scalar, scalar), OPSIFT_ERROR_VALUE, "0 dimensions");
    REJECTS(t, CAT(t, 1, out, pair, pair), OPSIFT_ERROR_INDEX, "dim 1");
    REJECTS(t, CAT(t, 0, &pair, pair), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_cat(t->context, endless_list, COUNT_OF(endless_list), 1, out),
            OPSIFT_ERROR_PARAMETER, "overflows at tensor 511");
}

SUITE(join, .random_cases = TESTS({"stack", stack_case}, {"cat", cat_case}),
      .examples = TESTS({"stack", stack_rejects}, {"stack", stack_takes_thousands_of_inputs},
                        {"cat", cat_divides_thousands_of_inputs}, {"cat", cat_rejects}));
