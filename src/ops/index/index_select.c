/* index_select, which picks whole slices along a dimension, and take, which picks elements by their
 * position in row-major order. */
#include "core/overlap.h"
#include "ops/index/indexed.h"

static opsift_status index_select(struct call *call, const opsift_tensor *input_tensor, int dim,
                                  const opsift_tensor *index_tensor, opsift_tensor *out_tensor) {
    struct view input, index, out;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(call_input(call, "index", index_tensor, &index));
    TRY(wrap_dim(call, input.ndim, &dim));
    TRY(check_slice_index(call, &index));
    TRY(check_index_dtype(call, &index));
    if (input.ndim == 0 && view_count(&index) != 1)
        return FAIL(call, VALUE, "a 0-d input takes one index, not %" PRId64, view_count(&index));
    view_start_like(&out, "out", input.dtype, &input);
    out.shape[dim] = view_count(&index);
    layout_row_major(&out);
    view_at_least_1d(&input);
    struct indexed indexed;
    index_slices(&indexed, &input, dim, &index, NEGATIVE_IS_ERROR);
    TRY(check_indices_if_given(call, &indexed, out_tensor));
    TRY(call_output(call, out_tensor, &out));
    view_at_least_1d(&out);
    return read_indexed(call, &indexed, &out);
}

opsift_status opsift_index_select(const opsift_context *context, const opsift_tensor *input,
                                  int dim, const opsift_tensor *index, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index_select");
    return call_end(&call, index_select(&call, input, dim, index, out));
}

static opsift_status take(struct call *call, const opsift_tensor *input_tensor,
                          const opsift_tensor *index_tensor, opsift_tensor *out_tensor) {
    struct view input, index, out, line;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(call_input(call, "index", index_tensor, &index));
    TRY(check_dtype(call, &index, OPSIFT_INT64));
    start_result(&out, "out", input.dtype, index.ndim, index.shape);
    if (is_given(out_tensor)) /* PyTorch resizes a given output in the index's order */
        layout_following(&out, (const struct view *[]){&index}, 1);

    struct loop positions;
    LOOP_OVER(&positions, ROW_MAJOR_ORDER, &input);
    view_copy(&line, &input);
    line.ndim = 0;
    view_append(&line, positions.count, positions.dims[0].strides[0] / view_width(&input));
    struct indexed indexed;
    indexed_start(&indexed, &line);
    indexed_add(&indexed, &index, &line, 0, NEGATIVE_WRAPS);
    indexed.base.ndim = 0;
    /* One stride does not walk the input, so the kernel must turn positions into coordinates. */
    if (positions.dims[1].size > 1) {
        const struct span span = span_of(&input);
        if (positions.count > MOST_FLATTENED || span.end - span.begin > MOST_FLATTENED)
            return FAIL(call, UNSUPPORTED, "input is strided, and has over 2^50 elements or bytes");
        indexed.flattened = &positions;
        indexed.axes[0].stride = 1;
    }
    TRY(check_indices_if_given(call, &indexed, out_tensor));
    TRY(call_output(call, out_tensor, &out));
    return read_indexed(call, &indexed, &out);
}

opsift_status opsift_take(const opsift_context *context, const opsift_tensor *input,
                          const opsift_tensor *index, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "take");
    return call_end(&call, take(&call, input, index, out));
}
