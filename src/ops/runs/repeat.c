/* repeat_interleave and one_hot. The size of either result depends on a tensor's values. */
#include "ops/index/indexed.h"
#include "ops/shared/dense.h"

static opsift_status survey_integers(struct call *call, const struct view *integers,
                                     struct survey *survey) {
    const opsift_dtype dtype = integers->dtype == OPSIFT_INT32 ? OPSIFT_INT32 : OPSIFT_INT64;
    *survey = (struct survey){.width = dtype_width(dtype), .length = view_count(integers)};
    if (survey->length == 0)
        return OPSIFT_OK;
    TRY(dense_input(call, integers, dtype, &survey->data));
    TRY(kernels_for(call)->survey(call, survey));
    if (survey->lowest < 0)
        return FAIL(call, VALUE, "%s can not be negative, but holds %" PRId64, integers->name,
                    survey->lowest);
    return OPSIFT_OK;
}

static opsift_status check_total(const struct call *call, int64_t total, int64_t output_size) {
    if (total >= TOO_LARGE_TOTAL)
        return FAIL(call, VALUE, "the sum of repeats is too large");
    if (output_size != -1 && output_size != total)
        return FAIL(call, VALUE, "output_size is %" PRId64 ", but the sum of repeats is %" PRId64,
                    output_size, total);
    return OPSIFT_OK;
}

static opsift_status take_repeated_output(struct call *call, const struct view *input, int dim,
                                          int64_t total, opsift_tensor *tensor, struct view *out) {
    view_start_like(out, "out", input->dtype, input);
    if (dim == OPSIFT_ALL_DIMS) {
        out->ndim = 1;
        dim = 0;
    }
    out->shape[dim] = total;
    TRY(call_check_size(call, out));
    layout_row_major(out);
    return call_output(call, tensor, out);
}

/* With one count for all slices, the result is a copy of the input with a dimension of stride 0
 * after `dim`. Dimensions of size 1 are left out, to make room for that one. */
OWN_FRAME opsift_status repeat_evenly(struct call *call, const struct view *input, int dim,
                                      int64_t times, char *data) {
    const int repeated_dim = dim == OPSIFT_ALL_DIMS ? input->ndim - 1 : dim;
    struct view from, to;
    view_copy(&from, input);
    from.ndim = 0;
    for (int i = -1; i < input->ndim; i++) {
        if (i >= 0 && input->shape[i] > 1)
            view_append(&from, input->shape[i], input->strides[i]);
        if (i == repeated_dim)
            view_append(&from, times, 0);
    }
    start_result(&to, "out", from.dtype, from.ndim, from.shape);
    to.data = data;
    return copy_view(call, &to, &from);
}

OWN_FRAME opsift_status repeat_by_index(struct call *call, const struct view *input, int dim,
                                        const struct survey *counts, char *data) {
    struct view index, out;
    start_result(&index, "index", OPSIFT_INT64, 1, &counts->total);
    TRY(scratch_view(call, &index));
    TRY(kernels_for(call)->repeat(call, &(struct repetition){counts, NULL, 1, 8, index.data}));
    struct indexed indexed;
    index_slices(&indexed, input, dim, &index, NEGATIVE_IS_ERROR);
    indexed.is_checked = true;
    start_result(&out, "out", input->dtype, indexed.base.ndim, indexed.base.shape);
    out.data = data;
    return read_indexed(call, &indexed, &out);
}

static opsift_status repeat_by_counts(struct call *call, const struct view *input, int dim,
                                      const struct survey *counts, char *data) {
    struct repetition repetition = {counts, NULL, 1, view_width(input), data};
    for (int i = 0; dim != OPSIFT_ALL_DIMS && i < input->ndim; i++) {
        repetition.rows *= i < dim ? input->shape[i] : 1;
        repetition.item_bytes *= i > dim ? input->shape[i] : 1;
    }
    if (kernels_for(call)->costs.prefers_repeat_by_index(&repetition))
        return repeat_by_index(call, input, dim, counts, data);
    if (input->data)
        TRY(dense_input(call, input, input->dtype, &repetition.items));
    return kernels_for(call)->repeat(call, &repetition);
}

static opsift_status take_repeats(struct call *call, const opsift_tensor *tensor,
                                  struct view *repeats) {
    TRY(call_operand(call, "repeats", tensor, repeats));
    TRY(kernels_for(call)->check_feature(call, FEATURE_REPEAT, repeats));
    if (dtype_kind(repeats->dtype) != KIND_INTEGER)
        return FAIL(call, TYPE, "repeats must be integers, not %s",
                    opsift_dtype_name(repeats->dtype));
    if (repeats->ndim > 1)
        return FAIL(call, VALUE, "repeats must be 0-d or 1-D, but has shape %s", SHAPE_OF(repeats));
    return OPSIFT_OK;
}

/* Makes `positions` stand for 0, 1, 2 and so on. It has no data. */
static opsift_status start_positions(const struct call *call, const struct view *repeats,
                                     struct view *positions) {
    if (repeats->ndim == 0)
        return FAIL(call, VALUE, "with no input, repeats must be 1-D");
    view_start_like(positions, "input",
                    repeats->dtype == OPSIFT_INT32 ? OPSIFT_INT32 : OPSIFT_INT64, repeats);
    return OPSIFT_OK;
}

static opsift_status repeat_interleave(struct call *call, const opsift_tensor *input_tensor,
                                       const opsift_tensor *repeats_tensor, int dim,
                                       int64_t output_size, opsift_tensor *out_tensor) {
    struct view input, repeats, out;
    if (input_tensor)
        TRY(call_input(call, "input", input_tensor, &input));
    TRY(take_repeats(call, repeats_tensor, &repeats));
    if (!input_tensor)
        TRY(start_positions(call, &repeats, &input));
    if (dim != OPSIFT_ALL_DIMS && input.ndim == 0)
        return FAIL(call, INDEX, "dim is %d, but input has no dimensions", dim);
    if (dim != OPSIFT_ALL_DIMS)
        TRY(wrap_dim(call, input.ndim, &dim));
    const int64_t slices = dim == OPSIFT_ALL_DIMS ? view_count(&input) : input.shape[dim];
    const bool is_even = input_tensor && view_count(&repeats) == 1;
    if (!is_even && view_count(&repeats) != slices)
        return FAIL(call, VALUE, "repeats has %" PRId64 " counts, but input has %" PRId64 " slices",
                    view_count(&repeats), slices);

    /* Where there are no slices, PyTorch checks a number but does not look at a tensor. */
    struct survey counts = {0};
    if (slices > 0 || repeats.is_number) {
        TRY(survey_integers(call, &repeats, &counts));
        if (is_even && __builtin_mul_overflow(counts.highest, slices, &counts.total))
            counts.total = TOO_LARGE_TOTAL;
        TRY(check_total(call, counts.total, output_size));
    }
    TRY(take_repeated_output(call, &input, dim, counts.total, out_tensor, &out));
    if (view_count(&out) == 0)
        return OPSIFT_OK;
    char *data;
    TRY(dense_output(call, &out, &data));
    TRY(is_even ? repeat_evenly(call, &input, dim, counts.highest, data)
                : repeat_by_counts(call, &input, dim, &counts, data));
    return deliver_dense_output(call, &out, data);
}

opsift_status opsift_repeat_interleave(const opsift_context *context, const opsift_tensor *input,
                                       const opsift_tensor *repeats, int dim, int64_t output_size,
                                       opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "repeat_interleave");
    return call_end(&call, repeat_interleave(&call, input, repeats, dim, output_size, out));
}

static opsift_status one_hot(struct call *call, const opsift_tensor *input_tensor, int64_t classes,
                             opsift_tensor *out_tensor) {
    struct view input, out;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(kernels_for(call)->check_feature(call, FEATURE_REPEAT, &input));
    TRY(check_dtype(call, &input, OPSIFT_INT64));
    if (input.ndim == OPSIFT_MAX_DIMS)
        return FAIL(call, UNSUPPORTED, "out would have over %d dimensions", OPSIFT_MAX_DIMS);
    struct survey labels;
    TRY(survey_integers(call, &input, &labels));
    if (labels.length == 0 && classes <= 0)
        return FAIL(call, VALUE, "input is empty, so num_classes must be positive");
    if (classes == -1)
        classes = min64(labels.highest, INT64_MAX - 1) + 1;
    if (labels.highest >= classes)
        return FAIL(call, VALUE, "input holds %" PRId64 ", but num_classes is %" PRId64,
                    labels.highest, classes);
    view_start_like(&out, "out", OPSIFT_INT64, &input);
    view_append(&out, classes, 1);
    TRY(call_check_size(call, &out));
    layout_row_major(&out);
    TRY(call_output(call, out_tensor, &out));
    if (labels.length == 0)
        return OPSIFT_OK;
    char *data;
    TRY(dense_output(call, &out, &data));
    TRY(kernels_for(call)->one_hot(call, &labels, classes, data));
    return deliver_dense_output(call, &out, data);
}

opsift_status opsift_one_hot(const opsift_context *context, const opsift_tensor *input,
                             int64_t num_classes, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "one_hot");
    return call_end(&call, one_hot(&call, input, num_classes, out));
}
