/* max, min, argmax, argmin, aminmax, cummax and cummin */
#include "order/ordering.h"

#include <math.h>

static long double number_at(const array *elements, int64_t position) {
    return load_number(elements->dtype, element_at(elements, position)).real;
}

static bool beats(long double challenger, long double leader, bool largest) {
    if (isnan(challenger) || isnan(leader))
        return !isnan(leader);
    return largest ? challenger > leader : challenger < leader;
}

/* The index of each line's first extreme. If it is running, that of the last at each position. */
static array *naive_indices(trial *t, const array *elements, int dim, bool largest,
                            bool is_running) {
    const split rows = split_at(elements->shape, dim);
    array *indices =
        new_array(&t->memory, OPSIFT_INT64,
                  is_running ? elements->shape : reduced_shape(elements->shape, dim, true));
    for (int64_t row = 0; row < rows.outer * rows.inner; row++) {
        long double leader = 0;
        for (int64_t i = 0, index = 0; i < rows.size; i++) {
            const long double own = number_at(elements, position_in_row(rows, row, i));
            if (i == 0 ||
                (is_running ? !beats(leader, own, largest) : beats(own, leader, largest))) {
                leader = own;
                index = i;
            }
            int64s(indices)[is_running ? position_in_row(rows, row, i) : row] = index;
        }
    }
    return indices;
}

typedef struct extremes {
    array *values, *indices;
} extremes;

static extremes naive_extremes(trial *t, const array *elements, int dim, bool keepdim,
                               bool largest) {
    const shape result = reduced_shape(elements->shape, dim, keepdim);
    if (dim == OPSIFT_ALL_DIMS) {
        elements = reshaped(&t->memory, elements, SHAPE(elements->count));
        dim = 0;
    }
    const array *indices = naive_indices(t, elements, dim, largest, false);
    const array *values =
        with_canonical_bools(&t->memory, take_along(&t->memory, elements, dim, indices));
    return (extremes){reshaped(&t->memory, values, result), reshaped(&t->memory, indices, result)};
}

/* Without an index, the whole tensor is taken in memory order, which may give another NaN. */
static operand *expect_values_alone(trial *t, const char *name, array *values, int dim) {
    values->bits_unspecified |= dim == OPSIFT_ALL_DIMS;
    return expect_output(t, name, values, ROW_MAJOR);
}

/* Calls the trial's operator. */
static void check_reduction(trial *t, operand *input, int dim) {
    const char *name = t->operator_name;
    const bool keepdim = one_in(t->choices, 2), largest = strstr(name, "max") != NULL;
    const opsift_tensor *x = &input->view;
    const extremes expected = naive_extremes(t, input->contents, dim, keepdim, largest);
    const int given = dim == OPSIFT_ALL_DIMS ? dim : maybe_negative_dim(t, dim, x->ndim);
    if (strcmp(name, "aminmax") == 0) {
        array *smallest = naive_extremes(t, input->contents, dim, keepdim, false).values;
        operand *min = expect_values_alone(t, "min", smallest, dim);
        operand *max = expect_values_alone(t, "max", expected.values, dim);
        RUN(t, opsift_aminmax(t->context, x, given, keepdim, &min->view, &max->view));
    } else if (strstr(name, "arg")) {
        operand *indices = expect_output(t, "indices", expected.indices, ROW_MAJOR);
        RUN(t, (largest ? opsift_argmax : opsift_argmin)(t->context, x, given, keepdim,
                                                         &indices->view));
    } else if (one_in(t->choices, 4)) {
        operand *values = expect_values_alone(t, "values", expected.values, dim);
        RUN(t, (largest ? opsift_max : opsift_min)(t->context, x, given, keepdim, &values->view,
                                                   NULL));
    } else {
        operand *values = expect_output(t, "values", expected.values, ROW_MAJOR);
        operand *indices = expect_output(t, "indices", expected.indices, ROW_MAJOR);
        RUN(t, (largest ? opsift_max : opsift_min)(t->context, x, given, keepdim, &values->view,
                                                   &indices->view));
    }
}

static void check_running(trial *t, operand *input, int dim) {
    const bool largest = strcmp(t->operator_name, "cummax") == 0;
    array *positions = naive_indices(t, input->contents, dim, largest, true);
    array *taken = take_along(&t->memory, input->contents, dim, positions);
    operand *values =
        expect_output(t, "values", with_canonical_bools(&t->memory, taken), ROW_MAJOR);
    operand *indices = expect_output(t, "indices", positions, ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, input->view.ndim);
    RUN(t, (largest ? opsift_cummax : opsift_cummin)(t->context, &input->view, dim, &values->view,
                                                     &indices->view));
}

/* Which zero of a whole tensor comes first depends on its layout, so it gets only one kind. */
static array *without_negative_zeros(array *elements) {
    for (int64_t i = 0; i < elements->count; i++)
        if (!is_nonzero(elements->dtype, element_at(elements, i)))
            store_bits(element_at(elements, i), elements->width, 0);
    return elements;
}

static void reduction_case(trial *t) {
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_ORDERED);
    if (one_in(t->choices, 5)) {
        array *elements = draw_array_with_strays(t, dtype, draw_nonempty_shape(t, 0));
        check_reduction(t, input_in_any_layout(t, "input", without_negative_zeros(elements)),
                        OPSIFT_ALL_DIMS);
        return;
    }
    shape of = draw_shape(t, 0);
    const int dim = draw_dim(t, of);
    of.sizes[dim] += of.sizes[dim] == 0;
    check_reduction(t, draw_input_with_strays(t, dtype, of), dim);
}

static void running_case(trial *t) {
    const shape of = draw_shape(t, 0);
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_ORDERED);
    check_running(t, draw_input_with_strays(t, dtype, of), draw_dim(t, of));
}

/* Many groups, steps that outgrow their lanes, and lines that workers cut into pieces. */
static void large_lines(trial *t) {
    const bool is_running = strstr(t->operator_name, "cum") != NULL;
    const int64_t scale = is_running ? 1 : 3;
    const line_size sizes[] = {{OPSIFT_UINT8, 1100, 300},
                               {OPSIFT_FLOAT64, 1, 70001 * scale},
                               {OPSIFT_INT64, 3, 24001 * scale},
                               {OPSIFT_FLOAT64, 19, 4001 * scale}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], is_running ? check_running : check_reduction);
}

/* Columns of int16 whose only 1 lies before, at and past the last step that such a lane holds. */
static void positions_outgrow_16_bits(trial *t) {
    enum { ROWS = 65600, COLS = 40, FIRST = 65515 };
    array *elements = new_array(&t->memory, OPSIFT_INT16, SHAPE(ROWS, COLS));
    for (int64_t col = 0; col < COLS; col++)
        store_bits(element_at(elements, (FIRST + col) * COLS + col), 2, 1);
    const opsift_tensor input = view_of(elements);
    opsift_tensor indices = zeros(t, OPSIFT_INT64, SHAPE(COLS))->view;
    for (int tasks = 1; tasks <= MANY_TASKS; tasks *= 8) {
        const opsift_context context = {.threads = shuffled_tasks(t->choices, tasks)};
        CHECK(opsift_argmax(&context, &input, 0, false, &indices) == OPSIFT_OK);
        for (int64_t col = 0; col < COLS; col++)
            CHECK(((int64_t *)indices.data)[col] == FIRST + col);
    }
}

/* Known answers, which check the reference's rules as well. */
static void first_nan_wins_and_zeros_tie(trial *t) {
    const opsift_tensor *nans = &VECTOR(t, OPSIFT_FLOAT32, 1, NAN, 5, -NAN)->view;
    const opsift_tensor *both_zeros = &VECTOR(t, OPSIFT_FLOAT32, -0.0, 0.0)->view;
    opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    const int64_t *found = index.data;
    CHECK(opsift_argmax(t->context, nans, 0, false, &index) == OPSIFT_OK && *found == 1);
    CHECK(opsift_argmax(t->context, both_zeros, 0, false, &index) == OPSIFT_OK && *found == 0);
    CHECK(opsift_argmin(t->context, nans, 0, false, &index) == OPSIFT_OK && *found == 1);
}

static void last_tie_and_each_later_nan_win(trial *t) {
    const opsift_tensor *input = &VECTOR(t, OPSIFT_FLOAT32, 3, 3, 1, NAN, 9, NAN)->view;
    const int64_t expected[] = {0, 1, 1, 3, 3, 5};
    opsift_tensor values = zeros(t, OPSIFT_FLOAT32, SHAPE(6))->view;
    opsift_tensor indices = zeros(t, OPSIFT_INT64, SHAPE(6))->view;
    CHECK(opsift_cummax(t->context, input, 0, &values, &indices) == OPSIFT_OK);
    CHECK(memcmp(indices.data, expected, sizeof expected) == 0);
}

static void max_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    REJECTS(t, opsift_max(c, a.no_rows, 0, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "empty");
    REJECTS(t, opsift_max(c, a.no_rows, OPSIFT_ALL_DIMS, false, a.values, a.indices),
            OPSIFT_ERROR_INDEX, "empty");
    REJECTS(t, opsift_max(c, a.row, 1, false, a.values, a.indices), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_max(c, a.unordered, 0, false, a.values, a.indices), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_max(c, a.row, 0, false, NULL, a.indices), OPSIFT_ERROR_PARAMETER, "values");
}

static void cummax_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    REJECTS(t, opsift_cummax(c, a.row, OPSIFT_ALL_DIMS, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "dim");
    REJECTS(t, opsift_cummax(c, a.unordered, 0, a.values, a.indices), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_cummax(c, a.row, 0, a.row, a.indices), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_cummax(c, a.row, 0, a.values, NULL), OPSIFT_ERROR_PARAMETER, "indices");
}

SUITE(extremes,
      .random_cases = TESTS({"max", reduction_case}, {"min", reduction_case},
                            {"argmax", reduction_case}, {"argmin", reduction_case},
                            {"aminmax", reduction_case}, {"cummax", running_case},
                            {"cummin", running_case}),
      .examples = TESTS({"argmax", first_nan_wins_and_zeros_tie},
                        {"argmax", positions_outgrow_16_bits}, {"min", large_lines},
                        {"aminmax", large_lines}, {"cummax", large_lines},
                        {"cummax", last_tie_and_each_later_nan_win}, {"max", max_rejects},
                        {"cummax", cummax_rejects}),
      .cpu_only = OPERATORS("max", "min", "argmax", "argmin", "aminmax", "cummax", "cummin"));
