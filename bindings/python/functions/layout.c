/* Copies, casts and joins. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *src, *value, *shape;
    struct tensor_list tensors;
    opsift_dtype dtype;
    int dim, memory_format, format, source_format;
    bool non_blocking; /* accepted for PyTorch's sake, and ignored */
};

/* In the order of opsift_memory_format and of opsift_format. */
static const char *const MEMORY_FORMATS[] = {"preserve_format", "contiguous_format",
                                             "channels_last", NULL};
static const char *const FORMATS[] = {"ND", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_NZ", NULL};

static opsift_status run_cat(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return opsift_cat(&call->context, in->tensors.items, in->tensors.count, in->dim, out);
}

FUNCTION(cat) = {
    .run = run_cat,
    .parameters = {ARRAY_LIST(tensors), DIM(dim), OUT},
    DOC("cat(tensors, dim=0, *, out=None)",
        "A list of arrays joined along dim. Their dtypes are promoted."),
};

static opsift_status run_stack(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_stack(&call->context, in->tensors.items, in->tensors.count, in->dim, out);
}

FUNCTION(stack) = {
    .run = run_stack,
    .parameters = {ARRAY_LIST(tensors), DIM(dim), OUT},
    DOC("stack(tensors, dim=0, *, out=None)",
        "A list of arrays of one shape, joined along a new dim. Their dtypes are promoted."),
};

static opsift_status run_clone(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_clone(&call->context, in->input, in->memory_format, out);
}

FUNCTION(clone) = {
    .run = run_clone,
    .parameters = {ARRAY(input), CHOICE(memory_format, MEMORY_FORMATS)},
    DOC("clone(input, *, memory_format=None)",
        "A dense copy. memory_format is 'preserve_format' (the default), 'contiguous_format'\n"
        "or 'channels_last'."),
};

static opsift_status run_contiguous(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *out) {
    return opsift_clone(&call->context, in->input, OPSIFT_CONTIGUOUS_FORMAT, out);
}

FUNCTION(contiguous) = {
    .run = run_contiguous,
    .parameters = {ARRAY(input)},
    DOC("contiguous(input)", "A row-major copy, even if input is row-major already."),
};

static opsift_status run_to(struct python_call *call, const struct arguments *in,
                            opsift_tensor *out) {
    return opsift_cast(&call->context, in->input, in->dtype, out);
}

FUNCTION(to) = {
    .run = run_to,
    .parameters = {ARRAY(input), DTYPE(dtype)},
    DOC("to(input, dtype)",
        "A copy in another dtype: NumPy's, PyTorch's or the name of one. A float becomes an\n"
        "integer by truncation; it saturates, and NaN gives 0. Integers wrap."),
};

static opsift_status run_copy_(struct python_call *call, const struct arguments *in,
                               opsift_tensor *Py_UNUSED(out)) {
    return opsift_copy(&call->context, in->src, in->input);
}

FUNCTION(copy_) = {
    .run = run_copy_,
    .parameters = {TARGET(input), ARRAY_OR_NUMBER(src), FLAG(non_blocking)},
    DOC("copy_(input, src, non_blocking=False)",
        "Broadcast src, cast it as by to, and store it in input. Returns input."),
};

static opsift_status run_fill_(struct python_call *call, const struct arguments *in,
                               opsift_tensor *Py_UNUSED(out)) {
    return opsift_fill(&call->context, in->input, in->value);
}

FUNCTION(fill_) = {
    .run = run_fill_,
    .parameters = {TARGET(input), ARRAY_OR_NUMBER(value)},
    DOC("fill_(input, value)",
        "Set every element to value, which must be within the dtype's range. Returns input."),
};

static opsift_status run_format_cast(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    const int ndim = in->shape ? (int)Py_MIN(in->shape->shape[0], INT_MAX) : 0;
    return opsift_format_cast(&call->context, in->input, in->source_format, in->format, ndim,
                              in->shape ? in->shape->data : NULL, out);
}

FUNCTION(format_cast) = {
    .run = run_format_cast,
    .parameters = {ARRAY(input), CHOICE(format, FORMATS), CHOICE(source_format, FORMATS),
                   SHAPE(shape), OUT},
    DOC("format_cast(input, format, source_format='ND', shape=None, *, out=None)",
        "input in another storage format: 'ND', 'NCHW', 'NHWC', 'NC1HWC0' or 'FRACTAL_NZ'.\n"
        "The last two are padded with zeros, so the way back from them needs the original\n"
        "shape."),
};
