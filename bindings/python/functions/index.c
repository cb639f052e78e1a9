/* Operators that take indices. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *index, *source, *src, *value, *values;
    struct subscript indices;
    int dim;
    bool accumulate;
    bool sparse_grad; /* accepted for PyTorch's sake, and ignored */
};

static opsift_status put(struct python_call *call, const struct arguments *in,
                         const opsift_tensor *target) {
    /* As in NumPy's x[indices] = values, `values` may have extra leading dimensions of size 1. */
    opsift_tensor values = *in->values;
    for (; values.ndim > 0 && values.shape[0] == 1; values.ndim--) {
        values.shape++;
        values.strides = values.strides ? values.strides + 1 : NULL;
    }
    return (in->accumulate ? opsift_index_put_add_ : opsift_index_put_)(
        &call->context, subscript_view(&in->indices, target), 0, in->indices.entries.items,
        (int)in->indices.entries.count, &values);
}

static opsift_status run_index_fill(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *out) {
    return opsift_index_fill(&call->context, in->input, in->dim, in->index, in->value, out);
}

FUNCTION(index_fill) = {
    .run = run_index_fill,
    .parameters = {ARRAY(input), DIM(dim), INT64_INDICES(index), ARRAY_OR_NUMBER(value)},
    DOC("index_fill(input, dim, index, value)",
        "A copy of input with the slices at index along dim set to value."),
};

static opsift_status run_index_fill_(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *Py_UNUSED(out)) {
    return opsift_index_fill_(&call->context, in->input, in->dim, in->index, in->value);
}

FUNCTION(index_fill_) = {
    .run = run_index_fill_,
    .parameters = {TARGET(input), DIM(dim), INT64_INDICES(index), ARRAY_OR_NUMBER(value)},
    DOC("index_fill_(input, dim, index, value)", "index_fill in place. Returns input."),
};

static opsift_status run_index_copy(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *out) {
    return opsift_index_copy(&call->context, in->input, in->dim, in->index, in->source, out);
}

FUNCTION(index_copy) = {
    .run = run_index_copy,
    .parameters = {ARRAY(input), DIM(dim), INT64_INDICES(index), ARRAY(source), OUT},
    DOC("index_copy(input, dim, index, source, *, out=None)",
        "A copy of input with slice index[i] along dim set to slice i of source. No index may\n"
        "be negative. Where one repeats, the last one wins."),
};

static opsift_status run_index_copy_(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *Py_UNUSED(out)) {
    return opsift_index_copy_(&call->context, in->input, in->dim, in->index, in->source);
}

FUNCTION(index_copy_) = {
    .run = run_index_copy_,
    .parameters = {TARGET(input), DIM(dim), INT64_INDICES(index), ARRAY(source)},
    DOC("index_copy_(input, dim, index, source)", "index_copy in place. Returns input."),
};

static opsift_status run_index_select(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    return opsift_index_select(&call->context, in->input, in->dim, in->index, out);
}

FUNCTION(index_select) = {
    .run = run_index_select,
    .parameters = {LOOKUP_TABLE(input), DIM(dim), INDICES(index), OUT},
    DOC("index_select(input, dim, index, *, out=None)",
        "The slices at index along dim. No index may be negative."),
};

static opsift_status run_take(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_take(&call->context, in->input, in->index, out);
}

FUNCTION(take) = {
    .run = run_take,
    .parameters = {LOOKUP_TABLE(input), INT64_INDICES(index), OUT},
    DOC("take(input, index, *, out=None)", "The elements at the row-major positions in index."),
};

static opsift_status run_gather(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_gather(&call->context, in->input, in->dim, in->index, out);
}

FUNCTION(gather) = {
    .run = run_gather,
    .parameters = {LOOKUP_TABLE(input), DIM(dim), INDICES(index), FLAG(sparse_grad), OUT},
    DOC("gather(input, dim, index, *, sparse_grad=False, out=None)",
        "out[i, j] = input[index[i, j], j] for dim 0, and likewise for others."),
};

static opsift_status run_scatter(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    if (!in->src == !in->value)
        return refuse(call, OPSIFT_ERROR_TYPE, "give either src or value");
    return opsift_scatter(&call->context, in->input, in->dim, in->index,
                          in->src ? in->src : in->value, out);
}

FUNCTION(scatter) = {
    .run = run_scatter,
    .parameters = {ARRAY(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src),
                   ARRAY_OR_NUMBER(value), OUT},
    DOC("scatter(input, dim, index, src=None, *, value=None, out=None)",
        "A copy of input with out[index[i, j], j] = src[i, j] for dim 0, and likewise for\n"
        "others. src may be a number, also under the name value. Where an index repeats, the\n"
        "last one wins."),
};

static opsift_status run_scatter_(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *Py_UNUSED(out)) {
    if (!in->src == !in->value)
        return refuse(call, OPSIFT_ERROR_TYPE, "give either src or value");
    return opsift_scatter_(&call->context, in->input, in->dim, in->index,
                           in->src ? in->src : in->value);
}

FUNCTION(scatter_) = {
    .run = run_scatter_,
    .parameters = {TARGET(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src),
                   ARRAY_OR_NUMBER(value)},
    DOC("scatter_(input, dim, index, src=None, *, value=None)", "scatter in place. Returns input."),
};

static opsift_status run_index(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_index(&call->context, subscript_view(&in->indices, in->input), 0,
                        in->indices.entries.items, (int)in->indices.entries.count, out);
}

FUNCTION(index) = {
    .run = run_index,
    .parameters = {LOOKUP_TABLE(input), SUBSCRIPT(indices, input)},
    DOC("index(input, indices)",
        "input[indices], as a copy. indices is any key that NumPy takes between brackets, with\n"
        "up to four integer arrays or masks in it."),
};

static opsift_status run_index_put(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    const opsift_status status =
        opsift_clone(&call->context, in->input, OPSIFT_PRESERVE_FORMAT, out);
    return status == OPSIFT_OK ? put(call, in, out) : status;
}

FUNCTION(index_put) = {
    .run = run_index_put,
    .parameters = {ARRAY(input), SUBSCRIPT(indices, input), ARRAY_OR_NUMBER(values),
                   FLAG(accumulate)},
    DOC("index_put(input, indices, values, accumulate=False)", "index_put_ on a copy of input."),
};

static opsift_status run_index_put_(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *Py_UNUSED(out)) {
    return put(call, in, in->input);
}

FUNCTION(index_put_) = {
    .run = run_index_put_,
    .parameters = {TARGET(input), SUBSCRIPT(indices, input), ARRAY_OR_NUMBER(values),
                   FLAG(accumulate)},
    DOC("index_put_(input, indices, values, accumulate=False)",
        "input[indices] = values, with indices as for index. Where they repeat, the last one\n"
        "wins. With accumulate, every value is added instead. Returns input."),
};
