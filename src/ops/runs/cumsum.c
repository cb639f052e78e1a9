/* cumsum: the running sums along a dimension. */
#include "ops/order/lines.h"

static opsift_dtype default_dtype(const struct view *input, const opsift_tensor *out) {
    if (is_given(out) && dtype_is_valid(out->dtype))
        return out->dtype;
    return dtype_kind(input->dtype) <= KIND_INTEGER ? OPSIFT_INT64 : input->dtype;
}

/* Whether the kernel, which casts to the dtype that it adds in, gets what a cast to `to` would. */
static bool kernel_casts(opsift_dtype to, opsift_dtype from) {
    if (to == OPSIFT_FLOAT32 || to == OPSIFT_FLOAT64)
        return dtype_kind(from) != KIND_COMPLEX;
    return to == from || (dtype_kind(to) == KIND_INTEGER && dtype_kind(from) <= KIND_INTEGER);
}

/* The real and the imaginary parts of complex numbers are summed one after the other. */
OWN_FRAME opsift_status sum_lines(struct call *call, int dim, const struct view *input,
                                  const struct view *out) {
    const opsift_dtype real = dtype_real(out->dtype);
    for (int offset = 0; offset < view_width(out); offset += dtype_width(real)) {
        struct lines lines;
        plan_lines(&lines, dim, input, out, NULL);
        for (int operand = LINES_INPUT; operand <= LINES_VALUES; operand++) {
            lines.starts.data[operand] += offset;
            lines.starts.dtypes[operand] = dtype_real(lines.starts.dtypes[operand]);
        }
        TRY(kernels_for(call)->cumsum(call, &lines));
    }
    return OPSIFT_OK;
}

static opsift_status cumsum(struct call *call, const opsift_tensor *input_tensor, int dim,
                            opsift_dtype dtype, opsift_tensor *out_tensor) {
    struct view input, out;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(kernels_for(call)->check_feature(call, FEATURE_CUMSUM, &input));
    TRY(check_not_float8(call, &input));
    TRY(wrap_dim(call, input.ndim, &dim));
    if (!dtype)
        dtype = default_dtype(&input, out_tensor);
    if (!dtype_is_valid(dtype))
        return FAIL(call, PARAMETER, "dtype is not valid: %d", (int)dtype);
    if (dtype == OPSIFT_BOOL || dtype_is_float8(dtype))
        return FAIL(call, TYPE, "out cannot hold sums as %s", opsift_dtype_name(dtype));
    input.may_be_output = dtype == input.dtype;
    start_result(&out, "out", dtype, input.ndim, input.shape);
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&out) == 0)
        return OPSIFT_OK;
    /* PyTorch adds nothing to a 0-d input, so that -0 keeps its sign. */
    if (input.ndim == 0)
        return input.data == out.data ? OPSIFT_OK : copy_view(call, &out, &input);
    if (kernel_casts(dtype, input.dtype))
        return sum_lines(call, dim, &input, &out);
    TRY(copy_view(call, &out, &input));
    return sum_lines(call, dim, &out, &out);
}

opsift_status opsift_cumsum(const opsift_context *context, const opsift_tensor *input, int dim,
                            opsift_dtype dtype, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "cumsum");
    return call_end(&call, cumsum(&call, input, dim, dtype, out));
}
