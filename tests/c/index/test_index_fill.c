/* index_fill, index_fill_ */
#include "support/suite.h"

/* Within [-size, size), with repeats: a few, or up to twice as many as there are slices. */
static operand *draw_index(trial *t, int64_t size) {
    int64_t count = choose_between(t->choices, 0, one_in(t->choices, 2) ? 2 * size : 4);
    shape of = SHAPE(size > 0 ? count : 0);
    array *index = new_array(&t->memory, OPSIFT_INT64,
                             of.sizes[0] == 1 && one_in(t->choices, 2) ? SHAPE_0D : of);
    choices bulk = choices_for_bulk(t->choices);
    bool consecutive = one_in(t->choices, 4);
    for (int64_t i = 0; i < index->count; i++)
        int64s(index)[i] = consecutive ? i % size : choose_between(&bulk, -size, size - 1);
    return input_in_any_layout(t, "index", index);
}

static array *naive_index_fill(trial *t, const array *input, int dim, const array *index,
                               const array *value) {
    array *result = cast_array(&t->memory, input, input->dtype);
    split rows = split_at(input->shape, dim);
    for (int64_t row = 0; row < rows.outer * rows.inner; row++) {
        for (int64_t i = 0; i < index->count; i++) {
            int64_t slice = (int64s(index)[i] + rows.size) % rows.size;
            assign(result, position_in_row(rows, row, slice), value, 0);
        }
    }
    return result;
}

typedef struct filling {
    int dim;
    const operand *index, *value;
    array *expected;
} filling;

static filling draw_filling(trial *t, const array *input) {
    int dim = draw_dim(t, input->shape);
    const operand *index = draw_index(t, split_at(input->shape, dim).size);
    const operand *value = draw_scalar(t, "value", input->dtype);
    array *expected =
        naive_index_fill(t, input, dim, index->contents, scalar_as(t, value, input->dtype));
    return (filling){maybe_negative_dim(t, dim, input->shape.ndim), index, value, expected};
}

static void index_fill_case(trial *t) {
    bool in_place = one_in(t->choices, 6);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *input = (in_place ? draw_target : draw_input)(t, "input", dtype, draw_shape(t, 0));
    filling fill = draw_filling(t, input->contents);
    operand *out = in_place ? expect_in_place(input, fill.expected)
                            : expect_output(t, "out", fill.expected, ANY_DENSE_ORDER);
    RUN(t, opsift_index_fill(t->context, &input->view, fill.dim, &fill.index->view,
                             &fill.value->view, &out->view));
}

static void index_fill_in_place_case(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *target = draw_target(t, "target", dtype, draw_shape(t, 0));
    filling fill = draw_filling(t, target->contents);
    expect_in_place(target, fill.expected);
    RUN(t, opsift_index_fill_(t->context, &target->view, fill.dim, &fill.index->view,
                              &fill.value->view));
}

static void index_fill_takes_an_expanded_target(trial *t) {
    array *rows = new_array(&t->memory, OPSIFT_INT16, SHAPE(2, 3));
    operand *target = add_input(t, "target", rows, (layout){.strides = {0, 1}});
    expect_in_place(target,
                    array_of(&t->memory, OPSIFT_INT16, SHAPE(2, 3), VALUES(0, 0, 7, 0, 0, 7)));
    const operand *index = VECTOR(t, OPSIFT_INT64, -1);
    RUN(t, opsift_index_fill_(t->context, &target->view, 1, &index->view, OPSIFT_INT(7)));
}

/* Sparse rows of a target far larger than the cache, which the kernel prefetches. */
static void index_fill_reaches_distant_slices(trial *t) {
    shape of = SHAPE(1 << 20, 3);
    array *points = new_array(&t->memory, OPSIFT_FLOAT32, of);
    operand *target = add_input(t, "target", points, row_major_layout(of));
    array *rows = new_array(&t->memory, OPSIFT_INT64, SHAPE(1001));
    for (int64_t i = 0; i < rows->count; i++)
        int64s(rows)[i] = choose_between(t->choices, -of.sizes[0], of.sizes[0] - 1);
    const operand *index = input_in_any_layout(t, "index", rows);
    const operand *value = tensor_of(t, OPSIFT_FLOAT32, SHAPE_0D, VALUES(7));
    expect_in_place(target, naive_index_fill(t, points, 0, rows, value->contents));
    RUN(t, opsift_index_fill_(t->context, &target->view, 0, &index->view, &value->view));
}

static void index_fill_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *matrix = &zeros(t, OPSIFT_INT64, SHAPE(3, 2))->view;
    const opsift_tensor *first = &VECTOR(t, OPSIFT_INT64, 0)->view;
    const opsift_tensor *narrow = &VECTOR(t, OPSIFT_INT32, 0)->view;
    const opsift_tensor *above = &VECTOR(t, OPSIFT_INT64, 0, 3, 2)->view;
    const opsift_tensor *below = &VECTOR(t, OPSIFT_INT64, 0, -4, 2)->view;
    const opsift_tensor *square = &zeros(t, OPSIFT_INT64, SHAPE(1, 1))->view;
    const opsift_tensor *one = OPSIFT_INT(1);
    opsift_tensor *out = &VECTOR(t, OPSIFT_INT64, 9, 9, 9)->view;

    REJECTS(t, opsift_index_fill_(c, matrix, 0, above, one), OPSIFT_ERROR_INDEX, "index", "3");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, below, one), OPSIFT_ERROR_INDEX, "-4", "3");
    REJECTS(t, opsift_index_fill(c, above, 0, below, one, out), OPSIFT_ERROR_INDEX, "-4");
    REJECTS(t, opsift_index_fill(c, above, 0, below, one, &unallocated(t)->view),
            OPSIFT_ERROR_INDEX, "-4");
    REJECTS(t, opsift_index_fill_(c, matrix, 2, first, one), OPSIFT_ERROR_INDEX, "dim", "2");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, narrow, one), OPSIFT_ERROR_TYPE, "int32");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, square, one), OPSIFT_ERROR_VALUE, "index");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, first, narrow), OPSIFT_ERROR_VALUE, "value");
    REJECTS(t, opsift_index_fill_(c, narrow, 0, first, OPSIFT_INT(1LL << 31)), OPSIFT_ERROR_VALUE,
            "2147483648");
    REJECTS(t, opsift_index_fill_(c, first, 0, first, one), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_index_fill_(c, NULL, 0, first, one), OPSIFT_ERROR_PARAMETER, "target");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, NULL, one), OPSIFT_ERROR_PARAMETER, "index");
    REJECTS(t, opsift_index_fill_(c, matrix, 0, first, NULL), OPSIFT_ERROR_PARAMETER, "value");
}

/* The check is vectorised and threaded, so one bad index must be seen at any position. */
static void index_fill_finds_any_bad_index(trial *t) {
    const int64_t bad_indices[] = {5, -6, INT64_MAX, INT64_MIN, (int64_t)1 << 32};
    const opsift_tensor *target = &zeros(t, OPSIFT_FLOAT32, SHAPE(5))->view;
    array *indices = new_array(&t->memory, OPSIFT_INT64, SHAPE(100000));
    for (int64_t count = 1; count <= indices->count; count += count < 70 ? 1 : 3 * count) {
        opsift_tensor index = {
            .data = indices->bytes, .dtype = OPSIFT_INT64, .ndim = 1, .shape = &count};
        for (int64_t i = 0; i < COUNT_OF(bad_indices); i++) {
            int64_t *victim = int64s(indices) + (i ? choose_below(t->choices, count) : count - 1);
            *victim = bad_indices[i];
            t->own_context.threads = choose_threads(t->choices);
            REJECTS(t, opsift_index_fill_(t->context, target, 0, &index, OPSIFT_INT(1)),
                    OPSIFT_ERROR_INDEX, "index");
            *victim = 0;
        }
    }
}

SUITE(index_fill,
      .random_cases = TESTS({"index_fill", index_fill_case},
                            {"index_fill", index_fill_in_place_case}),
      .examples = TESTS({"index_fill", index_fill_takes_an_expanded_target},
                        {"index_fill", index_fill_reaches_distant_slices},
                        {"index_fill", index_fill_rejects},
                        {"index_fill", index_fill_finds_any_bad_index}));
