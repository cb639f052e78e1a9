/* Calls large enough to be shared among 64 tasks, by the kernels that sample, sort or partition
 * their input. The naive reference would take too long on these, so each result is held to that of
 * one thread, which the other suites hold to the reference. */
#include "support/reference/patterns.h"
#include "support/suite.h"

enum { ELEMENTS = 2100000, FEW_ROWS = 3, MOST_OUTPUTS = 3 };

typedef opsift_status operation(const opsift_context *c, const opsift_tensor *x,
                                opsift_tensor *out);

static opsift_status sort(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_sort(c, x, -1, true, &out[0], &out[1]);
}

static opsift_status sort_values(const opsift_context *c, const opsift_tensor *x,
                                 opsift_tensor *out) {
    return opsift_sort(c, x, -1, false, out, NULL);
}

static opsift_status topk(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_topk(c, x, x->shape[1] / 3, -1, true, false, &out[0], &out[1]);
}

static opsift_status nanmedian(const opsift_context *c, const opsift_tensor *x,
                               opsift_tensor *out) {
    return opsift_nanmedian(c, x, -1, false, &out[0], &out[1]);
}

static opsift_status unique(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_unique(c, x, OPSIFT_ALL_DIMS, &out[0], &out[1], &out[2]);
}

static opsift_status unique_slices(const opsift_context *c, const opsift_tensor *x,
                                   opsift_tensor *out) {
    return opsift_unique(c, x, 1, &out[0], &out[1], &out[2]);
}

static opsift_status argmax(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_argmax(c, x, -1, false, out);
}

static opsift_status cummin(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_cummin(c, x, -1, &out[0], &out[1]);
}

static opsift_status mode(const opsift_context *c, const opsift_tensor *x, opsift_tensor *out) {
    return opsift_mode(c, x, -1, false, &out[0], &out[1]);
}

static const struct large_call {
    const char *name;
    operation *run;
    opsift_dtype dtype;
    int64_t rows;
} CALLS[] = {
    {"sort", sort, OPSIFT_FLOAT32, 1},
    {"sort", sort, OPSIFT_INT64, FEW_ROWS},
    {"sort of values", sort_values, OPSIFT_FLOAT64, 1},
    {"topk", topk, OPSIFT_FLOAT64, 1},
    {"nanmedian", nanmedian, OPSIFT_FLOAT64, FEW_ROWS},
    {"unique", unique, OPSIFT_INT64, 1},
    {"unique slices", unique_slices, OPSIFT_INT32, 2},
    {"argmax", argmax, OPSIFT_INT64, 1},
    {"cummin", cummin, OPSIFT_INT64, 1},
    {"mode", mode, OPSIFT_FLOAT32, 1},
};

static void check_same_bytes(const opsift_tensor *a, const opsift_tensor *b) {
    CHECK(!a->data == !b->data);
    if (!a->data)
        return;
    CHECK(same_shape(shape_of(a), shape_of(b)));
    const size_t bytes = (size_t)element_count(shape_of(a)) * DTYPES[a->dtype].width;
    CHECK(memcmp(a->data, b->data, bytes) == 0);
}

/* Returns whether the call used every task. */
static bool check_call(trial *t, const struct large_call *call, pattern kind) {
    note("%s of %s, %s", call->name, DTYPES[call->dtype].name, pattern_name(kind));
    arena memory = {0};
    array *elements = new_array(&memory, call->dtype, SHAPE(call->rows, ELEMENTS / call->rows));
    fill_with_pattern(t->choices, elements, kind);
    const opsift_tensor input = view_of(elements);
    const opsift_context one = {.threads.count = 1};
    const opsift_context many = {.threads = shuffled_tasks(t->choices, MANY_TASKS),
                                 .memory = ledger_allocator(&t->ledger)};
    opsift_tensor expected[MOST_OUTPUTS] = {0}, actual[MOST_OUTPUTS] = {0};
    CHECK(call->run(&one, &input, expected) == OPSIFT_OK);
    CHECK(call->run(&many, &input, actual) == OPSIFT_OK);
    for (int i = 0; i < MOST_OUTPUTS; i++) {
        check_same_bytes(&actual[i], &expected[i]);
        opsift_free(&actual[i]);
        opsift_free(&expected[i]);
    }
    arena_release(&memory);
    return widest_shuffled_region() == MANY_TASKS;
}

static void many_tasks_give_the_result_of_one(trial *t) {
    int fully_shared = 0;
    for (int64_t i = 0; i < COUNT_OF(CALLS); i++)
        fully_shared +=
            check_call(t, &CALLS[i], one_in(t->choices, 2) ? PATTERN_MIXED : PATTERN_RANDOM_BITS);
    CHECK_THAT(2 * fully_shared > COUNT_OF(CALLS), "only %d used every task", fully_shared);
}

SUITE(many_tasks, .examples = TESTS({"many tasks", many_tasks_give_the_result_of_one}),
      .ignores_isa = true, .not_under_tsan = true);
