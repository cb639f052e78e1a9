/* Copies, casts and joins. */
#include "functions.h"

static opsift_status run_cat(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return opsift_cat(&call->context, in->tensors.items, in->tensors.count, in->dim, out);
}

static opsift_status run_stack(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_stack(&call->context, in->tensors.items, in->tensors.count, in->dim, out);
}

static opsift_status run_clone(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_clone(&call->context, in->input, in->memory_format, out);
}

static opsift_status run_contiguous(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *out) {
    return opsift_clone(&call->context, in->input, OPSIFT_CONTIGUOUS_FORMAT, out);
}

static opsift_status run_to(struct python_call *call, const struct arguments *in,
                            opsift_tensor *out) {
    return opsift_cast(&call->context, in->input, in->dtype, out);
}

static opsift_status run_copy_(struct python_call *call, const struct arguments *in,
                               opsift_tensor *Py_UNUSED(out)) {
    return opsift_copy(&call->context, in->source, in->input);
}

static opsift_status run_fill_(struct python_call *call, const struct arguments *in,
                               opsift_tensor *Py_UNUSED(out)) {
    return opsift_fill(&call->context, in->input, in->value);
}

static opsift_status run_format_cast(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    const int ndim = in->shape ? (int)Py_MIN(in->shape->shape[0], INT_MAX) : 0;
    return opsift_format_cast(&call->context, in->input, in->source_format, in->format, ndim,
                              in->shape ? in->shape->data : NULL, out);
}

const struct function LAYOUT_FUNCTIONS[] = {
    {run_cat, RETURNS_OUTPUTS,
     DOC("cat(tensors, dim=0, *, out=None)",
         "A list of arrays joined along dim. Their dtypes are promoted.")},
    {run_stack, RETURNS_OUTPUTS,
     DOC("stack(tensors, dim=0, *, out=None)",
         "A list of arrays of one shape, joined along a new dim. Their dtypes are promoted.")},
    {run_clone, RETURNS_OUTPUTS,
     DOC("clone(input, *, memory_format=None)",
         "A dense copy. memory_format is 'preserve_format' (the default), 'contiguous_format'\n"
         "or 'channels_last'.")},
    {run_contiguous, RETURNS_OUTPUTS,
     DOC("contiguous(input)", "A row-major copy, even if input is row-major already.")},
    {run_to, RETURNS_OUTPUTS,
     DOC("to(input, dtype)",
         "A copy in another dtype: NumPy's, PyTorch's or the name of one. A float becomes an\n"
         "integer by truncation; it saturates, and NaN gives 0. Integers wrap.")},
    {run_copy_, RETURNS_INPUT,
     DOC("copy_(input, src, non_blocking=False)",
         "Broadcast src, cast it as by to, and store it in input. Returns input.")},
    {run_fill_, RETURNS_INPUT,
     DOC("fill_(input, value)",
         "Set every element to value, which must be within the dtype's range. Returns input.")},
    {run_format_cast, RETURNS_OUTPUTS,
     DOC("format_cast(input, format, source_format='ND', shape=None, *, out=None)",
         "input in another storage format: 'ND', 'NCHW', 'NHWC', 'NC1HWC0' or 'FRACTAL_NZ'.\n"
         "The last two are padded with zeros, so the way back from them needs the original\n"
         "shape.")},
    {0},
};
