/* count_nonzero along dimensions, any and all. */
#include "ops/shared/common.h"

struct reduced_dims {
    const int64_t *dims; /* NULL for all */
    int count;
    bool keepdim;
};

/* Sets a bit for each dimension that is reduced. */
static opsift_status take_dims(const struct call *call, const struct view *input,
                               struct reduced_dims reduced, uint64_t *bits) {
    if (reduced.count < 0 || (!reduced.dims && reduced.count > 0))
        return FAIL(call, PARAMETER, "the list of %d dims is malformed", reduced.count);
    *bits = reduced.dims ? 0 : UINT64_MAX;
    for (int i = 0; i < reduced.count; i++) {
        int dim = (int)clamp64(reduced.dims[i], -INT32_MAX, INT32_MAX);
        TRY(wrap_dim(call, input->ndim, &dim));
        if (*bits >> dim & 1)
            return FAIL(call, VALUE, "dim %d is listed twice", dim);
        *bits |= (uint64_t)1 << dim;
    }
    return OPSIFT_OK;
}

static opsift_dtype answer_dtype(enum nonzero_question question, const struct view *input,
                                 const opsift_tensor *out) {
    if (question == COUNT_NONZERO)
        return OPSIFT_INT64;
    return (is_given(out) ? out->dtype : input->dtype) == OPSIFT_UINT8 ? OPSIFT_UINT8 : OPSIFT_BOOL;
}

/* `part` gets the dimensions of `view` whose bit is set. */
static void choose_dims(struct view *part, const struct view *view, uint64_t bits) {
    view_copy(part, view);
    part->ndim = 0;
    for (int dim = 0; dim < view->ndim; dim++)
        if (bits >> dim & 1)
            view_append(part, view->shape[dim], view->strides[dim]);
}

OWN_FRAME opsift_status run_kernel(struct call *call, enum nonzero_question question,
                                   const struct view *input, uint64_t reduced,
                                   const struct view *out) {
    struct nonzero_reduction reduction;
    struct view part;
    reduction.question = question;
    choose_dims(&part, input, ~reduced);
    LOOP_OVER(&reduction.results, MEMORY_ORDER, &part, out);
    choose_dims(&part, input, reduced);
    LOOP_OVER(&reduction.elements, MEMORY_ORDER, &part);
    return kernels_for(call)->reduce_nonzero(call, &reduction);
}

static opsift_status reduce_nonzero(struct call *call, enum nonzero_question question,
                                    const opsift_tensor *input_tensor, struct reduced_dims reduced,
                                    opsift_tensor *out_tensor) {
    struct view input, out, answers;
    uint64_t bits;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(check_not_float8(call, &input));
    TRY(take_dims(call, &input, reduced, &bits));
    TRY(kernels_for(call)->check_feature(call, FEATURE_COUNTING, &input));
    view_start(&out, "out", NULL, answer_dtype(question, &input, out_tensor));
    for (int dim = 0; dim < input.ndim; dim++)
        if (reduced.keepdim || !(bits >> dim & 1))
            view_append(&out, bits >> dim & 1 ? 1 : input.shape[dim], 0);
    layout_row_major(&out);
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&input) == 0) {
        struct value answer;
        value_zero(&answer, out.dtype);
        answer.bytes[0] = (char)(question == ALL_NONZERO);
        return copy_view(call, &out, &answer.view);
    }
    choose_dims(&answers, &out, reduced.keepdim ? ~bits : UINT64_MAX);
    return run_kernel(call, question, &input, bits, &answers);
}

static opsift_status answer(const opsift_context *context, const char *name,
                            enum nonzero_question question, const opsift_tensor *input,
                            struct reduced_dims reduced, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, name);
    return call_end(&call, reduce_nonzero(&call, question, input, reduced, out));
}

opsift_status opsift_count_nonzero_along(const opsift_context *context, const opsift_tensor *input,
                                         const int64_t *dims, int count, bool keepdim,
                                         opsift_tensor *out) {
    return answer(context, "count_nonzero", COUNT_NONZERO, input,
                  (struct reduced_dims){dims, count, keepdim}, out);
}

opsift_status opsift_any(const opsift_context *context, const opsift_tensor *input,
                         const int64_t *dims, int count, bool keepdim, opsift_tensor *out) {
    return answer(context, "any", ANY_NONZERO, input, (struct reduced_dims){dims, count, keepdim},
                  out);
}

opsift_status opsift_all(const opsift_context *context, const opsift_tensor *input,
                         const int64_t *dims, int count, bool keepdim, opsift_tensor *out) {
    return answer(context, "all", ALL_NONZERO, input, (struct reduced_dims){dims, count, keepdim},
                  out);
}
