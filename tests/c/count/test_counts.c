/* count_nonzero along dimensions, any, all */
#include "support/reference/patterns.h"
#include "support/suite.h"

typedef enum question { COUNT, ANY, ALL, QUESTIONS } question;

static __typeof__(opsift_any) *const FUNCTIONS[] = {opsift_count_nonzero_along, opsift_any,
                                                    opsift_all};

/* `reduced` has a bit for each dimension. */
static array *naive_answers(trial *t, question asked, const array *input, uint64_t reduced,
                            bool keepdim) {
    shape kept = input->shape, result = SHAPE_0D;
    int64_t length = 1, strides[OPSIFT_MAX_DIMS];
    for (int dim = 0; dim < kept.ndim; dim++) {
        if (reduced >> dim & 1) {
            length *= kept.sizes[dim];
            kept.sizes[dim] = 1;
        }
        if (keepdim || !(reduced >> dim & 1))
            result.sizes[result.ndim++] = kept.sizes[dim];
    }
    dense_strides(kept, NULL, strides);
    for (int dim = 0; dim < kept.ndim; dim++)
        strides[dim] *= kept.sizes[dim] > 1;
    array *counts = new_array(&t->memory, OPSIFT_INT64, result);
    cursor at = {.shape = &input->shape, .strides = strides};
    for (int64_t i = 0; i < input->count; i++, advance(&at))
        int64s(counts)[at.offset] += is_nonzero(input->dtype, element_at(input, i));
    if (asked == COUNT)
        return counts;
    array *answers =
        new_array(&t->memory, input->dtype == OPSIFT_UINT8 ? OPSIFT_UINT8 : OPSIFT_BOOL, result);
    for (int64_t i = 0; i < counts->count; i++)
        answers->bytes[i] = asked == ANY ? int64s(counts)[i] > 0 : int64s(counts)[i] == length;
    return answers;
}

static void check_answers(trial *t, question asked, const operand *input, uint64_t reduced) {
    const int ndim = input->contents->shape.ndim;
    const bool keepdim = one_in(t->choices, 2);
    int64_t dims[OPSIFT_MAX_DIMS];
    int count = 0;
    for (int dim = 0; dim < ndim; dim++)
        if (reduced >> dim & 1)
            dims[count++] = maybe_negative_dim(t, dim, ndim);
    const bool lists_none = count == ndim && one_in(t->choices, 2);
    note("reduces the dims %s", print_list(dims, count).text);
    operand *out = expect_output(
        t, "out", naive_answers(t, asked, input->contents, reduced, keepdim), ROW_MAJOR);
    out->takes_any_dtype = asked != COUNT;
    RUN(t, FUNCTIONS[asked](t->context, &input->view, lists_none ? NULL : dims,
                            lists_none ? 0 : count, keepdim, &out->view));
}

/* All zeros or all ones but for a few, so that `any` and `all` have to look far. */
static array *with_few_exceptions(trial *t, opsift_dtype dtype, shape of, bool is_mostly_zero) {
    array *elements = new_array(&t->memory, dtype, of);
    memset(elements->bytes, !is_mostly_zero, (size_t)elements->count * elements->width);
    for (int64_t i = choose_below(t->choices, 6); i > 0 && elements->count > 0; i--)
        memset(element_at(elements, choose_below(t->choices, elements->count)), is_mostly_zero,
               elements->width);
    return elements;
}

static void random_case(trial *t, question asked) {
    const opsift_dtype dtype =
        choose_dtype(t->choices, one_in(t->choices, 2) ? KIND_BOOL : KINDS_CASTABLE);
    const shape of = draw_shape(t, 0);
    const operand *input =
        one_in(t->choices, 2)
            ? input_in_any_layout(t, "input", with_few_exceptions(t, dtype, of, asked == ANY))
            : draw_input(t, "input", dtype, of);
    check_answers(t, asked, input, choose_bits(t->choices, 8));
}

static void count_case(trial *t) {
    random_case(t, COUNT);
}

static void any_case(trial *t) {
    random_case(t, ANY);
}

static void all_case(trial *t) {
    random_case(t, ALL);
}

static const struct {
    shape of;
    uint64_t reduced;
    opsift_dtype dtype;
} LARGE[] = {
    {{1, {100003}}, 1, OPSIFT_INT64},         /* one result, in parts */
    {{2, {30011, 3}}, 1, OPSIFT_FLOAT64},     /* folded rows */
    {{2, {70001, 2}}, 1, OPSIFT_BOOL},        /* more of them than a byte can count */
    {{2, {270, 530}}, 1, OPSIFT_INT64},       /* a tile and a bit, in parts */
    {{2, {2, 40009}}, 1, OPSIFT_BOOL},        /* tiles that are made smaller */
    {{2, {30011, 5}}, 2, OPSIFT_FLOAT16},     /* short lines */
    {{3, {9001, 3, 2}}, 2, OPSIFT_FLOAT32},   /* tiles along an outer dimension */
    {{3, {9001, 3, 2}}, 5, OPSIFT_COMPLEX128} /* short runs, staged */
};

static void check_large(trial *t, int64_t variant) {
    const question asked = one_in(t->choices, 2) ? COUNT : one_in(t->choices, 2) ? ANY : ALL;
    const operand *input = zeros(t, LARGE[variant].dtype, LARGE[variant].of);
    array *elements = with_few_exceptions(t, LARGE[variant].dtype, LARGE[variant].of, asked != ALL);
    check_answers(t, asked, add_input(t, "input", elements, input->layout), LARGE[variant].reduced);
}

static void large_inputs(trial *t) {
    run_on_each_thread_count(t, check_large, COUNT_OF(LARGE));
}

static void any_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *input = &zeros(t, OPSIFT_BOOL, SHAPE(2, 3))->view;
    opsift_tensor *out = &unallocated(t)->view;
    const int64_t twice[] = {1, -1}, far[] = {INT64_MIN};

    REJECTS(t, opsift_any(c, input, twice, 2, false, out), OPSIFT_ERROR_VALUE, "dim 1", "twice");
    REJECTS(t, opsift_any(c, input, far, 1, false, out), OPSIFT_ERROR_INDEX, "out of range");
    REJECTS(t, opsift_any(c, input, NULL, 1, false, out), OPSIFT_ERROR_PARAMETER, "dims");
    REJECTS(t, opsift_any(c, input, twice, -1, false, out), OPSIFT_ERROR_PARAMETER, "dims");
    REJECTS(t, opsift_any(c, input, NULL, 0, false, &zeros(t, OPSIFT_INT8, SHAPE_0D)->view),
            OPSIFT_ERROR_TYPE, "int8");
    REJECTS(t, opsift_any(c, &zeros(t, OPSIFT_FLOAT8_E5M2, SHAPE(2))->view, NULL, 0, false, out),
            OPSIFT_ERROR_TYPE, "float8_e5m2");
}

SUITE(counts,
      .random_cases = TESTS({"count_nonzero", count_case}, {"any", any_case}, {"all", all_case}),
      .examples = TESTS({"large counts", large_inputs}, {"any", any_rejects}),
      .cpu_only = OPERATORS("count_nonzero", "any", "all"));
