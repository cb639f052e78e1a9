/* unique and unique_consecutive */
#include "order/ordering.h"

#include <math.h>

static bool slices_are_equal(const array *elements, split rows, int64_t a, int64_t b) {
    for (int64_t row = 0; row < rows.outer * rows.inner; row++)
        if (load_number(elements->dtype, element_at(elements, position_in_row(rows, row, a)))
                .real !=
            load_number(elements->dtype, element_at(elements, position_in_row(rows, row, b))).real)
            return false;
    return true;
}

typedef struct distinct {
    array *values, *inverse, *counts;
} distinct;

static distinct find_distinct(arena *memory, const array *elements, int dim, bool consecutive) {
    const split rows = split_at(elements->shape, dim);
    const int64_t *order = consecutive ? NULL : stable_order_of_slices(memory, elements, dim);
    array *inverse = new_array(memory, OPSIFT_INT64, SHAPE(rows.size));
    array *counts = new_array(memory, OPSIFT_INT64, SHAPE(rows.size));
    array *firsts = new_array(memory, OPSIFT_INT64, SHAPE(rows.size));
    int64_t found = 0;
    for (int64_t i = 0; i < rows.size; i++) {
        int64_t slice = order ? order[i] : i;
        if (found == 0 || !slices_are_equal(elements, rows, int64s(firsts)[found - 1], slice))
            int64s(firsts)[found++] = slice;
        int64s(inverse)[slice] = found - 1;
        int64s(counts)[found - 1]++;
    }
    counts->count = counts->shape.sizes[0] = firsts->count = found;

    shape result = elements->shape;
    result.sizes[dim] = found;
    shape along_dim = reduced_shape(result, OPSIFT_ALL_DIMS, true);
    along_dim.sizes[dim] = found;
    const array *indices = broadcast_array(memory, reshaped(memory, firsts, along_dim), result);
    return (distinct){take_along(memory, elements, dim, indices), inverse, counts};
}

static distinct find_distinct_elements(arena *memory, const array *elements, bool consecutive) {
    distinct found =
        find_distinct(memory, reshaped(memory, elements, SHAPE(elements->count)), 0, consecutive);
    found.inverse->shape = elements->shape;
    return found;
}

void check_unique_outputs(trial *t, const operand *input, int dim, bool consecutive,
                          bool wants_inverse, bool wants_counts) {
    const bool is_flat = dim == OPSIFT_ALL_DIMS;
    const distinct found = is_flat
                               ? find_distinct_elements(&t->memory, input->contents, consecutive)
                               : find_distinct(&t->memory, input->contents, dim, consecutive);
    t->operator_name = consecutive ? "unique_consecutive" : "unique";
    note("%s, inverse %d", t->operator_name, wants_inverse);
    opsift_tensor *values = &expect_output(t, "values", found.values, ANY_DENSE_ORDER)->view;
    opsift_tensor *inverse =
        wants_inverse ? &expect_output(t, "inverse", found.inverse, ROW_MAJOR)->view : NULL;
    opsift_tensor *counts =
        wants_counts ? &expect_output(t, "counts", found.counts, ROW_MAJOR)->view : NULL;
    dim = is_flat ? dim : maybe_negative_dim(t, dim, input->view.ndim);
    RUN(t, (consecutive ? opsift_unique_consecutive : opsift_unique)(t->context, &input->view, dim,
                                                                     values, inverse, counts));
}

void check_unique(trial *t, const operand *input, int dim, bool consecutive, bool wants_inverse) {
    check_unique_outputs(t, input, dim, consecutive, wants_inverse, !one_in(t->choices, 4));
}

static void any_unique(trial *t, operand *input, int dim) {
    const bool consecutive = one_in(t->choices, 4);
    check_unique(t, input, dim, consecutive, one_in(t->choices, 2));
}

static void any_flat_unique(trial *t, operand *input, int dim) {
    (void)dim;
    any_unique(t, input, OPSIFT_ALL_DIMS);
}

/* Most slices become copies of an earlier one, in all places but perhaps one, so that they tie over
 * many columns. */
static void unique_of_near_copies(trial *t, operand *input, int dim) {
    array *elements = cast_array(&t->memory, input->contents, input->view.dtype);
    const split rows = split_at(elements->shape, dim);
    const int64_t width = rows.outer * rows.inner;
    const int64_t reach = choose_near_power_of_two(t->choices, 1024);
    choices source = choices_for_bulk(t->choices);
    note("near copies of the last %d slices", (int)reach);
    for (int64_t i = 1; i < rows.size; i++) {
        int64_t original = i - 1 - choose_below(&source, i < reach ? i : reach);
        int64_t spared = choose_below(&source, 3 * width);
        for (int64_t row = 0; row < width; row++)
            if (row != spared)
                assign(elements, position_in_row(rows, row, i), elements,
                       position_in_row(rows, row, original));
    }
    any_unique(t, input_in_any_layout(t, "input", elements), dim);
}

static void unique_case(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ORDERED);
    if (one_in(t->choices, 2)) {
        any_unique(t, draw_input_with_strays(t, dtype, draw_shape(t, 0)), OPSIFT_ALL_DIMS);
        return;
    }
    shape of = draw_nonempty_shape(t, 1);
    int dim = draw_dim(t, of);
    of.sizes[dim] = one_in(t->choices, 30) ? 0 : of.sizes[dim];
    operand *input = draw_input_with_strays(t, dtype, of);
    /* unique_of_near_copies() makes a new input. Flaws would be injected into the unused one too,
     * and the call could not reject them. */
    if (t->plan.injects == FLAWED_ARGUMENTS || one_in(t->choices, 3))
        any_unique(t, input, dim);
    else
        unique_of_near_copies(t, input, dim);
}

/* Multiples of a power of two within a small range, zeros of both signs among them. */
static void unique_by_count_table(trial *t, operand *input, int dim) {
    array *elements = new_array(&t->memory, input->view.dtype, input->contents->shape);
    const int64_t range = one_in(t->choices, 2) ? 20 : 3000;
    const int shift = (int)choose_below(t->choices, 4);
    const uint64_t sign = (uint64_t)1 << (8 * elements->width - 1);
    choices source = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < elements->count; i++) {
        uint64_t bits = (uint64_t)choose_below(&source, range) << shift;
        if (one_in(&source, 2))
            bits = is_kind(elements->dtype, KIND_FLOAT) ? bits | sign : -bits;
        store_bits(element_at(elements, i), elements->width, bits);
    }
    any_flat_unique(t, input_in_any_layout(t, "input", elements), dim);
}

static void unique_at_each_size(trial *t) {
    const opsift_dtype dtypes[] = {OPSIFT_INT8, OPSIFT_BFLOAT16, OPSIFT_FLOAT32, OPSIFT_INT64};
    for (int64_t i = 0; i < COUNT_OF(dtypes); i++) {
        check_on_lines(t, (line_size){dtypes[i], 1, 23000}, any_flat_unique);
        check_on_lines(t, (line_size){dtypes[i], 1, 17000}, unique_by_count_table);
        check_on_lines(t, (line_size){dtypes[i], 130, 200}, unique_of_near_copies);
    }
    check_on_lines(t, (line_size){OPSIFT_UINT64, 3, 10000}, unique_of_near_copies);
}

/* A known answer, which checks the reference as well. */
static void nans_equal_nothing(trial *t) {
    const operand *input =
        tensor_of(t, OPSIFT_FLOAT32, SHAPE(5, 2), VALUES(3, 0, NAN, 0, 1, NAN, 3, -0.0, 1, NAN));
    const distinct found = find_distinct(&t->memory, input->contents, 0, false);
    check_arrays_match("inverse", found.inverse,
                       array_of(&t->memory, OPSIFT_INT64, SHAPE(5), VALUES(2, 3, 0, 2, 1)));
    check_unique(t, input, 0, false, true);
}

static void unique_rejects(trial *t) {
    const opsift_context *c = t->context;
    opsift_tensor *row = &VECTOR(t, OPSIFT_INT64, 4, 7, 1)->view;
    const opsift_tensor *no_rows = &zeros(t, OPSIFT_FLOAT32, SHAPE(0, 3))->view;
    const opsift_tensor *scalar = &zeros(t, OPSIFT_FLOAT32, SHAPE_0D)->view;
    const opsift_tensor *unordered = &zeros(t, OPSIFT_COMPLEX64, SHAPE(3))->view;
    opsift_tensor *values = &unallocated(t)->view;
    opsift_tensor *given = &zeros(t, OPSIFT_INT64, SHAPE(3))->view;

    REJECTS(t, opsift_unique(c, row, 1, values, NULL, NULL), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_unique(c, scalar, 0, values, NULL, NULL), OPSIFT_ERROR_INDEX, "0-d");
    REJECTS(t, opsift_unique_consecutive(c, no_rows, 1, values, NULL, NULL), OPSIFT_ERROR_VALUE,
            "unique_consecutive", "empty");
    REJECTS(t, opsift_unique(c, unordered, OPSIFT_ALL_DIMS, values, NULL, NULL), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_unique(c, row, 0, NULL, given, NULL), OPSIFT_ERROR_PARAMETER, "values");
    REJECTS(t, opsift_unique(c, row, 0, row, NULL, NULL), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_unique(c, row, 0, values, given, given), OPSIFT_ERROR_VALUE, "overlap");
}

SUITE(unique, .random_cases = TESTS({"unique", unique_case}),
      .examples = TESTS({"unique", nans_equal_nothing}, {"unique", unique_rejects},
                        {"unique", unique_at_each_size}),
      .cpu_only = OPERATORS("unique"));
