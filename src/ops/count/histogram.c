/* histc and histogram: how many floats lie in each bin. Their ranges and edges are worked out here,
 * with PyTorch's roundings, since those decide the bin of an element near an edge. */
#include "core/convert.h"
#include "ops/count/bins.h"
#include "ops/order/lines.h"

#include <math.h>

struct interval {
    double low, high;
};

/* To the precision in which the bins of `dtype` are found. */
static double rounded(double value, opsift_dtype dtype) {
    return dtype == OPSIFT_FLOAT64 ? value : (float)value;
}

static double next_toward(double value, double target, opsift_dtype dtype) {
    return dtype == OPSIFT_FLOAT64 ? nextafter(value, target)
                                   : nextafterf((float)value, (float)target);
}

static double entry_of(const struct view *vector, int64_t i) {
    return load_as_double(vector->data + i * view_width(vector), vector->dtype);
}

static void set_entry(const struct view *vector, int64_t i, double value) {
    convert_real(vector->data + i * view_width(vector), vector->dtype, &value, OPSIFT_FLOAT64);
}

static opsift_status take_floats(struct call *call, const opsift_tensor *tensor,
                                 struct view *input) {
    TRY(call_input(call, "input", tensor, input));
    TRY(check_not_float8(call, input));
    if (dtype_kind(input->dtype) != KIND_FLOAT)
        return FAIL(call, TYPE, "input must hold floats, not %s", opsift_dtype_name(input->dtype));
    return kernels_for(call)->check_feature(call, FEATURE_COUNTING, input);
}

/* ---- Bins of equal width --------------------------------------------------------------------- */

/* The least and the greatest element of an input that has some. */
OWN_FRAME opsift_status measure(struct call *call, const struct view *input,
                                struct interval *range) {
    struct view line;
    struct value least, greatest;
    struct lines lines;
    TRY(as_one_line(call, input, &line));
    value_zero(&least, input->dtype);
    value_zero(&greatest, input->dtype);
    plan_lines(&lines, 0, &line, &least.view, &greatest.view);
    const struct extreme_output outputs[] = {{SMALLEST, false}, {LARGEST, false}};
    TRY(kernels_for(call)->order.extremes(call, &lines, outputs));
    *range = (struct interval){load_as_double(least.bytes, input->dtype),
                               load_as_double(greatest.bytes, input->dtype)};
    return OPSIFT_OK;
}

static opsift_status set_even_bins(const struct call *call, struct histogram *histogram,
                                   int64_t bins, struct interval range) {
    const opsift_dtype dtype = histogram->items.dtypes[HISTOGRAM_INPUT];
    if (bins < 1 || bins == INT64_MAX)
        return FAIL(call, VALUE, "bins is %" PRId64 ", which is out of range", bins);
    histogram->bins = bins;
    histogram->low = rounded(range.low, dtype);
    histogram->high = rounded(range.high, dtype);
    if (!isfinite(histogram->low) || !isfinite(histogram->high))
        return FAIL(call, VALUE, "the range [%g, %g] is not finite", range.low, range.high);
    if (range.low > range.high)
        return FAIL(call, VALUE, "the range [%g, %g] is reversed", range.low, range.high);
    const double width = rounded(histogram->high - histogram->low, dtype);
    if (width == 0 || !isfinite(rounded(width * (double)bins, dtype)))
        return FAIL(call, UNSUPPORTED, "the range is too %s for %s", width == 0 ? "narrow" : "wide",
                    opsift_dtype_name(dtype));
    return OPSIFT_OK;
}

/* As in torch.linspace, each half is measured from its own end, with one rounding. */
static void space_evenly(const struct view *edges, const struct histogram *histogram) {
    const opsift_dtype dtype = edges->dtype;
    const int64_t bins = histogram->bins;
    const double width = rounded(histogram->high - histogram->low, dtype);
    const double step = rounded(width / rounded((double)bins, dtype), dtype);
    for (int64_t i = 0; i <= bins; i++) {
        const bool is_lower = i < (bins + 1) / 2;
        const double end = is_lower ? histogram->low : histogram->high;
        const double steps = is_lower ? (double)i : -(double)(bins - i);
        if (dtype == OPSIFT_FLOAT64)
            ((double *)edges->data)[i] = fma(step, steps, end);
        else
            ((float *)edges->data)[i] = fmaf((float)step, (float)steps, (float)end);
    }
}

static opsift_status histc(struct call *call, const opsift_tensor *input_tensor, int64_t bins,
                           struct interval range, opsift_tensor *out_tensor) {
    struct view input, out, totals;
    TRY(take_floats(call, input_tensor, &input));
    if (range.low == range.high && view_count(&input) > 0)
        TRY(measure(call, &input, &range));
    if (range.low == range.high)
        range =
            (struct interval){fmin(range.low - 1, next_toward(range.low, -INFINITY, input.dtype)),
                              fmax(range.high + 1, next_toward(range.high, INFINITY, input.dtype))};
    struct histogram histogram;
    start_histogram(&histogram, BIN_BY_SCALING, &input, NULL);
    TRY(set_even_bins(call, &histogram, bins, range));
    TRY(take_vector_output(call, out_tensor, "out", input.dtype, bins, &out));
    TRY(check_bin_count(call, bins));
    TRY(fill_histogram_in_scratch(call, &histogram, &totals));
    return copy_view(call, &out, &totals);
}

opsift_status opsift_histc(const opsift_context *context, const opsift_tensor *input, int64_t bins,
                           double min, double max, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "histc");
    return call_end(&call, histc(&call, input, bins, (struct interval){min, max}, out));
}

/* ---- histogram ------------------------------------------------------------------------------- */

struct histogram_arguments {
    const opsift_tensor *input, *weight;
    bool density;
    opsift_tensor *hist, *edges;
};

struct samples {
    struct view input, weight;
    const struct view *weight_if_any;
};

static opsift_status take_samples(struct call *call, const struct histogram_arguments *given,
                                  struct samples *samples) {
    TRY(take_floats(call, given->input, &samples->input));
    if (view_width(&samples->input) < 4)
        return FAIL(call, UNSUPPORTED, "input is %s", opsift_dtype_name(samples->input.dtype));
    samples->weight_if_any = given->weight ? &samples->weight : NULL;
    if (!given->weight)
        return OPSIFT_OK;
    TRY(take_weights(call, "weight", given->weight, &samples->input, &samples->weight));
    return check_dtype(call, &samples->weight, samples->input.dtype);
}

/* Divides each total by the sum of all and by the width of its bin. Counts become floats. */
static void make_densities(struct view *totals, const struct view *edges) {
    const opsift_dtype dtype = edges->dtype;
    double sum = 0;
    for (int64_t i = 0; i < totals->shape[0]; i++)
        sum += entry_of(totals, i);
    struct view densities;
    view_copy(&densities, totals);
    if (totals->dtype == OPSIFT_INT64)
        densities.dtype = OPSIFT_FLOAT64;
    for (int64_t i = 0; i < totals->shape[0]; i++) {
        const double share = rounded(entry_of(totals, i) / rounded(sum, dtype), dtype);
        const double width = rounded(entry_of(edges, i + 1) - entry_of(edges, i), dtype);
        set_entry(&densities, i, share / width);
    }
    totals->dtype = densities.dtype;
}

/* `edges` is in scratch, or has no data yet if the edges are evenly spaced. */
static opsift_status store_histogram(struct call *call, const struct histogram_arguments *given,
                                     struct histogram *histogram, struct view *edges) {
    struct view hist, edges_out, totals;
    TRY(take_vector_output(call, given->hist, "hist", edges->dtype, histogram->bins, &hist));
    TRY(take_vector_output(call, given->edges, "edges", edges->dtype, edges->shape[0], &edges_out));
    TRY(check_bin_count(call, histogram->bins));
    if (histogram->rule == BIN_BY_NEARBY_EDGES) {
        TRY(scratch_view(call, edges));
        space_evenly(edges, histogram);
    }
    histogram->edges = edges->data;
    TRY(fill_histogram_in_scratch(call, histogram, &totals));
    if (given->density)
        make_densities(&totals, edges);
    TRY(copy_view(call, &hist, &totals));
    return copy_view(call, &edges_out, edges);
}

static opsift_status even_histogram(struct call *call, const struct histogram_arguments *given,
                                    int64_t bins, const double *given_range) {
    struct samples samples;
    TRY(take_samples(call, given, &samples));
    struct interval range = {0, 1};
    if (given_range)
        range = (struct interval){given_range[0], given_range[1]};
    else if (view_count(&samples.input) > 0)
        TRY(measure(call, &samples.input, &range));
    if (range.low == range.high)
        range = (struct interval){range.low - 0.5, range.high + 0.5};
    struct histogram histogram;
    start_histogram(&histogram, BIN_BY_NEARBY_EDGES, &samples.input, samples.weight_if_any);
    TRY(set_even_bins(call, &histogram, bins, range));
    struct view edges;
    start_result(&edges, "edges", samples.input.dtype, 1, &(int64_t){bins + 1});
    return store_histogram(call, given, &histogram, &edges);
}

opsift_status opsift_histogram(const opsift_context *context, const opsift_tensor *input,
                               int64_t bins, const double *range, const opsift_tensor *weight,
                               bool density, opsift_tensor *hist, opsift_tensor *edges) {
    const struct histogram_arguments given = {input, weight, density, hist, edges};
    struct call call;
    call_begin(&call, context, "histogram");
    return call_end(&call, even_histogram(&call, &given, bins, range));
}

static opsift_status histogram_with_edges(struct call *call,
                                          const struct histogram_arguments *given,
                                          const opsift_tensor *bins_tensor) {
    struct samples samples;
    struct view bins, edges;
    TRY(take_samples(call, given, &samples));
    TRY(call_input(call, "bins", bins_tensor, &bins));
    TRY(check_dtype(call, &bins, samples.input.dtype));
    if (bins.ndim != 1 || bins.shape[0] < 2)
        return FAIL(call, VALUE, "bins must be a vector of 2 edges or more, but has shape %s",
                    SHAPE_OF(&bins));
    TRY(copy_to_scratch(call, &bins, &edges));
    struct histogram histogram;
    start_histogram(&histogram, BIN_BY_EDGES, &samples.input, samples.weight_if_any);
    histogram.bins = edges.shape[0] - 1;
    for (int64_t i = 0; i < histogram.bins; i++)
        if (!(entry_of(&edges, i) <= entry_of(&edges, i + 1)))
            return FAIL(call, VALUE, "bins must ascend, but has %g before %g", entry_of(&edges, i),
                        entry_of(&edges, i + 1));
    histogram.low = entry_of(&edges, 0);
    histogram.high = entry_of(&edges, histogram.bins);
    return store_histogram(call, given, &histogram, &edges);
}

opsift_status opsift_histogram_with_edges(const opsift_context *context, const opsift_tensor *input,
                                          const opsift_tensor *bins, const opsift_tensor *weight,
                                          bool density, opsift_tensor *hist, opsift_tensor *edges) {
    const struct histogram_arguments given = {input, weight, density, hist, edges};
    struct call call;
    call_begin(&call, context, "histogram");
    return call_end(&call, histogram_with_edges(&call, &given, bins));
}
