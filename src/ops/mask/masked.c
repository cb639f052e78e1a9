/* masked_select, masked_fill and masked_scatter. */
#include "ops/mask/mask.h"

/* An input and a mask, and the row-major shape that they broadcast to. */
struct operands {
    struct view input, mask, both;
};

static opsift_status take_operands(struct call *call, const char *name, const opsift_tensor *input,
                                   const opsift_tensor *mask, struct operands *operands) {
    TRY(call_input(call, name, input, &operands->input));
    TRY(call_input(call, "mask", mask, &operands->mask));
    TRY(check_dtype(call, &operands->mask, OPSIFT_BOOL));
    view_start_like(&operands->both, "out", operands->input.dtype, &operands->input);
    TRY(broadcast_with(call, &operands->both, &operands->mask));
    TRY(call_check_size(call, &operands->both));
    layout_row_major(&operands->both);
    return OPSIFT_OK;
}

static opsift_status take_target(struct call *call, const opsift_tensor *target,
                                 const opsift_tensor *mask, struct operands *operands) {
    TRY(take_operands(call, "target", target, mask, operands));
    operands->mask.may_be_output = true;
    return check_broadcasts_to(call, &operands->mask, &operands->input);
}

static opsift_status masked_select(struct call *call, const opsift_tensor *input,
                                   const opsift_tensor *mask, opsift_tensor *out_tensor) {
    struct operands operands;
    struct view base, items, out, picked;
    struct masked masked;
    TRY(take_operands(call, "input", input, mask, &operands));
    view_expand(&base, &operands.input, &operands.both);
    /* Trailing dimensions over which the mask is broadcast become part of the item, so that the
     * kernel moves them together. */
    view_expand(&items, &operands.mask, &base);
    while (items.ndim > 1 && items.strides[items.ndim - 1] == 0 && view_count(&items) > 0)
        items.ndim--;
    TRY(masked_start(call, &masked, &base, 0, &items));
    masked_shape(&masked, &picked);
    start_result(&out, "out", base.dtype, 1, &(int64_t){view_count(&picked)});
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&out) == 0) /* the stride of an empty output could overflow below */
        return OPSIFT_OK;
    picked.data = out.data;
    picked.device = out.device;
    layout_row_major(&picked);
    for (int dim = 0; dim < picked.ndim; dim++)
        picked.strides[dim] *= out.strides[0];
    TRY(read_masked(call, &masked, &picked));
    return normalize_bools(call, &out);
}

opsift_status opsift_masked_select(const opsift_context *context, const opsift_tensor *input,
                                   const opsift_tensor *mask, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "masked_select");
    return call_end(&call, masked_select(&call, input, mask, out));
}

static opsift_status masked_fill(struct call *call, const opsift_tensor *input,
                                 const opsift_tensor *mask, const opsift_tensor *value_tensor,
                                 opsift_tensor *out) {
    struct operands operands;
    struct value value;
    TRY(take_operands(call, "input", input, mask, &operands));
    TRY(call_value(call, "value", value_tensor, operands.input.dtype, &value));
    operands.input.may_be_output = operands.mask.may_be_output = true;
    TRY(call_output(call, out, &operands.both));
    return where_view(call, &operands.both, &operands.mask, &value.view, &operands.input);
}

opsift_status opsift_masked_fill(const opsift_context *context, const opsift_tensor *input,
                                 const opsift_tensor *mask, const opsift_tensor *value,
                                 opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "masked_fill");
    return call_end(&call, masked_fill(&call, input, mask, value, out));
}

static opsift_status masked_fill_in_place(struct call *call, const opsift_tensor *target,
                                          const opsift_tensor *mask,
                                          const opsift_tensor *value_tensor) {
    struct operands operands;
    struct value value;
    TRY(take_target(call, target, mask, &operands));
    TRY(call_value(call, "value", value_tensor, operands.input.dtype, &value));
    TRY(call_check_writable(call, &operands.input));
    return fill_masked(call, &operands.input, &operands.mask, &value.view);
}

opsift_status opsift_masked_fill_(const opsift_context *context, const opsift_tensor *target,
                                  const opsift_tensor *mask, const opsift_tensor *value) {
    struct call call;
    call_begin(&call, context, "masked_fill_");
    return call_end(&call, masked_fill_in_place(&call, target, mask, value));
}

/* Copies `input` to `out`, unless they are one, and scatters `source` over it. */
static opsift_status scatter_over(struct call *call, const struct operands *operands,
                                  const struct view *source, const struct view *out) {
    struct masked masked;
    struct view flat;
    TRY(check_dtype(call, source, out->dtype));
    TRY(masked_start_broadcast(call, &masked, out, &operands->mask));
    if (view_count(source) < masked.snapshot.count)
        return FAIL(call, VALUE, "source has %" PRId64 " elements, but mask picks %" PRId64,
                    view_count(source), masked.snapshot.count);
    TRY(flatten(call, source, &flat));
    flat.shape[0] = masked.snapshot.count;
    if (out->data != operands->input.data)
        TRY(copy_view(call, out, &operands->input));
    return write_masked(call, &masked, &flat);
}

static opsift_status masked_scatter(struct call *call, const opsift_tensor *input,
                                    const opsift_tensor *mask, const opsift_tensor *source_tensor,
                                    opsift_tensor *out) {
    struct operands operands;
    struct view source;
    TRY(take_operands(call, "input", input, mask, &operands));
    TRY(call_input(call, "source", source_tensor, &source));
    operands.input.may_be_output = true;
    TRY(call_output(call, out, &operands.both));
    return scatter_over(call, &operands, &source, &operands.both);
}

opsift_status opsift_masked_scatter(const opsift_context *context, const opsift_tensor *input,
                                    const opsift_tensor *mask, const opsift_tensor *source,
                                    opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "masked_scatter");
    return call_end(&call, masked_scatter(&call, input, mask, source, out));
}

static opsift_status masked_scatter_in_place(struct call *call, const opsift_tensor *target,
                                             const opsift_tensor *mask,
                                             const opsift_tensor *source_tensor) {
    struct operands operands;
    struct view source;
    TRY(take_target(call, target, mask, &operands));
    TRY(call_input(call, "source", source_tensor, &source));
    TRY(check_target(call, &operands.input));
    return scatter_over(call, &operands, &source, &operands.input);
}

opsift_status opsift_masked_scatter_(const opsift_context *context, const opsift_tensor *target,
                                     const opsift_tensor *mask, const opsift_tensor *source) {
    struct call call;
    call_begin(&call, context, "masked_scatter_");
    return call_end(&call, masked_scatter_in_place(&call, target, mask, source));
}
