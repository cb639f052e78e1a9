/* Histograms and counts. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *dim, *weights, *weight, *bins, *range;
    int64_t minlength;
    double min, max;
    bool keepdim, density;
};

/* ---- Histograms ------------------------------------------------------------------------------ */

static opsift_status read_bin_count(struct python_call *call, const opsift_tensor *bins,
                                    int64_t *count) { // NOLINT(readability-non-const-parameter)
    if (!bins->is_number || bins->dtype < OPSIFT_UINT8 || bins->dtype > OPSIFT_INT64)
        return refuse(call, OPSIFT_ERROR_TYPE, "the number of bins must be an integer");
    return opsift_copy(NULL, bins, &(opsift_tensor){.data = count, .dtype = OPSIFT_INT64});
}

static opsift_status run_histc(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    int64_t bins = 0;
    const opsift_status status = read_bin_count(call, in->bins, &bins);
    return status ? status : opsift_histc(&call->context, in->input, bins, in->min, in->max, out);
}

FUNCTION(histc) = {
    .run = run_histc,
    .parameters = {ARRAY(input), ARRAY_OR_NUMBER(bins), REAL(min), REAL(max), OUT},
    DOC("histc(input, bins=100, min=0, max=0, *, out=None)",
        "How many floats lie in each of bins equal parts of [min, max], in the input's dtype.\n"
        "If min equals max, the range is that of the elements."),
};

static opsift_status run_histogram(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    if (in->range && (!in->bins->is_number || in->range->shape[0] != 2))
        return refuse(call, OPSIFT_ERROR_VALUE, "range is two numbers, beside a number of bins");
    if (!in->bins->is_number)
        return opsift_histogram_with_edges(&call->context, in->input, in->bins, in->weight,
                                           in->density, &out[0], &out[1]);
    int64_t bins = 0;
    const opsift_status status = read_bin_count(call, in->bins, &bins);
    if (status)
        return status;
    return opsift_histogram(&call->context, in->input, bins, in->range ? in->range->data : NULL,
                            in->weight, in->density, &out[0], &out[1]);
}

FUNCTION(histogram) = {
    .run = run_histogram,
    .parameters = {ARRAY(input), FRACTIONS(bins, input), REAL_LIST(range), ARRAY(weight),
                   FLAG(density), OUT_HIST_AND_EDGES},
    DOC("histogram(input, bins=100, *, range=None, weight=None, density=False, out=None)",
        "The count or the summed weight of each bin, and the edges. bins is their number, or\n"
        "their ascending edges. With density, the result integrates to 1."),
};

static opsift_status run_bincount(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *out) {
    return opsift_bincount(&call->context, in->input, in->weights, in->minlength, out);
}

FUNCTION(bincount) = {
    .run = run_bincount,
    .parameters = {ARRAY(input), ARRAY(weights), INTEGER(minlength)},
    DOC("bincount(input, weights=None, minlength=0)",
        "How often each of 0, 1, 2 and so on occurs in a vector, or the sum of its weights."),
};

/* ---- Counts ---------------------------------------------------------------------------------- */

static opsift_status reduce(struct python_call *call, __typeof__(opsift_any) *function,
                            const struct arguments *in, opsift_tensor *out) {
    if (!in->dim)
        return function(&call->context, in->input, NULL, 0, in->keepdim, out);
    /* An empty list may have no data. A longer one than this must repeat a dimension. */
    const int count = (int)Py_MIN(in->dim->shape[0], OPSIFT_MAX_DIMS + 1);
    const int64_t none = 0;
    return function(&call->context, in->input, count ? in->dim->data : &none, count, in->keepdim,
                    out);
}

static opsift_status run_count_nonzero(struct python_call *call, const struct arguments *in,
                                       opsift_tensor *out) {
    if (in->dim && in->dim->shape[0] > 0)
        return reduce(call, opsift_count_nonzero_along, in, out);
    return in->keepdim ? opsift_count_nonzero_along(&call->context, in->input, NULL, 0, true, out)
                       : opsift_count_nonzero(&call->context, in->input, out);
}

FUNCTION(count_nonzero) = {
    .run = run_count_nonzero,
    .parameters = {ARRAY(input), DIMS(dim), KEEPDIM(keepdim)},
    DOC("count_nonzero(input, dim=None, keepdim=False)",
        "The number of nonzero elements, in all or along one or several dimensions."),
};

static opsift_status run_any(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return reduce(call, opsift_any, in, out);
}

FUNCTION(any) = {
    .run = run_any,
    .parameters = {ARRAY(input), DIMS(dim), KEEPDIM(keepdim), OUT},
    DOC("any(input, dim=None, keepdim=False, *, out=None)",
        "Whether any element is nonzero, in all or along one or several dimensions."),
};

static opsift_status run_all(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return reduce(call, opsift_all, in, out);
}

FUNCTION(all) = {
    .run = run_all,
    .parameters = {ARRAY(input), DIMS(dim), KEEPDIM(keepdim), OUT},
    DOC("all(input, dim=None, keepdim=False, *, out=None)",
        "Whether every element is nonzero, in all or along one or several dimensions."),
};
