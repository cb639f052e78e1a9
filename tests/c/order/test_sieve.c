/* sieve */
#include "support/suite.h"

#include <math.h>

static long double value_at(const array *elements, int64_t position) {
    return load_number(elements->dtype, element_at(elements, position)).real;
}

static opsift_sieve_count place_of(long double value, long double low, long double high) {
    if (!ranks_below(low, value))
        return ranks_below(value, low) ? OPSIFT_BELOW : OPSIFT_AT_LOW;
    if (ranks_below(value, high))
        return OPSIFT_BETWEEN;
    return ranks_below(high, value) ? OPSIFT_ABOVE : OPSIFT_AT_HIGH;
}

/* Most often one of the elements, so that there are ties with it. */
static array *draw_bound(trial *t, const array *elements) {
    array *bound = draw_array(t, elements->dtype, SHAPE_0D);
    if (elements->count > 0 && !one_in(t->choices, 4))
        assign(bound, 0, elements, choose_below(t->choices, elements->count));
    return bound;
}

static void sieve_case(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KIND_BOOL | KINDS_REAL);
    operand *input = draw_input(t, "input", dtype, draw_shape(t, 0));
    const array *elements = input->contents;
    array *bounds[] = {draw_bound(t, elements), draw_bound(t, elements)};
    bool swaps = ranks_below(value_at(bounds[1], 0), value_at(bounds[0], 0));
    operand *low = input_in_any_layout(t, "low", bounds[swaps]);
    operand *high = input_in_any_layout(t, "high", bounds[!swaps]);

    array *tally = new_array(&t->memory, OPSIFT_INT64, SHAPE(OPSIFT_SIEVE_COUNTS));
    array *kept = new_array(&t->memory, dtype, SHAPE(elements->count));
    for (int64_t i = 0; i < elements->count; i++) {
        long double value = value_at(elements, i);
        opsift_sieve_count place =
            place_of(value, value_at(low->contents, 0), value_at(high->contents, 0));
        if (place == OPSIFT_BETWEEN && value != 0) /* a zero of either sign stays +0 */
            assign(kept, int64s(tally)[place], elements, i);
        int64s(tally)[place]++;
        int64s(tally)[OPSIFT_NANS] += isnan(value) != 0;
    }
    kept->count = kept->shape.sizes[0] = int64s(tally)[OPSIFT_BETWEEN];

    operand *between = expect_output(t, "between", kept, ROW_MAJOR);
    operand *counts = expect_output(t, "counts", tally, ROW_MAJOR);
    RUN(t, opsift_sieve(t->context, &input->view, &low->view, &high->view, &between->view,
                        &counts->view));
}

static void sieve_counts_by_the_order(trial *t) {
    const operand *input = VECTOR(t, OPSIFT_FLOAT32, 2, NAN, -0.0, 7, -3, 0.0, 1, 7, INFINITY, 7);
    operand *between =
        expect_output(t, "between", VECTOR(t, OPSIFT_FLOAT32, 2, 1)->contents, ROW_MAJOR);
    operand *counts =
        expect_output(t, "counts", VECTOR(t, OPSIFT_INT64, 1, 2, 2, 3, 2, 1)->contents, ROW_MAJOR);
    RUN(t, opsift_sieve(t->context, &input->view, OPSIFT_INT(0), OPSIFT_REAL(7), &between->view,
                        &counts->view));
}

static void sieve_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *bytes = &VECTOR(t, OPSIFT_UINT8, 4, 7, 1)->view;
    const opsift_tensor *nothing = &zeros(t, OPSIFT_FLOAT32, SHAPE(0))->view;
    const opsift_tensor *unordered = &zeros(t, OPSIFT_COMPLEX64, SHAPE(3))->view;
    const opsift_tensor *one = OPSIFT_INT(1);
    opsift_tensor *between = &unallocated(t)->view;
    opsift_tensor *counts = &unallocated(t)->view;

    REJECTS(t, opsift_sieve(c, bytes, OPSIFT_INT(200), one, between, counts), OPSIFT_ERROR_VALUE,
            "low", "200");
    REJECTS(t, opsift_sieve(c, nothing, OPSIFT_REAL(NAN), one, between, counts), OPSIFT_ERROR_VALUE,
            "low", "nan");
    REJECTS(t, opsift_sieve(c, bytes, one, OPSIFT_INT(256), between, counts), OPSIFT_ERROR_VALUE,
            "high", "256");
    REJECTS(t, opsift_sieve(c, bytes, bytes, one, between, counts), OPSIFT_ERROR_VALUE, "low");
    REJECTS(t, opsift_sieve(c, unordered, one, one, between, counts), OPSIFT_ERROR_TYPE,
            "complex64");
    REJECTS(t, opsift_sieve(c, bytes, one, NULL, between, counts), OPSIFT_ERROR_PARAMETER, "high");
    REJECTS(t, opsift_sieve(c, bytes, one, one, between, NULL), OPSIFT_ERROR_PARAMETER, "counts");
}

SUITE(sieve, .random_cases = TESTS({"sieve", sieve_case}),
      .examples = TESTS({"sieve", sieve_counts_by_the_order}, {"sieve", sieve_rejects}),
      .cpu_only = OPERATORS("sieve"));
