/* unique and unique_consecutive. The kernels find equal slices along a dimension. Without a
 * dimension, each element counts as a slice. */
#include "ops/order/lines.h"

/* The kernel writes only contiguous memory. If the caller gives an output of another layout,
 * `dense` is scratch that is copied to it afterwards. Otherwise the two are the same. */
struct dense_output {
    struct view given, dense;
};

static opsift_status make_dense(struct call *call, struct dense_output *output, char **data) {
    view_copy(&output->dense, &output->given);
    if (!is_row_major(&output->given))
        TRY(scratch_view(call, &output->dense));
    *data = output->dense.data;
    return OPSIFT_OK;
}

static opsift_status copy_to_given(struct call *call, const struct dense_output *output) {
    if (output->dense.data == output->given.data)
        return OPSIFT_OK;
    return copy_view(call, &output->given, &output->dense);
}

static opsift_status take_int64_output(struct call *call, opsift_tensor *tensor, const char *name,
                                       int ndim, const int64_t *shape, struct dense_output *output,
                                       char **data) {
    output->dense.data = output->given.data = NULL;
    if (!tensor)
        return OPSIFT_OK;
    start_result(&output->given, name, OPSIFT_INT64, ndim, shape);
    TRY(call_output(call, tensor, &output->given));
    return make_dense(call, output, data);
}

static opsift_status take_values(struct call *call, opsift_tensor *tensor,
                                 const struct view *slices, int dim, int64_t count,
                                 struct dense_output *output, char **data) {
    struct view *const values = &output->given;
    view_start_like(values, "values", slices->dtype, slices);
    values->shape[0] = count;
    if (dim == OPSIFT_ALL_DIMS) {
        values->ndim = 1;
        dim = 0;
    }
    layout_row_major(values);
    view_move_dim(values, 0, dim);
    TRY(call_output(call, tensor, values));
    view_move_dim(values, dim, 0);
    return make_dense(call, output, data);
}

static opsift_status check_slices(const struct call *call, const struct view *input, int dim) {
    if (input->ndim == 0)
        return FAIL(call, INDEX, "input is 0-d, so it has no dim %d", dim);
    for (int other = 0; other < input->ndim; other++)
        if (other != dim && input->shape[other] == 0)
            return FAIL(call, VALUE, "the slices along dim %d are empty: input has shape %s", dim,
                        SHAPE_OF(input));
    return OPSIFT_OK;
}

static opsift_status find_runs(struct call *call, const struct view *slices,
                               struct unique_rows *unique_rows) {
    if (unique_rows->rows == 0)
        return OPSIFT_OK;
    struct view dense;
    if (!is_row_major(slices)) {
        TRY(copy_to_scratch(call, slices, &dense));
        slices = &dense;
    }
    unique_rows->data = slices->data;
    unique_rows->dtype = slices->dtype;
    unique_rows->cols = view_count(slices) / unique_rows->rows;
    return kernels_for(call)->order.find_unique(call, unique_rows);
}

static opsift_status unique(struct call *call, bool is_consecutive,
                            const opsift_tensor *input_tensor, int dim,
                            opsift_tensor *values_tensor, opsift_tensor *inverse_tensor,
                            opsift_tensor *counts_tensor) {
    const bool is_flat = dim == OPSIFT_ALL_DIMS;
    struct view input, slices;
    TRY(take_ordered(call, input_tensor, &input, is_flat ? NULL : &dim));
    TRY(kernels_for(call)->check_feature(call, FEATURE_UNIQUE, &input));
    view_copy(&slices, &input);
    if (!is_flat) {
        TRY(check_slices(call, &input, dim));
        view_move_dim(&slices, dim, 0);
    }
    struct unique_rows unique_rows = {.rows = is_flat ? view_count(&input) : slices.shape[0],
                                      .is_consecutive = is_consecutive,
                                      .wants_inverse = inverse_tensor != NULL,
                                      .wants_counts = counts_tensor != NULL};
    TRY(find_runs(call, &slices, &unique_rows));

    struct dense_output values, inverse, counts;
    struct unique_outputs outputs = {0};
    TRY(take_values(call, values_tensor, &slices, dim, unique_rows.count, &values,
                    &outputs.values));
    TRY(take_int64_output(call, inverse_tensor, "inverse", is_flat ? input.ndim : 1, slices.shape,
                          &inverse, &outputs.inverse));
    TRY(take_int64_output(call, counts_tensor, "counts", 1, &unique_rows.count, &counts,
                          &outputs.counts));
    if (unique_rows.count == 0)
        return OPSIFT_OK;
    TRY(kernels_for(call)->order.store_unique(call, &unique_rows, &outputs));
    if (is_flat)
        TRY(normalize_bools(call, &values.dense));
    TRY(copy_to_given(call, &values));
    TRY(copy_to_given(call, &inverse));
    return copy_to_given(call, &counts);
}

opsift_status opsift_unique(const opsift_context *context, const opsift_tensor *input, int dim,
                            opsift_tensor *values, opsift_tensor *inverse, opsift_tensor *counts) {
    struct call call;
    call_begin(&call, context, "unique");
    return call_end(&call, unique(&call, false, input, dim, values, inverse, counts));
}

opsift_status opsift_unique_consecutive(const opsift_context *context, const opsift_tensor *input,
                                        int dim, opsift_tensor *values, opsift_tensor *inverse,
                                        opsift_tensor *counts) {
    struct call call;
    call_begin(&call, context, "unique_consecutive");
    return call_end(&call, unique(&call, true, input, dim, values, inverse, counts));
}
