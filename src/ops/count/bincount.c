/* bincount: how often each integer occurs, or the sum of its weights. */
#include "ops/count/bins.h"

/* Sets the number of bins, and the totals if they were found on the way. */
static opsift_status survey(struct call *call, struct histogram *histogram, int64_t minlength) {
    histogram->bins = minlength;
    histogram->totals = NULL;
    if (histogram->items.count == 0)
        return OPSIFT_OK;
    uint64_t largest;
    TRY(kernels_for(call)->survey_bins(call, histogram, &largest));
    if (largest > dtype_integer_max(histogram->items.dtypes[HISTOGRAM_INPUT]))
        return FAIL(call, VALUE, "input has a negative element");
    if (largest >= INT64_MAX)
        return FAIL(call, PARAMETER, "the size of out overflows: input holds %" PRIu64, largest);
    histogram->bins = max64(minlength, (int64_t)largest + 1);
    return OPSIFT_OK;
}

static opsift_status store_totals(struct call *call, struct histogram *histogram,
                                  const struct view *out) {
    struct view totals;
    if (histogram->totals) {
        start_result(&totals, "the totals", out->dtype, 1, out->shape);
        totals.data = histogram->totals;
    } else if (is_row_major(out) && (uintptr_t)out->data % (uintptr_t)view_width(out) == 0) {
        return fill_histogram(call, histogram, out);
    } else {
        TRY(fill_histogram_in_scratch(call, histogram, &totals));
    }
    return copy_view(call, out, &totals);
}

static opsift_status bincount(struct call *call, const opsift_tensor *input_tensor,
                              const opsift_tensor *weights_tensor, int64_t minlength,
                              opsift_tensor *out_tensor) {
    struct view input, weights, out;
    TRY(call_input(call, "input", input_tensor, &input));
    if (dtype_kind(input.dtype) != KIND_INTEGER)
        return FAIL(call, TYPE, "input must hold integers, not %s", opsift_dtype_name(input.dtype));
    if (input.ndim != 1)
        return FAIL(call, VALUE, "input must be a vector, but has shape %s", SHAPE_OF(&input));
    if (minlength < 0)
        return FAIL(call, VALUE, "minlength is %" PRId64 ", and must not be negative", minlength);
    if (weights_tensor) {
        TRY(take_weights(call, "weights", weights_tensor, &input, &weights));
        TRY(check_not_float8(call, &weights));
        if (dtype_kind(weights.dtype) == KIND_COMPLEX)
            return FAIL(call, UNSUPPORTED, "the weights are complex");
    }
    TRY(kernels_for(call)->check_feature(call, FEATURE_COUNTING, &input));
    struct histogram histogram;
    start_histogram(&histogram, BIN_IS_VALUE, &input,
                    weights_tensor && input.shape[0] > 0 ? &weights : NULL);
    TRY(survey(call, &histogram, minlength));
    TRY(take_vector_output(call, out_tensor, "out", histogram.total_dtype, histogram.bins, &out));
    TRY(check_bin_count(call, histogram.bins));
    return store_totals(call, &histogram, &out);
}

opsift_status opsift_bincount(const opsift_context *context, const opsift_tensor *input,
                              const opsift_tensor *weights, int64_t minlength, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "bincount");
    return call_end(&call, bincount(&call, input, weights, minlength, out));
}
