/* Operators that take a mask. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *condition, *other, *mask, *value, *source;
    bool as_tuple;
};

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
    if (!in->input && !in->other)
        return nonzero_as_tuple(call, in->condition, out);
    if (!in->input || !in->other)
        return refuse(call, OPSIFT_ERROR_TYPE, "give both input and other, or neither");
    return opsift_where(&call->context, in->condition, in->input, in->other, out);
}

FUNCTION(where) = {
    .run = run_where,
    .parameters = {ARRAY(condition), ARRAY_OR_NUMBER(input), ARRAY_OR_NUMBER(other), OUT},
    DOC("where(condition, input=None, other=None, *, out=None)",
        "input where condition is true and other elsewhere. All three broadcast, and input\n"
        "and other may be numbers. where(condition) is nonzero(condition, as_tuple=True)."),
};

static opsift_status run_nonzero(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return in->as_tuple ? nonzero_as_tuple(call, in->input, out)
                        : opsift_nonzero(&call->context, in->input, out);
}

FUNCTION(nonzero) = {
    .run = run_nonzero,
    .parameters = {ARRAY(input), OUT, FLAG(as_tuple)},
    DOC("nonzero(input, *, out=None, as_tuple=False)",
        "The coordinates of the nonzero elements in row-major order: a matrix with a row for\n"
        "each, or with as_tuple a vector for each dimension."),
};

static opsift_status run_masked_select(struct python_call *call, const struct arguments *in,
                                       opsift_tensor *out) {
    return opsift_masked_select(&call->context, in->input, in->mask, out);
}

FUNCTION(masked_select) = {
    .run = run_masked_select,
    .parameters = {ARRAY(input), ARRAY(mask), OUT},
    DOC("masked_select(input, mask, *, out=None)",
        "The elements where the bool mask is true, in row-major order. Both broadcast."),
};

static opsift_status run_masked_fill(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    return opsift_masked_fill(&call->context, in->input, in->mask, in->value, out);
}

FUNCTION(masked_fill) = {
    .run = run_masked_fill,
    .parameters = {ARRAY(input), ARRAY(mask), ARRAY_OR_NUMBER(value)},
    DOC("masked_fill(input, mask, value)",
        "A copy of input with value where the bool mask is true. Both broadcast."),
};

static opsift_status run_masked_fill_(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *Py_UNUSED(out)) {
    return opsift_masked_fill_(&call->context, in->input, in->mask, in->value);
}

FUNCTION(masked_fill_) = {
    .run = run_masked_fill_,
    .parameters = {TARGET(input), ARRAY(mask), ARRAY_OR_NUMBER(value)},
    DOC("masked_fill_(input, mask, value)", "masked_fill in place. Returns input."),
};

static opsift_status run_masked_scatter(struct python_call *call, const struct arguments *in,
                                        opsift_tensor *out) {
    return opsift_masked_scatter(&call->context, in->input, in->mask, in->source, out);
}

FUNCTION(masked_scatter) = {
    .run = run_masked_scatter,
    .parameters = {ARRAY(input), ARRAY(mask), ARRAY(source)},
    DOC("masked_scatter(input, mask, source)",
        "A copy of input with successive elements of source where the bool mask is true."),
};

static opsift_status run_masked_scatter_(struct python_call *call, const struct arguments *in,
                                         opsift_tensor *Py_UNUSED(out)) {
    return opsift_masked_scatter_(&call->context, in->input, in->mask, in->source);
}

FUNCTION(masked_scatter_) = {
    .run = run_masked_scatter_,
    .parameters = {TARGET(input), ARRAY(mask), ARRAY(source)},
    DOC("masked_scatter_(input, mask, source)", "masked_scatter in place. Returns input."),
};
