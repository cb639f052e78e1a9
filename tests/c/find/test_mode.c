/* mode */
#include "order/ordering.h"

#include <math.h>

/* The end of the first longest run in each line's stable sort. Each NaN is a run of its own, and
 * a line of nothing else gives its last. */
static array *naive_mode_indices(trial *t, const array *elements, int dim) {
    const split rows = split_at(elements->shape, dim);
    const int64_t *order = int64s(stable_argsort(&t->memory, elements, dim, false));
    array *indices = new_array(&t->memory, OPSIFT_INT64, reduced_shape(elements->shape, dim, true));
    for (int64_t row = 0; row < indices->count; row++) {
        long double previous = NAN;
        int64s(indices)[row] = rows.size - 1;
        for (int64_t i = 0, run = 0, longest = 0; i < rows.size; i++) {
            const int64_t index = order[position_in_row(rows, row, i)];
            const uint8_t *element = element_at(elements, position_in_row(rows, row, index));
            const long double own = load_number(elements->dtype, element).real;
            run = own == previous ? run + 1 : 1;
            previous = own;
            if (run > longest && !isnan(own)) {
                longest = run;
                int64s(indices)[row] = index;
            }
        }
    }
    return indices;
}

static void check_mode(trial *t, operand *input, int dim) {
    const array *elements = input->contents;
    const bool keepdim = one_in(t->choices, 2);
    const shape result = reduced_shape(elements->shape, dim, keepdim);
    const array *positions = naive_mode_indices(t, elements, dim);
    const array *modes =
        with_canonical_bools(&t->memory, take_along(&t->memory, elements, dim, positions));
    operand *values = expect_output(t, "values", reshaped(&t->memory, modes, result), ROW_MAJOR);
    operand *indices =
        expect_output(t, "indices", reshaped(&t->memory, positions, result), ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, elements->shape.ndim);
    RUN(t, opsift_mode(t->context, &input->view, dim, keepdim, &values->view, &indices->view));
}

static void mode_case(trial *t) {
    shape of = draw_shape(t, 0);
    const int dim = draw_dim(t, of);
    of.sizes[dim] += of.sizes[dim] == 0;
    check_mode(t, draw_input_with_strays(t, choose_dtype(t->choices, KINDS_ORDERED), of), dim);
}

/* The longest lines that are counted in lanes, the shortest that are not, and lines for teams. */
static void mode_of_large_lines(trial *t) {
    const line_size sizes[] = {{OPSIFT_BOOL, 300, 126},
                               {OPSIFT_INT8, 70, 127},
                               {OPSIFT_FLOAT32, 1, 60001},
                               {OPSIFT_FLOAT64, 2, 30001}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], check_mode);
}

static void nans_do_not_spoil_mode(trial *t) {
    const opsift_tensor *input = &VECTOR(t, OPSIFT_FLOAT64, 3, NAN, 1, 3, NAN, 1, 3)->view;
    opsift_tensor value = zeros(t, OPSIFT_FLOAT64, SHAPE_0D)->view;
    opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    CHECK(opsift_mode(t->context, input, 0, false, &value, &index) == OPSIFT_OK);
    CHECK(*(double *)value.data == 3 && *(int64_t *)index.data == 6);
}

static void mode_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    REJECTS(t, opsift_mode(c, a.no_rows, 0, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "empty");
    REJECTS(t, opsift_mode(c, a.row, 1, false, a.values, a.indices), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_mode(c, a.unordered, 0, false, a.values, a.indices), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_mode(c, a.row, 0, false, a.values, NULL), OPSIFT_ERROR_PARAMETER, "indices");
}

SUITE(mode, .random_cases = TESTS({"mode", mode_case}),
      .examples = TESTS({"mode", nans_do_not_spoil_mode}, {"mode", mode_of_large_lines},
                        {"mode", mode_rejects}),
      .cpu_only = OPERATORS("mode"));
