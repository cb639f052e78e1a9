/* histc, histogram, bincount */
#include "support/suite.h"

#include <math.h>

static double value_at(const array *elements, int64_t i) {
    return (double)load_number(elements->dtype, element_at(elements, i)).real;
}

static void set_value(array *elements, int64_t i, double value) {
    store_number(elements->dtype, element_at(elements, i), (number){.real = value});
}

/* An operation on two floats that is done in double and then rounded is done exactly as in float.
 */
static double rounded(double value, opsift_dtype dtype) {
    return dtype == OPSIFT_FLOAT64 ? value : (float)value;
}

static void add_to(array *totals, int64_t bin, double amount) {
    set_value(totals, bin, value_at(totals, bin) + amount);
}

/* Of such different sizes that a sum in another order would round differently. */
static operand *draw_weights(trial *t, const char *name, opsift_dtype dtype, shape of) {
    array *weights = new_array(&t->memory, dtype, of);
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < weights->count; i++)
        set_value(weights, i, 100.0 / (double)choose_between(&bulk, 1, 999));
    return input_in_any_layout(t, name, weights);
}

/* ---- bincount -------------------------------------------------------------------------------- */

static void check_bincount(trial *t, array *values, opsift_dtype weight_dtype, int64_t minlength) {
    const operand *input = input_in_any_layout(t, "input", values);
    const operand *weights =
        weight_dtype ? draw_weights(t, "weights", weight_dtype, values->shape) : NULL;
    int64_t bins = minlength;
    for (int64_t i = 0; i < values->count; i++)
        bins = value_at(values, i) < (double)bins ? bins : (int64_t)value_at(values, i) + 1;
    const opsift_dtype sum_dtype = weight_dtype == OPSIFT_FLOAT32 ? weight_dtype : OPSIFT_FLOAT64;
    array *totals =
        new_array(&t->memory, weights && values->count > 0 ? sum_dtype : OPSIFT_INT64, SHAPE(bins));
    for (int64_t i = 0; i < values->count; i++) {
        if (weights)
            add_to(totals, (int64_t)value_at(values, i), value_at(weights->contents, i));
        else
            int64s(totals)[(int64_t)value_at(values, i)]++;
    }
    operand *out = expect_output(t, "out", totals, ROW_MAJOR);
    RUN(t, opsift_bincount(t->context, &input->view, weights ? &weights->view : NULL, minlength,
                           &out->view));
}

/* Every other one is 0, whose count so outgrows a byte. */
static array *draw_labels(trial *t, opsift_dtype dtype, int64_t count, int64_t below) {
    array *labels = new_array(&t->memory, dtype, SHAPE(count));
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < count; i += 2)
        store_bits(element_at(labels, i), labels->width, (uint64_t)choose_below(&bulk, below));
    return labels;
}

static void bincount_case(trial *t) {
    const opsift_dtype dtype = choose_dtype(t->choices, KINDS_INTEGER);
    const int64_t below = choose_near_power_of_two(t->choices, DTYPES[dtype].width > 1 ? 600 : 128);
    const opsift_dtype weight_dtype = one_in(t->choices, 2) ? OPSIFT_NO_DTYPE
                                      : one_in(t->choices, 2)
                                          ? OPSIFT_FLOAT32
                                          : choose_dtype(t->choices, KINDS_REAL | KIND_BOOL);
    check_bincount(t, draw_labels(t, dtype, t->plan.length, below), weight_dtype,
                   one_in(t->choices, 2) ? 0 : choose_below(t->choices, 2 * below));
}

static void check_large_bincount(trial *t, int64_t variant) {
    static const struct {
        int64_t below, outlier;
        opsift_dtype weight_dtype;
    } CASES[] = {
        {10, 0, OPSIFT_NO_DTYPE},      /* a good guess, and copies of the table */
        {10, 5000, OPSIFT_NO_DTYPE},   /* a bad guess */
        {70000, 0, OPSIFT_NO_DTYPE},   /* no guess, and tables of bytes */
        {10, 150000, OPSIFT_NO_DTYPE}, /* too many bins for any table */
        {10, 0, OPSIFT_FLOAT32},       {10, 5000, OPSIFT_FLOAT64},
    };
    array *labels = draw_labels(t, OPSIFT_INT64, 70001, CASES[variant].below);
    int64s(labels)[1] = CASES[variant].outlier;
    check_bincount(t, labels, CASES[variant].weight_dtype, 0);
}

static void large_bincounts(trial *t) {
    run_on_each_thread_count(t, check_large_bincount, 6);
}

/* ---- histc and histogram --------------------------------------------------------------------- */

typedef struct bin_plan {
    int64_t bins;
    double range[2];
    bool finds_range; /* the library must, so the input has no element outside it */
} bin_plan;

static bin_plan draw_bins(trial *t, opsift_dtype dtype) {
    const double low = rounded((double)choose_between(t->choices, -40, 40) / 8, dtype);
    return (bin_plan){choose_near_power_of_two(t->choices, 300),
                      {low, low + (double)choose_between(t->choices, 1, 40) / 8},
                      one_in(t->choices, 3)};
}

/* Most lie on an edge or right beside one. */
static array *draw_samples(trial *t, opsift_dtype dtype, shape of, bin_plan *plan) {
    array *samples = new_array(&t->memory, dtype, of);
    choices bulk = choices_for_bulk(t->choices);
    const double low = plan->range[0], high = plan->range[1];
    const double specials[] = {NAN, INFINITY, -INFINITY, -0.0, 1e30};
    plan->finds_range &= samples->count > 1;
    for (int64_t i = 0; i < samples->count; i++) {
        const double halves = (double)choose_between(&bulk, -1, 2 * plan->bins + 1);
        double value = low + halves * (high - low) / (double)(2 * plan->bins);
        value *= 1 + (double)choose_between(&bulk, -1, 1) *
                         (dtype == OPSIFT_FLOAT64 ? 0x1p-52 : 0x1p-23);
        if (plan->finds_range)
            value = i < 2 ? plan->range[i] : fmin(fmax(value, low), high);
        else if (one_in(&bulk, 16))
            value = specials[choose_below(&bulk, COUNT_OF(specials))];
        set_value(samples, i, value);
    }
    return samples;
}

static void histc_case(trial *t) {
    const opsift_dtype dtype = choose_dtype(t->choices, KIND_FLOAT);
    bin_plan plan = draw_bins(t, dtype);
    array *samples = draw_samples(t, dtype, draw_shape(t, 0), &plan);
    const operand *input = input_in_any_layout(t, "input", samples);
    const double low = plan.range[0], high = plan.range[1], bins = (double)plan.bins;
    array *counts = new_array(&t->memory, OPSIFT_INT64, SHAPE(plan.bins));
    for (int64_t i = 0; i < samples->count; i++) {
        const double value = value_at(samples, i);
        const double place = rounded(rounded(value - low, dtype) * bins, dtype) / (high - low);
        if (value >= low && value <= high)
            int64s(counts)[(int64_t)fmin(rounded(place, dtype), bins - 1)]++;
    }
    operand *out = expect_output(t, "out", cast_array(&t->memory, counts, dtype), ROW_MAJOR);
    RUN(t, opsift_histc(t->context, &input->view, plan.bins, plan.finds_range ? 0 : low,
                        plan.finds_range ? 0 : high, &out->view));
}

static array *naive_linspace(trial *t, opsift_dtype dtype, const bin_plan *plan) {
    array *edges = new_array(&t->memory, dtype, SHAPE(plan->bins + 1));
    const double step = rounded((plan->range[1] - plan->range[0]) / (double)plan->bins, dtype);
    for (int64_t i = 0; i < edges->count; i++) {
        const bool is_upper = i >= edges->count / 2;
        const double steps = is_upper ? -(double)(plan->bins - i) : (double)i;
        set_value(edges, i, fma(steps, step, plan->range[is_upper]));
    }
    return edges;
}

static array *naive_histogram(trial *t, const array *samples, const array *edges,
                              const operand *weight, bool density) {
    const opsift_dtype dtype = samples->dtype;
    const int64_t bins = edges->count - 1;
    double *at = arena_allocate(&t->memory, (size_t)edges->count * sizeof *at);
    for (int64_t i = 0; i <= bins; i++)
        at[i] = value_at(edges, i);
    array *hist = new_array(&t->memory, dtype, SHAPE(bins));
    for (int64_t i = 0; i < samples->count; i++) {
        const double value = value_at(samples, i);
        int64_t bin = bins - 1;
        while (bin >= 0 && at[bin] > value)
            bin--;
        if (bin >= 0 && value <= at[bins])
            add_to(hist, bin, weight ? value_at(weight->contents, i) : 1);
    }
    double sum = 0;
    for (int64_t i = 0; i < bins; i++)
        sum += value_at(hist, i);
    for (int64_t i = 0; density && i < bins; i++)
        set_value(hist, i,
                  rounded(value_at(hist, i) / rounded(sum, dtype), dtype) /
                      rounded(at[i + 1] - at[i], dtype));
    hist->bits_unspecified = density;
    return hist;
}

typedef enum edge_kind { COUNTED, EVEN, UNEVEN, EDGE_KINDS } edge_kind;

static void check_histogram(trial *t, shape of, edge_kind kind, bool has_weight, int64_t bins) {
    const opsift_dtype dtype = one_in(t->choices, 2) ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    const bool density = one_in(t->choices, 4);
    bin_plan plan = draw_bins(t, dtype);
    plan.bins = bins ? bins : plan.bins;
    array *samples = draw_samples(t, dtype, of, &plan);
    const operand *input = input_in_any_layout(t, "input", samples);
    const operand *weight = has_weight ? draw_weights(t, "weight", dtype, of) : NULL;
    array *at = naive_linspace(t, dtype, &plan);
    for (int64_t i = 1; kind == UNEVEN && i < plan.bins; i++)
        if (one_in(t->choices, 3))
            assign(at, i, at, i - 1);
    if (kind == UNEVEN && one_in(t->choices, 3))
        set_value(at, plan.bins, INFINITY);
    const operand *given = kind == COUNTED ? NULL : input_in_any_layout(t, "bins", at);
    operand *hist =
        expect_output(t, "hist", naive_histogram(t, samples, at, weight, density), ROW_MAJOR);
    operand *edges = expect_output(t, "edges", cast_array(&t->memory, at, dtype), ROW_MAJOR);
    const opsift_tensor *weights = weight ? &weight->view : NULL;
    RUN(t, given ? opsift_histogram_with_edges(t->context, &input->view, &given->view, weights,
                                               density, &hist->view, &edges->view)
                 : opsift_histogram(t->context, &input->view, plan.bins,
                                    plan.finds_range ? NULL : plan.range, weights, density,
                                    &hist->view, &edges->view));
}

static void histogram_case(trial *t) {
    const shape of = draw_shape(t, 0);
    const edge_kind kind = (edge_kind)choose_below(t->choices, EDGE_KINDS);
    check_histogram(t, of, kind, one_in(t->choices, 2), 0);
}

static void check_large_histogram(trial *t, int64_t variant) {
    check_histogram(t, SHAPE(3, 20011), variant ? UNEVEN : COUNTED, variant, 13);
}

static void large_histograms(trial *t) {
    run_on_each_thread_count(t, check_large_histogram, 2);
}

static operand *expect_floats(trial *t, const char *name, shape of, const double *values) {
    return expect_output(t, name, array_of(&t->memory, OPSIFT_FLOAT32, of, values), ROW_MAJOR);
}

static void histc_centres_a_constant(trial *t) {
    const operand *input = VECTOR(t, OPSIFT_FLOAT32, 1e10, 1e10);
    operand *out = expect_floats(t, "out", SHAPE(3), VALUES(0, 2, 0));
    RUN(t, opsift_histc(t->context, &input->view, 3, 0, 0, &out->view));
}

static void histogram_takes_bins_finer_than_floats(trial *t) {
    const double x = 0x1p23;
    const operand *input = VECTOR(t, OPSIFT_FLOAT32, x, x + 1);
    operand *hist = expect_floats(t, "hist", SHAPE(5), VALUES(0, 1, 0, 0, 1));
    operand *edges = expect_floats(t, "edges", SHAPE(6), VALUES(x, x, x, x + 1, x + 1, x + 1));
    RUN(t, opsift_histogram(t->context, &input->view, 5, NULL, NULL, false, &hist->view,
                            &edges->view));
}

/* ---- Bad calls ------------------------------------------------------------------------------- */

static void histc_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *input = &VECTOR(t, OPSIFT_FLOAT32, 1, NAN)->view;
    opsift_tensor *out = &unallocated(t)->view;

    REJECTS(t, opsift_histc(c, input, 0, 0, 1, out), OPSIFT_ERROR_VALUE, "bins is 0");
    REJECTS(t, opsift_histc(c, input, 2, 0, 0, out), OPSIFT_ERROR_VALUE, "not finite");
    REJECTS(t, opsift_histc(c, input, 2, 0, 1e39, out), OPSIFT_ERROR_VALUE, "not finite");
    REJECTS(t, opsift_histc(c, input, 2, 3, 1, out), OPSIFT_ERROR_VALUE, "reversed");
    REJECTS(t, opsift_histc(c, input, 2, 0, 3e38, out), OPSIFT_ERROR_UNSUPPORTED, "wide");
    REJECTS(t, opsift_histc(c, input, 2, 1, 1 + 1e-12, out), OPSIFT_ERROR_UNSUPPORTED, "narrow");
    REJECTS(t, opsift_histc(c, &VECTOR(t, OPSIFT_INT8, 1)->view, 2, 0, 1, out), OPSIFT_ERROR_TYPE,
            "int8");
}

static void histogram_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *two = &VECTOR(t, OPSIFT_FLOAT32, 2, 1)->view;
    const opsift_tensor *one = &VECTOR(t, OPSIFT_FLOAT32, 1)->view;
    const opsift_tensor *halves = &VECTOR(t, OPSIFT_FLOAT16, 1, 2)->view;
    opsift_tensor *a = &unallocated(t)->view, *b = &unallocated(t)->view;

    REJECTS(t, opsift_histogram(c, two, 2, NULL, one, false, a, b), OPSIFT_ERROR_VALUE, "weight");
    REJECTS(t, opsift_histogram(c, two, 2, NULL, halves, false, a, b), OPSIFT_ERROR_TYPE, "weight");
    REJECTS(t, opsift_histogram(c, halves, 2, NULL, NULL, false, a, b), OPSIFT_ERROR_UNSUPPORTED,
            "float16");
    REJECTS(t, opsift_histogram_with_edges(c, two, one, NULL, false, a, b), OPSIFT_ERROR_VALUE,
            "2 edges");
    REJECTS(t, opsift_histogram_with_edges(c, two, two, NULL, false, a, b), OPSIFT_ERROR_VALUE,
            "ascend");
}

static void bincount_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *one = &VECTOR(t, OPSIFT_INT8, 1)->view;
    opsift_tensor *out = &unallocated(t)->view;

    REJECTS(t, opsift_bincount(c, one, NULL, -1, out), OPSIFT_ERROR_VALUE, "minlength");
    REJECTS(t, opsift_bincount(c, &VECTOR(t, OPSIFT_INT8, 1, -1)->view, NULL, 300, out),
            OPSIFT_ERROR_VALUE, "negative");
    REJECTS(t, opsift_bincount(c, &VECTOR(t, OPSIFT_UINT64, 0x1p63)->view, NULL, 0, out),
            OPSIFT_ERROR_PARAMETER, "overflows");
    REJECTS(t, opsift_bincount(c, &VECTOR(t, OPSIFT_BOOL, 1)->view, NULL, 0, out),
            OPSIFT_ERROR_TYPE, "bool");
    REJECTS(t, opsift_bincount(c, &zeros(t, OPSIFT_INT8, SHAPE_0D)->view, NULL, 0, out),
            OPSIFT_ERROR_VALUE, "vector");
    REJECTS(t, opsift_bincount(c, one, &zeros(t, OPSIFT_COMPLEX64, SHAPE(1))->view, 0, out),
            OPSIFT_ERROR_UNSUPPORTED, "complex");
}

SUITE(histograms,
      .random_cases = TESTS({"histc", histc_case}, {"histogram", histogram_case},
                            {"bincount", bincount_case}),
      .examples = TESTS({"bincount", large_bincounts}, {"histogram", large_histograms},
                        {"histc", histc_centres_a_constant},
                        {"histogram", histogram_takes_bins_finer_than_floats},
                        {"histc", histc_rejects}, {"histogram", histogram_rejects},
                        {"bincount", bincount_rejects}),
      .cpu_only = OPERATORS("histc", "histogram", "bincount"));
