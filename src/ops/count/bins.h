/* What histc, histogram and bincount share. */
#ifndef OPSIFT_OPS_COUNT_BINS_H
#define OPSIFT_OPS_COUNT_BINS_H

#include "ops/shared/common.h"

/* Starts a histogram with no edges. `weights` may be NULL, and then the order does not matter. */
INLINE void start_histogram(struct histogram *histogram, enum bin_rule rule,
                            const struct view *input, const struct view *weights) {
    histogram->rule = rule;
    histogram->edges = NULL;
    if (weights) {
        LOOP_OVER(&histogram->items, ROW_MAJOR_ORDER, input, weights);
        histogram->total_dtype = weights->dtype == OPSIFT_FLOAT32 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    } else {
        LOOP_OVER(&histogram->items, MEMORY_ORDER, input);
        histogram->total_dtype = OPSIFT_INT64;
    }
}

INLINE opsift_status take_weights(struct call *call, const char *name, const opsift_tensor *tensor,
                                  const struct view *input, struct view *weights) {
    TRY(call_input(call, name, tensor, weights));
    if (!view_has_shape(weights, input->ndim, input->shape))
        return FAIL(call, VALUE, "%s has shape %s, but input has shape %s", name, SHAPE_OF(weights),
                    SHAPE_OF(input));
    return OPSIFT_OK;
}

INLINE opsift_status take_vector_output(struct call *call, opsift_tensor *tensor, const char *name,
                                        opsift_dtype dtype, int64_t size, struct view *out) {
    start_result(out, name, dtype, 1, &size);
    return call_output(call, tensor, out);
}

/* Call it after taking the outputs, so that a result which fits no memory is reported as that. */
INLINE opsift_status check_bin_count(const struct call *call, int64_t bins) {
    if (bins > MOST_BINS)
        return FAIL(call, UNSUPPORTED, "there are more than %d bins", MOST_BINS);
    return OPSIFT_OK;
}

/* Fills `totals`, an aligned and contiguous vector with an entry for each bin. */
INLINE opsift_status fill_histogram(struct call *call, struct histogram *histogram,
                                    const struct view *totals) {
    histogram->totals = totals->data;
    if (histogram->items.count > 0)
        return kernels_for(call)->histogram(call, histogram);
    struct value zero;
    value_zero(&zero, totals->dtype);
    return copy_view(call, totals, &zero.view);
}

/* The same into a new vector in scratch. */
INLINE opsift_status fill_histogram_in_scratch(struct call *call, struct histogram *histogram,
                                               struct view *totals) {
    start_result(totals, "the totals", histogram->total_dtype, 1, &histogram->bins);
    TRY(scratch_view(call, totals));
    return fill_histogram(call, histogram, totals);
}

#endif
