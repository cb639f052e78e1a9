/* stack and cat. Stacking is concatenation of inputs that have gained a dimension of size 1.
 *
 * The output is seen as a matrix whose rows are the dimensions before `dim`. Each input is then a
 * rectangle in it, a piece, and one `join` kernel copies them all. Inputs whose strides cannot be
 * seen as a matrix are the leftovers, and get strided copies afterwards. */
#include "ops/layout/pieces.h"

struct inputs {
    const opsift_tensor *tensors;
    int64_t count;
    int dim;
    bool is_stack;
    bool is_channels_last;
    bool are_uniform; /* row-major, not empty, and of one dtype */
};

/* For backward compatibility, PyTorch's cat skips inputs of shape (0,), whatever the others are. */
static bool is_skipped(const struct inputs *inputs, const opsift_tensor *tensor) {
    return !inputs->is_stack && tensor->ndim == 1 && tensor->shape && tensor->shape[0] == 0;
}

static bool shapes_match(const struct inputs *inputs, const struct view *a, const struct view *b) {
    bool match = a->ndim == b->ndim;
    for (int dim = 0; match && dim < a->ndim; dim++)
        match = a->shape[dim] == b->shape[dim] || (!inputs->is_stack && dim == inputs->dim);
    return match;
}

/* Whether input `i` differs from the one before, which has been checked, only in its address. Then
 * it needs no checks of its own. A device may refuse misaligned data, so both must be aligned
 * alike. */
static bool repeats_layout(const struct inputs *inputs, int64_t i) {
    if (i == 0)
        return false;
    const opsift_tensor *const a = &inputs->tensors[i], *const b = a - 1;
    const uintptr_t differing_bits = (uintptr_t)a->data ^ (uintptr_t)b->data;
    bool same = a->data && b->data && a->dtype == b->dtype && a->ndim == b->ndim && a->shape &&
                a->strides && b->strides && !a->is_number && is_same_device(a->device, b->device) &&
                (differing_bits & (uintptr_t)(dtype_width(b->dtype) - 1)) == 0;
    for (int dim = 0; same && dim < a->ndim; dim++)
        same = a->shape[dim] == b->shape[dim] && a->strides[dim] == b->strides[dim];
    return same;
}

static opsift_status take_first(struct call *call, struct inputs *inputs, struct view *first) {
    TRY(check_list(call, inputs->tensors, inputs->count, 1));
    const opsift_tensor *tensor = inputs->tensors;
    while (tensor < inputs->tensors + inputs->count - 1 && is_skipped(inputs, tensor))
        tensor++;
    TRY(call_item_view(call, "tensor", inputs->tensors, tensor - inputs->tensors, first));
    if (is_skipped(inputs, tensor))
        inputs->dim = 0;
    if (first->ndim == (inputs->is_stack ? OPSIFT_MAX_DIMS : 0))
        return FAIL(call, VALUE, "tensors of %d dimensions cannot be joined", first->ndim);
    return wrap_dim(call, first->ndim + inputs->is_stack, &inputs->dim);
}

INLINE int64_t size_in_result(const struct inputs *inputs, const opsift_tensor *tensor) {
    return inputs->is_stack ? 1 : tensor->shape[inputs->dim];
}

static opsift_status check_input(struct call *call, struct inputs *inputs, int64_t i,
                                 const struct view *first, opsift_dtype *dtype) {
    struct view input;
    TRY(call_item_view(call, "tensor", inputs->tensors, i, &input));
    TRY(call_use_device(call, &input));
    const opsift_dtype so_far = *dtype;
    *dtype = dtype_promote(so_far, input.dtype);
    if (!*dtype)
        return FAIL(call, TYPE, "tensor %" PRId64 " is %s, which has no common dtype with %s", i,
                    opsift_dtype_name(input.dtype), opsift_dtype_name(so_far));
    inputs->is_channels_last = inputs->is_channels_last && suggests_channels_last(&input);
    if (!is_skipped(inputs, &inputs->tensors[i]) && !shapes_match(inputs, &input, first))
        return FAIL(call, VALUE, "tensor %" PRId64 " has shape %s, which does not match %s", i,
                    SHAPE_OF(&input), SHAPE_OF(first));
    return OPSIFT_OK;
}

/* Checks the inputs, and finds the result's dtype and its size along `dim`. */
static opsift_status check_inputs(struct call *call, struct inputs *inputs,
                                  const struct view *first, opsift_dtype *dtype, int64_t *size) {
    *dtype = first->dtype;
    *size = 0;
    inputs->is_channels_last = inputs->dim < first->ndim && suggests_channels_last(first);
    inputs->are_uniform = !inputs->is_channels_last;
    TRY(call_use_device(call, first));
    for (int64_t i = 0; i < inputs->count; i++) {
        const opsift_tensor *const tensor = &inputs->tensors[i];
        inputs->are_uniform = inputs->are_uniform &&
                              is_row_major_like(tensor, first, inputs->is_stack ? -1 : inputs->dim);
        if (!inputs->are_uniform && !repeats_layout(inputs, i))
            TRY(check_input(call, inputs, i, first, dtype));
        if (!is_skipped(inputs, tensor) &&
            __builtin_add_overflow(*size, size_in_result(inputs, tensor), size))
            return FAIL(call, PARAMETER, "the size of the result overflows at tensor %" PRId64, i);
    }
    return OPSIFT_OK;
}

/* PyTorch stacks by concatenating along `dim` and then splitting that dimension in two. */
static opsift_status describe_result(const struct call *call, const struct inputs *inputs,
                                     int64_t size, struct view *out) {
    const int dim = inputs->dim;
    if (inputs->is_stack)
        view_insert(out, dim, size, 0);
    else
        out->shape[dim] = size;
    TRY(call_check_size(call, out));
    if (!inputs->is_channels_last) {
        layout_row_major(out);
    } else if (!inputs->is_stack) {
        layout_channels_last(out);
    } else {
        view_remove(out, dim);
        const int64_t input_size = out->shape[dim];
        out->shape[dim] = input_size * size;
        layout_channels_last(out);
        out->shape[dim] = input_size;
        view_insert(out, dim, size, input_size * out->strides[dim]);
    }
    return OPSIFT_OK;
}

/* Puts the dimensions of `view`, which has the result's rank, in the order that they have in the
 * result's memory. Only channels last needs any change. Returns the new place of `dim`. */
static int to_memory_order(const struct inputs *inputs, struct view *view) {
    if (!inputs->is_channels_last)
        return inputs->dim;
    const int first = 1 + (inputs->is_stack && inputs->dim == 0);
    const int moved = 1 + (inputs->is_stack && inputs->dim == 1);
    for (int i = 0; i < moved; i++)
        for (int dim = first + 1; dim < view->ndim; dim++)
            view_transpose(view, dim - 1, dim);
    return inputs->dim == 1 ? view->ndim - moved : inputs->dim - (inputs->dim > 1);
}

/* Input `i` with the rank and the dimension order of the result; empty if it is skipped. */
static opsift_status view_input(const struct call *call, const struct inputs *inputs, int64_t i,
                                struct view *input) {
    TRY(call_item_view(call, "tensor", inputs->tensors, i, input));
    if (inputs->is_stack)
        view_insert(input, inputs->dim, 1, 0);
    to_memory_order(inputs, input);
    return OPSIFT_OK;
}

/* Inputs whose strides make no matrix are left for copy_leftovers(). */
static opsift_status collect_pieces(struct call *call, const struct inputs *inputs,
                                    const struct view *out, int dim, struct join *join,
                                    bool *has_leftovers) {
    TRY(join_start(call, join, inputs->count));
    const bool out_is_plane = view_as_plane(out, dim, &join->to);
    const struct span avoided = span_to_avoid(call, out);
    const int64_t inner = count_in_dims(out, dim + 1, out->ndim), step = view_byte_stride(out, dim);
    const bool are_uniform =
        inputs->are_uniform && out_is_plane && inputs->tensors->dtype == out->dtype;
    const int64_t width = view_width(out);
    struct piece piece = {.rows = count_in_dims(out, 0, dim)};
    join->shared_rows = piece.rows;
    *has_leftovers = false;
    bool is_piece = true;
    for (int64_t i = 0; i < inputs->count; i++) {
        const opsift_tensor *const tensor = &inputs->tensors[i];
        if (is_skipped(inputs, tensor))
            continue;
        const int64_t size = size_in_result(inputs, tensor);
        piece.cols = size * inner;
        if (are_uniform && !reaches_into(avoided, tensor->data, piece.rows * piece.cols * width)) {
            piece.from = (struct plane){tensor->data, piece.cols * width, width, out->dtype};
        } else if (avoided.begin == avoided.end && repeats_layout(inputs, i)) {
            piece.from.data = tensor->data;
        } else {
            struct view input;
            TRY(view_input(call, inputs, i, &input));
            TRY(call_check_apart(call, out, &input));
            TRY(check_castable(call, input.dtype, out->dtype));
            is_piece = out_is_plane && view_as_plane(&input, dim, &piece.from);
        }
        if (is_piece)
            join_add(join, piece);
        *has_leftovers |= !is_piece;
        piece.offset += size * step;
    }
    return OPSIFT_OK;
}

static opsift_status run_copies(struct call *call, struct copies *copies) {
    if (copies->count > 0)
        TRY(kernels_for(call)->copy_each(call, copies));
    copies->count = 0;
    return OPSIFT_OK;
}

/* The copy of input `i`, which is empty if it was a piece. */
static opsift_status plan_leftover(const struct call *call, const struct inputs *inputs, int64_t i,
                                   const struct view *out, int dim, struct loop *loop) {
    struct view input, part;
    struct plane unused;
    TRY(view_input(call, inputs, i, &input));
    view_copy(&part, out);
    part.shape[dim] = input.shape[dim];
    LOOP_OVER(loop, MEMORY_ORDER, &part, &input);
    if (view_as_plane(out, dim, &unused) && view_as_plane(&input, dim, &unused))
        loop->count = 0;
    return OPSIFT_OK;
}

static opsift_status copy_leftovers(struct call *call, const struct inputs *inputs,
                                    const struct view *out, int dim) {
    struct copies copies;
    copies.count = copies.loop.count = 0;
    int64_t offset = 0;
    for (int64_t i = 0; i < inputs->count; i++) {
        const opsift_tensor *const tensor = &inputs->tensors[i];
        if (is_skipped(inputs, tensor))
            continue;
        if (copies.count == MOST_COPIES || !repeats_layout(inputs, i)) {
            TRY(run_copies(call, &copies));
            TRY(plan_leftover(call, inputs, i, out, dim, &copies.loop));
        }
        if (copies.loop.count > 0) {
            copies.data[copies.count][COPY_TO] = out->data + offset;
            copies.data[copies.count++][COPY_FROM] = tensor->data;
        }
        offset += size_in_result(inputs, tensor) * view_byte_stride(out, dim);
    }
    return run_copies(call, &copies);
}

static opsift_status join(struct call *call, struct inputs inputs, opsift_tensor *out_tensor) {
    struct view out;
    opsift_dtype dtype;
    int64_t size;
    TRY(take_first(call, &inputs, &out));
    TRY(check_inputs(call, &inputs, &out, &dtype, &size));
    out.name = "out";
    out.dtype = out_tensor && dtype_is_valid(out_tensor->dtype) ? out_tensor->dtype : dtype;
    if (dtype_kind(out.dtype) < dtype_kind(dtype))
        return FAIL(call, TYPE, "out is %s, which cannot hold %s", opsift_dtype_name(out.dtype),
                    opsift_dtype_name(dtype));
    TRY(describe_result(call, &inputs, size, &out));
    if (inputs.is_stack && is_given(out_tensor))
        layout_row_major(&out); /* PyTorch resizes a given output before it looks at layouts */
    TRY(call_output(call, out_tensor, &out));

    const int dim = to_memory_order(&inputs, &out);
    struct join pieces;
    bool has_leftovers;
    TRY(collect_pieces(call, &inputs, &out, dim, &pieces, &has_leftovers));
    TRY(join_run(call, &pieces));
    return has_leftovers ? copy_leftovers(call, &inputs, &out, dim) : OPSIFT_OK;
}

opsift_status opsift_stack(const opsift_context *context, const opsift_tensor *tensors,
                           int64_t count, int dim, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "stack");
    const struct inputs inputs = {.tensors = tensors, .count = count, .dim = dim, .is_stack = true};
    return call_end(&call, join(&call, inputs, out));
}

opsift_status opsift_cat(const opsift_context *context, const opsift_tensor *tensors, int64_t count,
                         int dim, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "cat");
    const struct inputs inputs = {.tensors = tensors, .count = count, .dim = dim};
    return call_end(&call, join(&call, inputs, out));
}
