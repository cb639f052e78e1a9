/* Operators that take a mask. */
#include "functions.h"

static opsift_status nonzero_as_tuple(struct python_call *call, const opsift_tensor *input,
                                      opsift_tensor *out) {
    if (call->given_outputs[0])
        return refuse(call, OPSIFT_ERROR_TYPE, "out cannot take a tuple of coordinates");
    /* As in PyTorch, a 0-d input counts as a vector. */
    opsift_tensor vector = *input;
    vector.ndim = 1;
    vector.shape = vector.strides = (const int64_t[]){1};
    call->returns = RETURNS_COLUMNS;
    return opsift_nonzero(&call->context, input->ndim ? input : &vector, out);
}

static opsift_status run_where(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    if (!in->input && !in->value)
        return nonzero_as_tuple(call, in->mask, out);
    if (!in->input || !in->value)
        return refuse(call, OPSIFT_ERROR_TYPE, "give both input and other, or neither");
    return opsift_where(&call->context, in->mask, in->input, in->value, out);
}

static opsift_status run_nonzero(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return in->as_tuple ? nonzero_as_tuple(call, in->input, out)
                        : opsift_nonzero(&call->context, in->input, out);
}

static opsift_status run_count_nonzero(struct python_call *call, const struct arguments *in,
                                       opsift_tensor *out) {
    if (in->dim != OPSIFT_ALL_DIMS)
        return refuse(call, OPSIFT_ERROR_UNSUPPORTED, "counting along a dim is not supported");
    return opsift_count_nonzero(&call->context, in->input, out);
}

static opsift_status run_masked_select(struct python_call *call, const struct arguments *in,
                                       opsift_tensor *out) {
    return opsift_masked_select(&call->context, in->input, in->mask, out);
}

static opsift_status run_masked_fill(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    return opsift_masked_fill(&call->context, in->input, in->mask, in->value, out);
}

static opsift_status run_masked_fill_(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *Py_UNUSED(out)) {
    return opsift_masked_fill_(&call->context, in->input, in->mask, in->value);
}

static opsift_status run_masked_scatter(struct python_call *call, const struct arguments *in,
                                        opsift_tensor *out) {
    return opsift_masked_scatter(&call->context, in->input, in->mask, in->source, out);
}

static opsift_status run_masked_scatter_(struct python_call *call, const struct arguments *in,
                                         opsift_tensor *Py_UNUSED(out)) {
    return opsift_masked_scatter_(&call->context, in->input, in->mask, in->source);
}

const struct function MASK_FUNCTIONS[] = {
    {run_where, RETURNS_OUTPUTS,
     DOC("where(condition, input=None, other=None, *, out=None)",
         "input where condition is true and other elsewhere. All three broadcast, and input\n"
         "and other may be numbers. where(condition) is nonzero(condition, as_tuple=True).")},
    {run_nonzero, RETURNS_OUTPUTS,
     DOC("nonzero(input, *, out=None, as_tuple=False)",
         "The coordinates of the nonzero elements in row-major order: a matrix with a row for\n"
         "each, or with as_tuple a vector for each dimension.")},
    {run_count_nonzero, RETURNS_OUTPUTS,
     DOC("count_nonzero(input, dim=None)",
         "The number of nonzero elements, as a 0-d array. dim must be None.")},
    {run_masked_select, RETURNS_OUTPUTS,
     DOC("masked_select(input, mask, *, out=None)",
         "The elements where the bool mask is true, in row-major order. Both broadcast.")},
    {run_masked_fill, RETURNS_OUTPUTS,
     DOC("masked_fill(input, mask, value)",
         "A copy of input with value where the bool mask is true. Both broadcast.")},
    {run_masked_fill_, RETURNS_INPUT,
     DOC("masked_fill_(input, mask, value)", "masked_fill in place. Returns input.")},
    {run_masked_scatter, RETURNS_OUTPUTS,
     DOC("masked_scatter(input, mask, source)",
         "A copy of input with successive elements of source where the bool mask is true.")},
    {run_masked_scatter_, RETURNS_INPUT,
     DOC("masked_scatter_(input, mask, source)", "masked_scatter in place. Returns input.")},
    {0},
};
