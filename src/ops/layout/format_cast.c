/* format_cast, between plain layouts and the blocked ones of Huawei's Ascend processors.
 *
 * A blocked format splits some dimensions of the plain tensor into a number of blocks and a
 * position in the block, and pads the last block with zeros:
 *
 *     NC1HWC0     (N, C, H, W) -> (N, C / 16, H, W, 16)
 *     FRACTAL_NZ  (..., M, N)  -> (..., N / 16, M / 16, 16, 16), with 32 along N for bytes
 *
 * So a cast needs no kernel of its own. It is a strided copy of the whole blocks, and others for
 * the partial blocks at the edges and for their padding. */
#include "ops/shared/common.h"

enum { BLOCK = 16, MAX_SPLITS = 2 };

struct blocking {
    bool is_output; /* the blocked tensor is written, and not read */
    int count;
    struct split {
        int dim; /* of the plain tensor, rising */
        int64_t block;
    } splits[MAX_SPLITS];
};

static const char *const NAMES[] = {"ND", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_NZ"};

static bool is_blocked(opsift_format format) {
    return format == OPSIFT_NC1HWC0 || format == OPSIFT_FRACTAL_NZ;
}

static opsift_status check_ndim(const struct call *call, opsift_format format, int ndim) {
    const int least = format == OPSIFT_FRACTAL_NZ ? 2 : 4;
    const int most = format == OPSIFT_FRACTAL_NZ ? OPSIFT_MAX_DIMS - MAX_SPLITS : 4;
    if (format == OPSIFT_ND || (ndim >= least && ndim <= most))
        return OPSIFT_OK;
    return FAIL(call, VALUE, "%s needs a plain shape of %s %d dimensions, not %d", NAMES[format],
                least == most  ? "exactly"
                : ndim < least ? "at least"
                               : "at most",
                ndim < least ? least : most, ndim);
}

static struct blocking blocking_of(opsift_format format, const struct view *plain, bool is_output) {
    if (format == OPSIFT_NC1HWC0)
        return (struct blocking){is_output, 1, {{1, BLOCK}}};
    const int64_t columns = view_width(plain) == 1 ? 2 * BLOCK : BLOCK;
    return (struct blocking){is_output, 2, {{plain->ndim - 2, BLOCK}, {plain->ndim - 1, columns}}};
}

/* Gives `stored` the shape and row-major strides that `plain` has in `format`. */
static opsift_status describe_storage(const struct call *call, opsift_format format,
                                      const struct view *plain, struct view *stored) {
    view_start_like(stored, "out", plain->dtype, plain);
    if (format == OPSIFT_NHWC)
        view_move_dim(stored, 1, 3);
    if (is_blocked(format)) {
        const struct blocking blocking = blocking_of(format, plain, false);
        for (const struct split *at = blocking.splits; at < blocking.splits + blocking.count;
             at++) {
            stored->shape[at->dim] = ceil_div(plain->shape[at->dim], at->block);
            view_append(stored, at->block, 0);
        }
    }
    if (format == OPSIFT_FRACTAL_NZ)
        view_transpose(stored, plain->ndim - 2, plain->ndim - 1);
    TRY(call_check_size(call, stored));
    layout_row_major(stored);
    return OPSIFT_OK;
}

/* Puts the dimensions in the plain order, with the two halves of a split one side by side. */
static void to_plain_order(struct view *stored, opsift_format format) {
    if (format == OPSIFT_NHWC)
        view_move_dim(stored, 3, 1);
    else if (format == OPSIFT_NC1HWC0)
        view_move_dim(stored, 4, 2);
    else if (format == OPSIFT_FRACTAL_NZ)
        view_move_dim(stored, stored->ndim - 4, stored->ndim - 2);
}

/* Copies between `plain` and `blocked`, in which the first `count` splits have not been applied to
 * `plain` yet. It applies the last of those, and recurses for the others. */
OWN_FRAME opsift_status copy_splits(struct call *call, const struct blocking *blocking, int count,
                                    const struct view *plain, const struct view *blocked) {
    if (count == 0)
        return blocking->is_output ? copy_view(call, blocked, plain)
                                   : copy_view(call, plain, blocked);
    const struct split split = blocking->splits[count - 1];
    const int64_t size = plain->shape[split.dim], stride = plain->strides[split.dim];
    const int outer = split.dim + count - 1, inner = outer + 1;
    struct view plain_part, blocked_part;
    /* The whole blocks, and then what is left. */
    for (int64_t done = 0; done < size;) {
        const int64_t length = min64(size - done, split.block), blocks = (size - done) / length;
        view_copy(&plain_part, plain);
        view_narrow(&plain_part, split.dim, done, length);
        view_insert(&plain_part, split.dim, blocks, length * stride);
        view_copy(&blocked_part, blocked);
        view_narrow(&blocked_part, outer, done / split.block, blocks);
        view_narrow(&blocked_part, inner, 0, length);
        TRY(copy_splits(call, blocking, count - 1, &plain_part, &blocked_part));
        done += blocks * length;
    }
    const int64_t used = size % split.block;
    if (!blocking->is_output || used == 0)
        return OPSIFT_OK;
    struct value zero;
    value_zero(&zero, plain->dtype);
    view_copy(&blocked_part, blocked);
    view_narrow(&blocked_part, outer, size / split.block, 1);
    view_narrow(&blocked_part, inner, used, split.block - used);
    return copy_view(call, &blocked_part, &zero.view);
}

static opsift_status copy_blocked(struct call *call, opsift_format format, bool is_output,
                                  const struct view *plain, const struct view *blocked) {
    const struct blocking blocking = blocking_of(format, plain, is_output);
    return copy_splits(call, &blocking, blocking.count, plain, blocked);
}

/* Starts `plain` with the caller's `shape`, and checks that `input` is that tensor's storage. */
static opsift_status take_shape(const struct call *call, const struct view *input,
                                opsift_format from, opsift_format to, int ndim,
                                const int64_t *shape, struct view *plain) {
    if (!shape)
        return FAIL(call, VALUE, "the way back from %s needs the original shape", NAMES[from]);
    const opsift_tensor described = {
        .data = plain, .dtype = input->dtype, .ndim = ndim, .shape = shape}; /* never read */
    TRY(call_view(call, "the original", &described, plain));
    TRY(check_ndim(call, from, ndim));
    TRY(check_ndim(call, to, ndim));
    if (to == OPSIFT_NHWC)
        to_plain_order(plain, to);
    struct view stored;
    TRY(describe_storage(call, from, plain, &stored));
    if (!view_has_shape(input, stored.ndim, stored.shape))
        return FAIL(call, VALUE, "input has shape %s, but the original shape %s gives %s in %s",
                    SHAPE_OF(input), SHAPE_OF(&described), SHAPE_OF(&stored), NAMES[from]);
    return OPSIFT_OK;
}

static opsift_status format_cast(struct call *call, const opsift_tensor *input_tensor,
                                 opsift_format from, opsift_format to, int ndim,
                                 const int64_t *shape, opsift_tensor *out_tensor) {
    struct view input, source, plain, out;
    TRY(call_input(call, "input", input_tensor, &input));
    if ((unsigned)from > OPSIFT_FRACTAL_NZ || (unsigned)to > OPSIFT_FRACTAL_NZ)
        return FAIL(call, PARAMETER, "a format is not valid: from %d to %d", (int)from, (int)to);
    if (shape || is_blocked(from)) {
        TRY(take_shape(call, &input, from, to, ndim, shape, &plain));
    } else {
        TRY(check_ndim(call, from, input.ndim));
        TRY(check_ndim(call, to, input.ndim));
    }
    view_copy(&source, &input);
    to_plain_order(&source, from);
    if (!is_blocked(from))
        view_copy(&plain, &source);
    TRY(describe_storage(call, to, &plain, &out));
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&out) == 0)
        return OPSIFT_OK;

    to_plain_order(&out, to);
    if (!is_blocked(to))
        return is_blocked(from) ? copy_blocked(call, from, false, &out, &source)
                                : copy_view(call, &out, &source);
    if (is_blocked(from)) {
        TRY(scratch_view(call, &plain));
        TRY(copy_blocked(call, from, false, &plain, &source));
    }
    return copy_blocked(call, to, true, &plain, &out);
}

opsift_status opsift_format_cast(const opsift_context *context, const opsift_tensor *input,
                                 opsift_format from, opsift_format to, int ndim,
                                 const int64_t *shape, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "format_cast");
    return call_end(&call, format_cast(&call, input, from, to, ndim, shape, out));
}
