/* kthvalue */
#include "order/ordering.h"
#include "support/reference/patterns.h"

#include <math.h>

void check_kthvalue(trial *t, const operand *input, int64_t k, int dim, bool keepdim) {
    const array *elements = input->contents;
    split rows = split_at(elements->shape, dim);
    shape result = reduced_shape(elements->shape, dim, keepdim);
    array *kth_values = new_array(&t->memory, elements->dtype, result);
    array *kth_indices = new_array(&t->memory, OPSIFT_INT64, result);
    const int64_t *order = int64s(stable_argsort(&t->memory, elements, dim, false));
    for (int64_t row = 0; row < kth_values->count; row++) {
        int64_t index = order[position_in_row(rows, row, k - 1)];
        int64s(kth_indices)[row] = index;
        assign(kth_values, row, elements, position_in_row(rows, row, index));
    }

    note("k %lld, keepdim %d", (long long)k, keepdim);
    operand *values = expect_output(t, "values", kth_values, ROW_MAJOR);
    operand *indices = expect_output(t, "indices", kth_indices, ROW_MAJOR);
    dim = maybe_negative_dim(t, dim, elements->shape.ndim);
    RUN(t,
        opsift_kthvalue(t->context, &input->view, k, dim, keepdim, &values->view, &indices->view));
}

static void kthvalue_case(trial *t) {
    shape of = draw_shape(t, 0);
    int dim = draw_dim(t, of);
    of.sizes[dim] += of.sizes[dim] == 0;
    operand *input = draw_input(t, "input", choose_dtype(t->choices, KINDS_REAL), of);
    int64_t k = draw_k(t, split_at(of, dim).size);
    check_kthvalue(t, input, k, dim, one_in(t->choices, 2));
}

/* The algorithm changes at these lengths, which random shapes hit too seldom. */
static void kthvalue_around_thresholds(trial *t) {
    const int64_t thresholds[] = {128, 8192};
    const test entry = {"kthvalue", kthvalue_case};
    for (int64_t i = 0; i < COUNT_OF(thresholds); i++)
        for (int64_t length = thresholds[i] - 1; length <= thresholds[i] + 1; length++)
            for (int64_t rows = 1; rows <= 6; rows++)
                run_test(&entry, t->choices, (trial_plan){length, rows * length, NO_FAULTS});
}

static void kthvalue_needs_little_scratch(trial *t) {
    const opsift_dtype dtypes[] = {OPSIFT_INT8, OPSIFT_BFLOAT16, OPSIFT_FLOAT32, OPSIFT_FLOAT64};
    const int64_t length = 1 << 20;
    for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
        opsift_dtype dtype = dtypes[choose_below(t->choices, COUNT_OF(dtypes))];
        array *row = new_array(&t->memory, dtype, SHAPE(length));
        fill_with_pattern(t->choices, row, kind);
        opsift_tensor input = view_of(row);
        opsift_tensor value = zeros(t, dtype, SHAPE_0D)->view;
        opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
        t->own_context.threads = choose_threads(t->choices);
        t->ledger.peak_bytes = 0;
        CHECK(opsift_kthvalue(t->context, &input, length / 2, 0, false, &value, &index) ==
              OPSIFT_OK);
        const size_t for_workers = (size_t)t->own_context.threads.count * 16384;
        CHECK_THAT(t->ledger.peak_bytes < (size_t)length * row->width / 4 + for_workers,
                   "%zu bytes of scratch for %s, %s", t->ledger.peak_bytes, DTYPES[dtype].name,
                   pattern_name(kind));
    }
}

/* Known answers, which check the reference's order as well. */
static void kthvalue_ranks_zeros_and_nans(trial *t) {
    const opsift_tensor *input =
        &VECTOR(t, OPSIFT_FLOAT32, -NAN, 0.0, INFINITY, -0.0, NAN, -1, 0.0)->view;
    const int64_t stable_order[] = {5, 1, 3, 6, 2, 0, 4};
    opsift_tensor value = zeros(t, OPSIFT_FLOAT32, SHAPE_0D)->view;
    opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    for (int64_t k = 1; k <= COUNT_OF(stable_order); k++) {
        CHECK(opsift_kthvalue(t->context, input, k, 0, false, &value, &index) == OPSIFT_OK);
        CHECK(*(int64_t *)index.data == stable_order[k - 1]);
        CHECK(*(uint32_t *)value.data == ((uint32_t *)input->data)[stable_order[k - 1]]);
    }
}

static void kthvalue_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);
    opsift_tensor *given = &zeros(t, OPSIFT_INT64, SHAPE_0D)->view;

    REJECTS(t, opsift_kthvalue(c, a.row, 4, 0, false, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "k ", "4");
    REJECTS(t, opsift_kthvalue(c, a.row, 0, 0, false, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "k ", "0");
    REJECTS(t, opsift_kthvalue(c, a.row, INT64_MIN, 0, false, a.values, a.indices),
            OPSIFT_ERROR_VALUE, "-9223372036854775808");
    REJECTS(t, opsift_kthvalue(c, a.no_rows, 4, 1, false, a.values, a.indices), OPSIFT_ERROR_VALUE,
            "4");
    REJECTS(t, opsift_kthvalue(c, a.no_rows, 1, 0, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "dim");
    REJECTS(t, opsift_kthvalue(c, a.row, 1, 1, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "dim");
    REJECTS(t, opsift_kthvalue(c, a.row, 1, -2, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "-2");
    REJECTS(t, opsift_kthvalue(c, a.unordered, 1, 0, false, a.values, a.indices), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_kthvalue(c, a.row, 1, 0, false, given, given), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_kthvalue(c, a.row, 1, 0, false, a.values, a.values), OPSIFT_ERROR_VALUE,
            "overlap");
    REJECTS(t, opsift_kthvalue(c, NULL, 1, 0, false, a.values, a.indices), OPSIFT_ERROR_PARAMETER,
            "input");
    REJECTS(t, opsift_kthvalue(c, a.row, 1, 0, false, a.values, NULL), OPSIFT_ERROR_PARAMETER,
            "indices");
}

SUITE(kthvalue, .random_cases = TESTS({"kthvalue", kthvalue_case}),
      .examples = TESTS({"kthvalue", kthvalue_ranks_zeros_and_nans}, {"kthvalue", kthvalue_rejects},
                        {"kthvalue", kthvalue_around_thresholds},
                        {"kthvalue", kthvalue_needs_little_scratch}));
