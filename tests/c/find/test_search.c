/* searchsorted, bucketize and isin */
#include "cpu/order/keys/hash.h"
#include "order/ranking.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

static long double value_at(const array *elements, int64_t position) {
    return load_number(elements->dtype, element_at(elements, position)).real;
}

/* A 0-d float is rounded to the floats beside it, unless it would overflow. */
static const array *as_compared(trial *t, const operand *own, const operand *other) {
    const array *elements = own->contents;
    const bool yields = other->view.ndim > 0 || (own->view.is_number && !other->view.is_number);
    if (own->view.ndim > 0 || !yields || !is_kind(elements->dtype, KIND_FLOAT) ||
        !is_kind(other->contents->dtype, KIND_FLOAT))
        return elements;
    const array *rounded = cast_array(&t->memory, elements, other->contents->dtype);
    return isfinite(value_at(rounded, 0)) ? rounded : elements;
}

/* Values of which about half are casts of those in `known`, so that they tie or nearly do. */
static operand *draw_values(trial *t, const char *name, const array *known, shape of) {
    const opsift_dtype dtype =
        one_in(t->choices, 3) ? choose_dtype(t->choices, KINDS_ORDERED) : known->dtype;
    array *values = draw_array(t, dtype, of);
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; known->count > 0 && i < values->count; i += choose_between(&bulk, 1, 3))
        store_number(
            dtype, element_at(values, i),
            load_number(known->dtype, element_at(known, choose_below(&bulk, known->count))));
    operand *input = input_in_any_layout(t, name, values);
    if (of.ndim == 0 && one_in(t->choices, 2))
        make_number(input);
    return input;
}

static int64_t draw_count(trial *t) {
    const int64_t most = t->plan.max_elements > 0 ? t->plan.max_elements : 1;
    return choose_between(t->choices, 0, choose_near_power_of_two(t->choices, most));
}

/* ---- searchsorted and bucketize -------------------------------------------------------------- */

static array *naive_search(trial *t, const array *ordered, const array *values, bool right) {
    array *places = new_array(&t->memory, OPSIFT_INT64, values->shape);
    const int last = ordered->shape.ndim - 1;
    const int64_t length = ordered->shape.sizes[last];
    for (int64_t i = 0; i < values->count; i++) {
        const int64_t start = last > 0 ? i / values->shape.sizes[last] * length : 0;
        const long double value = value_at(values, i);
        int64_t low = 0;
        for (int64_t high = length; low < high;) {
            const int64_t middle = (low + high) / 2;
            const long double boundary = value_at(ordered, start + middle);
            if (right ? !ranks_below(value, boundary) : ranks_below(boundary, value))
                low = middle + 1;
            else
                high = middle;
        }
        int64s(places)[i] = low;
    }
    return places;
}

typedef enum arrangement { SORTED, WITH_SORTER, UNSORTED } arrangement;

static void check_search(trial *t, array *drawn, shape value_shape, arrangement kind) {
    const bool is_bucketize = strcmp(t->operator_name, "bucketize") == 0;
    const int last = drawn->shape.ndim - 1;
    array *order = stable_argsort(&t->memory, drawn, last, false);
    array *ordered = kind == UNSORTED ? drawn : take_along(&t->memory, drawn, last, order);
    operand *boundaries = input_in_any_layout(t, is_bucketize ? "boundaries" : "sorted_sequence",
                                              kind == SORTED ? ordered : drawn);
    operand *sorter = kind == WITH_SORTER ? input_in_any_layout(t, "sorter", order) : NULL;
    operand *values = draw_values(t, is_bucketize ? "input" : "values", drawn, value_shape);
    const bool right = one_in(t->choices, 2), out_int32 = one_in(t->choices, 3);
    note("arrangement %d, right %d", kind, right);
    array *places = naive_search(t, ordered, as_compared(t, values, boundaries), right);
    operand *out = expect_output(
        t, "out", out_int32 ? cast_array(&t->memory, places, OPSIFT_INT32) : places, ROW_MAJOR);
    if (is_bucketize)
        RUN(t, opsift_bucketize(t->context, &values->view, &boundaries->view, out_int32, right,
                                &out->view));
    else
        RUN(t, opsift_searchsorted(t->context, &boundaries->view, &values->view, out_int32, right,
                                   sorter ? &sorter->view : NULL, &out->view));
}

static void searchsorted_case(trial *t) {
    const shape rows = draw_shape(t, 1);
    shape values = rows;
    const int64_t row_count = split_at(rows, rows.ndim - 1).outer;
    values.sizes[rows.ndim - 1] = draw_count(t) / (row_count > 0 ? row_count : 1);
    check_search(t, draw_array(t, choose_dtype(t->choices, KINDS_ORDERED), rows), values,
                 (arrangement)choose_below(t->choices, UNSORTED + 1));
}

static void bucketize_case(trial *t) {
    array *drawn = draw_array(t, choose_dtype(t->choices, KINDS_ORDERED), SHAPE(draw_count(t)));
    check_search(t, drawn, one_in(t->choices, 8) ? SHAPE_0D : draw_shape(t, 0),
                 one_in(t->choices, 5) ? UNSORTED : SORTED);
}

/* One tree that all workers build, rows that they divide, whole rows for each, and bisection. */
static void check_large_search(trial *t, int64_t variant) {
    const int64_t sizes[][3] = {{1, 50021, 7001}, {2, 300, 10007}, {301, 70, 50}, {9001, 5, 1}};
    const int64_t *size = sizes[variant];
    array *drawn = distinct_array(t, OPSIFT_INT64, SHAPE(size[0], size[1]));
    check_search(t, drawn, SHAPE(size[0], size[2]), variant % 2 ? SORTED : WITH_SORTER);
}

static void search_on_many_workers(trial *t) {
    run_on_each_thread_count(t, check_large_search, 4);
}

static void check_places(trial *t, const operand *boundaries, const opsift_tensor *values,
                         bool right, const operand *expected) {
    opsift_tensor out = {0};
    CHECK(opsift_searchsorted(t->context, &boundaries->view, values, false, right, NULL, &out) ==
          OPSIFT_OK);
    CHECK(memcmp(out.data, expected->view.data, (size_t)expected->contents->count * 8) == 0);
    opsift_free(&out);
}

/* Known answers, which check the reference as well. */
static void search_ranks_exact_values(trial *t) {
    t->own_context.outputs = (opsift_factory){0};
    check_places(t, VECTOR(t, OPSIFT_FLOAT32, 2, 4, NAN, NAN),
                 &VECTOR(t, OPSIFT_FLOAT32, 3, 5, INFINITY, NAN)->view, false,
                 VECTOR(t, OPSIFT_INT64, 1, 2, 2, 2));
    check_places(t, VECTOR(t, OPSIFT_INT64, 0, 1, 2), &VECTOR(t, OPSIFT_FLOAT32, NAN, 1)->view,
                 false, VECTOR(t, OPSIFT_INT64, 3, 1));
    check_places(t, VECTOR(t, OPSIFT_UINT8, 0, 44, 255), OPSIFT_INT(300), false,
                 VECTOR(t, OPSIFT_INT64, 3));
    check_places(t, VECTOR(t, OPSIFT_FLOAT16, 2048), &VECTOR(t, OPSIFT_INT32, 2049)->view, false,
                 VECTOR(t, OPSIFT_INT64, 1));
    check_places(t, VECTOR(t, OPSIFT_UINT64, 0, 0x1p63), &VECTOR(t, OPSIFT_INT64, -1, 5)->view,
                 true, VECTOR(t, OPSIFT_INT64, 0, 1));
    check_places(t, VECTOR(t, OPSIFT_FLOAT64, 0x1p63), OPSIFT_INT(INT64_MAX), true,
                 VECTOR(t, OPSIFT_INT64, 0));
    check_places(t, VECTOR(t, OPSIFT_FLOAT32, 0.1), OPSIFT_REAL(0.1), true,
                 VECTOR(t, OPSIFT_INT64, 1));
}

static void searchsorted_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *row = &VECTOR(t, OPSIFT_INT64, 0, 1, 3)->view;
    const opsift_tensor *rows = &zeros(t, OPSIFT_INT64, SHAPE(2, 3))->view;
    const opsift_tensor *unordered = &zeros(t, OPSIFT_COMPLEX64, SHAPE(3))->view;
    const opsift_tensor long_row = {row->data,      OPSIFT_INT64,         1, (int64_t[]){INT32_MAX},
                                    (int64_t[]){0}, .device = row->device};
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_searchsorted(c, row, row, false, false, row, out), OPSIFT_ERROR_INDEX,
            "sorter", "3");
    REJECTS(t, opsift_searchsorted(c, row, row, false, false, rows, out), OPSIFT_ERROR_VALUE,
            "sorter");
    REJECTS(t, opsift_searchsorted(c, rows, row, false, false, NULL, out), OPSIFT_ERROR_VALUE,
            "(2, 3)");
    REJECTS(t, opsift_searchsorted(c, OPSIFT_INT(1), row, false, false, NULL, out),
            OPSIFT_ERROR_VALUE, "sorted_sequence");
    REJECTS(t, opsift_searchsorted(c, row, unordered, false, false, NULL, out), OPSIFT_ERROR_TYPE,
            "values", "complex64");
    REJECTS(t, opsift_searchsorted(c, &long_row, row, true, false, NULL, out), OPSIFT_ERROR_VALUE,
            "out_int32");
}

/* ---- isin ------------------------------------------------------------------------------------ */

static int compare_numbers(const void *a, const void *b) {
    const long double x = *(const long double *)a, y = *(const long double *)b;
    return ranks_below(y, x) - ranks_below(x, y);
}

static void check_isin(trial *t, array *members, shape of) {
    operand *tests = input_in_any_layout(t, "test_elements", members);
    operand *elements = draw_values(t, "elements", members, of);
    const array *set = as_compared(t, tests, elements), *sought = as_compared(t, elements, tests);
    long double *ordered = checked_calloc((size_t)(set->count + 1) * sizeof *ordered);
    for (int64_t i = 0; i < set->count; i++)
        ordered[i] = value_at(set, i);
    qsort(ordered, (size_t)set->count, sizeof *ordered, compare_numbers);
    const bool invert = one_in(t->choices, 2);
    array *expected = new_array(&t->memory, OPSIFT_BOOL, of);
    for (int64_t i = 0; i < sought->count; i++) {
        const long double value = value_at(sought, i);
        const bool is_member = !isnan(value) && bsearch(&value, ordered, (size_t)set->count,
                                                        sizeof *ordered, compare_numbers);
        expected->bytes[i] = is_member != invert;
    }
    free(ordered);
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    RUN(t, opsift_isin(t->context, &elements->view, &tests->view, invert, &out->view));
}

static void isin_case(trial *t) {
    const shape members = one_in(t->choices, 8) ? SHAPE_0D : SHAPE(draw_count(t));
    check_isin(t, draw_array(t, choose_dtype(t->choices, KINDS_ORDERED), members),
               one_in(t->choices, 8) ? SHAPE_0D : draw_shape(t, 0));
}

/* A bitmap, a dictionary, and keys that all have one hash, which only the tree can take. */
static void check_large_isin(trial *t, int64_t variant) {
    array *members = distinct_array(t, variant == 0 ? OPSIFT_FLOAT16 : OPSIFT_INT64, SHAPE(300));
    for (int64_t i = 0; variant == 2 && i < members->count; i++) {
        const uint32_t high = (uint32_t)members->count - (uint32_t)i;
        int64s(members)[i] = (int64_t)((uint64_t)high << 32 | high * HASH_FOLDING_FACTOR);
        CHECK(hash_of((uint64_t)int64s(members)[i]) == 0);
    }
    check_isin(t, members, SHAPE(40009));
}

static void isin_in_each_form(trial *t) {
    run_on_each_thread_count(t, check_large_isin, 3);
}

SUITE(search,
      .random_cases = TESTS({"searchsorted", searchsorted_case}, {"bucketize", bucketize_case},
                            {"isin", isin_case}),
      .examples = TESTS({"searchsorted", search_ranks_exact_values},
                        {"searchsorted", searchsorted_rejects},
                        {"searchsorted", search_on_many_workers}, {"isin", isin_in_each_form}),
      .cpu_only = OPERATORS("searchsorted", "bucketize", "isin"));
