/* Operators that take indices. */
#include "functions.h"
#include "subscript.h"

static opsift_status put(struct python_call *call, const struct arguments *in,
                         const opsift_tensor *target) {
    if (in->accumulate)
        return refuse(call, OPSIFT_ERROR_UNSUPPORTED, "accumulate=True is not supported");
    /* As between brackets, the values may have more dimensions than the selection, of size 1. */
    opsift_tensor values = *in->value;
    for (; values.ndim > 0 && values.shape[0] == 1; values.ndim--) {
        values.shape++;
        values.strides = values.strides ? values.strides + 1 : NULL;
    }
    return opsift_index_put_(&call->context, key_view(in->key, target), 0, in->tensors.items,
                             (int)in->tensors.count, &values);
}

static opsift_status run_index_fill(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *out) {
    return opsift_index_fill(&call->context, in->input, in->dim, in->index, in->value, out);
}

static opsift_status run_index_fill_(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *Py_UNUSED(out)) {
    return opsift_index_fill_(&call->context, in->input, in->dim, in->index, in->value);
}

static opsift_status run_index_select(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    return opsift_index_select(&call->context, in->input, in->dim, in->index, out);
}

static opsift_status run_take(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_take(&call->context, in->input, in->index, out);
}

static opsift_status run_gather(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_gather(&call->context, in->input, in->dim, in->index, out);
}

static opsift_status run_scatter(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    if (!in->source == !in->value)
        return refuse(call, OPSIFT_ERROR_TYPE, "give either src or value");
    return opsift_scatter(&call->context, in->input, in->dim, in->index,
                          in->source ? in->source : in->value, out);
}

static opsift_status run_scatter_(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *Py_UNUSED(out)) {
    if (!in->source == !in->value)
        return refuse(call, OPSIFT_ERROR_TYPE, "give either src or value");
    return opsift_scatter_(&call->context, in->input, in->dim, in->index,
                           in->source ? in->source : in->value);
}

static opsift_status run_index(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_index(&call->context, key_view(in->key, in->input), 0, in->tensors.items,
                        (int)in->tensors.count, out);
}

static opsift_status run_index_put(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    const opsift_status status =
        opsift_clone(&call->context, in->input, OPSIFT_PRESERVE_FORMAT, out);
    return status == OPSIFT_OK ? put(call, in, out) : status;
}

static opsift_status run_index_put_(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *Py_UNUSED(out)) {
    return put(call, in, in->input);
}

const struct function INDEXING_FUNCTIONS[] = {
    {run_index_fill, RETURNS_OUTPUTS,
     DOC("index_fill(input, dim, index, value)",
         "A copy of input with the slices at index along dim set to value.")},
    {run_index_fill_, RETURNS_INPUT,
     DOC("index_fill_(input, dim, index, value)", "index_fill in place. Returns input.")},
    {run_index_select, RETURNS_OUTPUTS,
     DOC("index_select(input, dim, index, *, out=None)",
         "The slices at index along dim. No index may be negative.")},
    {run_take, RETURNS_OUTPUTS,
     DOC("take(input, index, *, out=None)", "The elements at the row-major positions in index.")},
    {run_gather, RETURNS_OUTPUTS,
     DOC("gather(input, dim, index, *, sparse_grad=False, out=None)",
         "out[i, j] = input[index[i, j], j] for dim 0, and likewise for others.")},
    {run_scatter, RETURNS_OUTPUTS,
     DOC("scatter(input, dim, index, src=None, *, value=None, out=None)",
         "A copy of input with out[index[i, j], j] = src[i, j] for dim 0, and likewise for\n"
         "others. src may be a number, also under the name value. Where an index repeats, the\n"
         "last one wins.")},
    {run_scatter_, RETURNS_INPUT,
     DOC("scatter_(input, dim, index, src=None, *, value=None)",
         "scatter in place. Returns input.")},
    {run_index, RETURNS_OUTPUTS,
     DOC("index(input, indices)",
         "input[indices], as a copy. indices is any key that NumPy takes between brackets, with\n"
         "up to four integer arrays or masks in it.")},
    {run_index_put, RETURNS_OUTPUTS,
     DOC("index_put(input, indices, values, accumulate=False)", "index_put_ on a copy of input.")},
    {run_index_put_, RETURNS_INPUT,
     DOC("index_put_(input, indices, values, accumulate=False)",
         "input[indices] = values, with indices as for index. Where they repeat, the last one\n"
         "wins. accumulate must be False. Returns input.")},
    {0},
};
