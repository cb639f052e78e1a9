/* quantile and nanquantile. */
#include "ops/order/lines.h"

/* `q` is read and checked here, so it must be in host memory. Only a caller who defers checks may
 * leave it on the input's device, and then the kernel does both. */
static opsift_status take_q(struct call *call, const opsift_tensor *tensor, struct view *q) {
    if (call->context->defers_checks && tensor && !is_host(tensor->device))
        return call_input(call, "q", tensor, q);
    return call_host_input(call, "q", tensor, q);
}

/* Puts the values of `q` into `rule`. As in PyTorch, a number is rounded to `dtype` first. */
static opsift_status read_fractions(struct call *call, const struct view *q, opsift_dtype dtype,
                                    struct rank_rule *rule) {
    if (!q->is_number || dtype_kind(q->dtype) == KIND_COMPLEX || dtype_is_float8(q->dtype))
        TRY(check_dtype(call, q, dtype));
    if (q->ndim > 1)
        return FAIL(call, VALUE, "q must be 0-d or 1-D, but has shape %s", SHAPE_OF(q));
    rule->count = view_count(q);
    if (!is_host(q->device)) {
        rule->device_fractions = q->data;
        rule->fraction_stride = q->ndim > 0 ? view_byte_stride(q, 0) : 0;
        return check_dtype(call, q, dtype);
    }
    double *const fractions = call_host_scratch(call, rule->count, sizeof *fractions);
    if (!fractions)
        return OPSIFT_ERROR_MEMORY;
    for (int64_t i = 0; i < rule->count; i++) {
        const double fraction =
            load_as_double(q->data + (q->ndim > 0 ? i * view_byte_stride(q, 0) : 0), q->dtype);
        if (!(fraction >= 0 && fraction <= 1))
            return FAIL(call, VALUE, "q must be within [0, 1], but holds %g", fraction);
        fractions[i] = dtype == OPSIFT_FLOAT32 ? (float)fraction : fraction;
    }
    rule->fractions = fractions;
    return OPSIFT_OK;
}

/* The dimension of q comes first, but varies fastest in memory. */
static opsift_status describe_result(const struct call *call, const struct view *input,
                                     const struct view *q, int dim, bool keepdim,
                                     struct view *out) {
    view_start(out, "out", NULL, input->dtype);
    for (int d = 0; d < input->ndim; d++) {
        const bool is_reduced = d == dim || dim == OPSIFT_ALL_DIMS;
        if (!is_reduced || keepdim)
            view_append(out, is_reduced ? 1 : input->shape[d], 0);
    }
    layout_row_major(out);
    if (q->ndim == 0)
        return OPSIFT_OK;
    if (out->ndim == OPSIFT_MAX_DIMS)
        return FAIL(call, VALUE, "the result would have more than %d dimensions", OPSIFT_MAX_DIMS);
    view_insert(out, 0, q->shape[0], 1);
    TRY(call_check_size(call, out));
    for (int d = 1; d < out->ndim; d++)
        out->strides[d] *= max64(q->shape[0], 1);
    return OPSIFT_OK;
}

static opsift_status quantile(struct call *call, struct rank_rule rule,
                              const opsift_tensor *input_tensor, const opsift_tensor *q_tensor,
                              int dim, bool keepdim, opsift_tensor *out_tensor) {
    struct view input, q, out, line;
    TRY(take_ordered(call, input_tensor, &input, dim == OPSIFT_ALL_DIMS ? NULL : &dim));
    TRY(take_q(call, q_tensor, &q));
    if (input.dtype != OPSIFT_FLOAT32 && input.dtype != OPSIFT_FLOAT64)
        return FAIL(call, TYPE, "input must be float32 or float64, not %s",
                    opsift_dtype_name(input.dtype));
    if (view_count(&input) == 0)
        return FAIL(call, VALUE, "input is empty: its shape is %s", SHAPE_OF(&input));
    rule.has_float32_ranks =
        (rule.interpolation & OPSIFT_ROUNDED_RANK) && input.dtype == OPSIFT_FLOAT32;
    rule.interpolation &= ~OPSIFT_ROUNDED_RANK;
    if ((unsigned)rule.interpolation > OPSIFT_NEAREST)
        return FAIL(call, PARAMETER, "interpolation is not valid: %d", (int)rule.interpolation);
    TRY(read_fractions(call, &q, input.dtype, &rule));
    TRY(describe_result(call, &input, &q, dim, keepdim, &out));
    if (is_given(out_tensor)) /* PyTorch resizes a given output to be contiguous */
        layout_row_major(&out);
    TRY(call_output(call, out_tensor, &out));
    if (rule.count == 0)
        return OPSIFT_OK;

    /* The kernel stores the quantiles of a line along a line of the output, so the dimension of q
     * takes the place of `dim`. */
    const int64_t q_stride = q.ndim > 0 ? out.strides[0] : 0;
    if (q.ndim > 0)
        view_remove(&out, 0);
    if (dim == OPSIFT_ALL_DIMS || input.ndim == 0) {
        TRY(as_one_line(call, &input, &line));
        out.ndim = dim = 0;
    } else {
        view_copy(&line, &input);
        if (keepdim)
            view_remove(&out, dim);
    }
    view_insert(&out, dim, rule.count, q_stride);
    struct lines lines;
    plan_lines(&lines, dim, &line, &out, NULL);
    return kernels_for(call)->order.select(call, &lines, &rule);
}

opsift_status opsift_quantile(const opsift_context *context, const opsift_tensor *input,
                              const opsift_tensor *q, int dim, bool keepdim,
                              opsift_interpolation interpolation, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "quantile");
    const struct rank_rule rule = {.nans = NAN_WINS, .interpolation = interpolation};
    return call_end(&call, quantile(&call, rule, input, q, dim, keepdim, out));
}

opsift_status opsift_nanquantile(const opsift_context *context, const opsift_tensor *input,
                                 const opsift_tensor *q, int dim, bool keepdim,
                                 opsift_interpolation interpolation, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "nanquantile");
    const struct rank_rule rule = {.nans = NAN_IS_SKIPPED, .interpolation = interpolation};
    return call_end(&call, quantile(&call, rule, input, q, dim, keepdim, out));
}
