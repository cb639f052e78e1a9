/* Selection, sorting and unique. */
#include "functions.h"

static opsift_status run_any_median(__typeof__(opsift_median) *median, struct python_call *call,
                                    const struct arguments *in, opsift_tensor *out) {
    const bool is_whole = in->dim == OPSIFT_ALL_DIMS;
    if (is_whole && call->given_outputs[0])
        return refuse(call, OPSIFT_ERROR_TYPE, "out needs a dim");
    return median(&call->context, in->input, in->dim, in->keepdim, &out[0],
                  is_whole ? NULL : &out[1]);
}

static opsift_tensor *inverse_in(const struct arguments *in, opsift_tensor *out) {
    return in->return_inverse ? &out[1] : NULL;
}

static opsift_tensor *counts_in(const struct arguments *in, opsift_tensor *out) {
    return in->return_counts ? &out[1 + in->return_inverse] : NULL;
}

static opsift_status run_kthvalue(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *out) {
    return opsift_kthvalue(&call->context, in->input, in->k, in->dim, in->keepdim, &out[0],
                           &out[1]);
}

static opsift_status run_median(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return run_any_median(opsift_median, call, in, out);
}

static opsift_status run_nanmedian(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    return run_any_median(opsift_nanmedian, call, in, out);
}

static opsift_status run_quantile(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *out) {
    return opsift_quantile(&call->context, in->input, in->q, in->dim, in->keepdim,
                           in->interpolation, out);
}

static opsift_status run_nanquantile(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    return opsift_nanquantile(&call->context, in->input, in->q, in->dim, in->keepdim,
                              in->interpolation, out);
}

static opsift_status run_topk(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_topk(&call->context, in->input, in->k, in->dim, in->largest, in->sorted, &out[0],
                       &out[1]);
}

static opsift_status run_sort(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_sort(&call->context, in->input, in->dim, in->descending, &out[0], &out[1]);
}

static opsift_status run_argsort(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return opsift_argsort(&call->context, in->input, in->dim, in->descending, out);
}

static opsift_status run_unique(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_unique(&call->context, in->input, in->dim, out, inverse_in(in, out),
                         counts_in(in, out));
}

static opsift_status run_unique_consecutive(struct python_call *call, const struct arguments *in,
                                            opsift_tensor *out) {
    return opsift_unique_consecutive(&call->context, in->input, in->dim, out, inverse_in(in, out),
                                     counts_in(in, out));
}

const struct function ORDERING_FUNCTIONS[] = {
    {run_kthvalue, RETURNS_VALUES_AND_INDICES,
     DOC("kthvalue(input, k, dim=-1, keepdim=False, *, out=None)",
         "The k-th smallest element along dim, counting from 1, as (values, indices). It is\n"
         "entry k - 1 of a stable sort.")},
    {run_median, RETURNS_VALUES_AND_INDICES,
     DOC("median(input, dim=None, keepdim=False, *, out=None)",
         "The lower middle element, or the first NaN: of the whole array, or along dim as\n"
         "(values, indices).")},
    {run_nanmedian, RETURNS_VALUES_AND_INDICES,
     DOC("nanmedian(input, dim=None, keepdim=False, *, out=None)",
         "median among the elements that are not NaN.")},
    {run_quantile, RETURNS_OUTPUTS,
     DOC("quantile(input, q, dim=None, keepdim=False, *, interpolation='linear', out=None)",
         "The quantiles of a float32 or float64 array. q is a number, a list, or a vector,\n"
         "within [0, 1], and is rounded to the input's dtype. interpolation is 'linear',\n"
         "'lower', 'higher', 'midpoint' or 'nearest'.")},
    {run_nanquantile, RETURNS_OUTPUTS,
     DOC("nanquantile(input, q, dim=None, keepdim=False, *, interpolation='linear', out=None)",
         "quantile among the elements that are not NaN.")},
    {run_topk, RETURNS_VALUES_AND_INDICES,
     DOC("topk(input, k, dim=-1, largest=True, sorted=True, *, out=None)",
         "The k largest or smallest elements along dim, as (values, indices). They are the\n"
         "first k entries of a stable sort.")},
    {run_sort, RETURNS_VALUES_AND_INDICES,
     DOC("sort(input, dim=-1, descending=False, *, stable=False, out=None)",
         "The elements in order along dim, as (values, indices). NaN ranks highest. The sort\n"
         "is always stable.")},
    {run_argsort, RETURNS_OUTPUTS,
     DOC("argsort(input, dim=-1, descending=False, *, stable=False, out=None)",
         "The indices that sort gives.")},
    {run_unique, RETURNS_OUTPUTS,
     DOC("unique(input, sorted=True, return_inverse=False, return_counts=False, dim=None)",
         "The distinct elements, or slices along dim, always in ascending order. The inverse\n"
         "and the counts follow in a tuple if asked for. A NaN equals nothing.")},
    {run_unique_consecutive, RETURNS_OUTPUTS,
     DOC("unique_consecutive(input, return_inverse=False, return_counts=False, dim=None)",
         "unique without sorting: only equal neighbours merge.")},
    {0},
};
