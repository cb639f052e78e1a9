/* Selection, sorting and unique. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *q, *low, *high;
    int64_t k;
    int dim, interpolation;
    bool keepdim, largest, sorted, descending, return_inverse, return_counts;
    bool stable; /* ignored, since every sort is stable */
};

/* In the order of opsift_interpolation. */
static const char *const INTERPOLATIONS[] = {"linear",   "lower",   "higher",
                                             "midpoint", "nearest", NULL};

static opsift_status run_any_median(__typeof__(opsift_median) *median, struct python_call *call,
                                    const struct arguments *in, opsift_tensor *out) {
    const bool is_whole = in->dim == OPSIFT_ALL_DIMS;
    if (is_whole && call->given_outputs[0])
        return refuse(call, OPSIFT_ERROR_TYPE, "out needs a dim");
    return median(&call->context, in->input, in->dim, in->keepdim, &out[0],
                  is_whole ? NULL : &out[1]);
}

static opsift_tensor *inverse_output(const struct arguments *in, opsift_tensor *out) {
    return in->return_inverse ? &out[1] : NULL;
}

static opsift_tensor *counts_output(const struct arguments *in, opsift_tensor *out) {
    return in->return_counts ? &out[1 + in->return_inverse] : NULL;
}

static opsift_status run_kthvalue(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *out) {
    return opsift_kthvalue(&call->context, in->input, in->k, in->dim, in->keepdim, &out[0],
                           &out[1]);
}

FUNCTION(kthvalue) = {
    .run = run_kthvalue,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), INTEGER(k), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("kthvalue(input, k, dim=-1, keepdim=False, *, out=None)",
        "The k-th smallest element along dim, counting from 1, as (values, indices). It is\n"
        "entry k - 1 of a stable sort."),
};

static opsift_status run_median(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return run_any_median(opsift_median, call, in, out);
}

FUNCTION(median) = {
    .run = run_median,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("median(input, dim=None, keepdim=False, *, out=None)",
        "The lower middle element, or the first NaN: of the whole array, or along dim as\n"
        "(values, indices)."),
};

static opsift_status run_nanmedian(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    return run_any_median(opsift_nanmedian, call, in, out);
}

FUNCTION(nanmedian) = {
    .run = run_nanmedian,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("nanmedian(input, dim=None, keepdim=False, *, out=None)",
        "median among the elements that are not NaN."),
};

static opsift_status run_quantile(struct python_call *call, const struct arguments *in,
                                  opsift_tensor *out) {
    return opsift_quantile(&call->context, in->input, in->q, in->dim, in->keepdim,
                           in->interpolation, out);
}

FUNCTION(quantile) = {
    .run = run_quantile,
    .parameters = {ARRAY(input), FRACTIONS(q, input), DIM(dim), KEEPDIM(keepdim),
                   CHOICE(interpolation, INTERPOLATIONS), OUT},
    DOC("quantile(input, q, dim=None, keepdim=False, *, interpolation='linear', out=None)",
        "The quantiles of a float32 or float64 array. q is a number, a list, or a vector,\n"
        "within [0, 1], and is rounded to the input's dtype. interpolation is 'linear',\n"
        "'lower', 'higher', 'midpoint' or 'nearest'."),
};

static opsift_status run_nanquantile(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    return opsift_nanquantile(&call->context, in->input, in->q, in->dim, in->keepdim,
                              in->interpolation, out);
}

FUNCTION(nanquantile) = {
    .run = run_nanquantile,
    .parameters = {ARRAY(input), FRACTIONS(q, input), DIM(dim), KEEPDIM(keepdim),
                   CHOICE(interpolation, INTERPOLATIONS), OUT},
    DOC("nanquantile(input, q, dim=None, keepdim=False, *, interpolation='linear', out=None)",
        "quantile among the elements that are not NaN."),
};

static opsift_status run_topk(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_topk(&call->context, in->input, in->k, in->dim, in->largest, in->sorted, &out[0],
                       &out[1]);
}

FUNCTION(topk) = {
    .run = run_topk,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), INTEGER(k), DIM(dim), FLAG(largest), FLAG(sorted),
                   OUT_VALUES_AND_INDICES},
    DOC("topk(input, k, dim=-1, largest=True, sorted=True, *, out=None)",
        "The k largest or smallest elements along dim, as (values, indices). They are the\n"
        "first k entries of a stable sort."),
};

static opsift_status run_sort(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_sort(&call->context, in->input, in->dim, in->descending, &out[0], &out[1]);
}

FUNCTION(sort) = {
    .run = run_sort,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), FLAG(descending), FLAG(stable), OUT_VALUES_AND_INDICES},
    DOC("sort(input, dim=-1, descending=False, *, stable=False, out=None)",
        "The elements in order along dim, as (values, indices). NaN ranks highest. The sort\n"
        "is always stable."),
};

static opsift_status run_argsort(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return opsift_argsort(&call->context, in->input, in->dim, in->descending, out);
}

FUNCTION(argsort) = {
    .run = run_argsort,
    .parameters = {ARRAY(input), DIM(dim), FLAG(descending), FLAG(stable), OUT},
    DOC("argsort(input, dim=-1, descending=False, *, stable=False, out=None)",
        "The indices that sort gives."),
};

static opsift_status run_msort(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_sort(&call->context, in->input, 0, false, out, NULL);
}

FUNCTION(msort) = {
    .run = run_msort,
    .parameters = {ARRAY(input), OUT},
    DOC("msort(input, *, out=None)",
        "The values that sort gives along the first dimension. It is faster, since it carries\n"
        "no indices."),
};

static opsift_status run_unique(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_unique(&call->context, in->input, in->dim, out, inverse_output(in, out),
                         counts_output(in, out));
}

FUNCTION(unique) = {
    .run = run_unique,
    .parameters = {ARRAY(input), FLAG(sorted), FLAG(return_inverse), FLAG(return_counts), DIM(dim)},
    DOC("unique(input, sorted=True, return_inverse=False, return_counts=False, dim=None)",
        "The distinct elements, or slices along dim, always in ascending order. The inverse\n"
        "and the counts follow in a tuple if asked for. A NaN equals nothing."),
};

static opsift_status run_unique_consecutive(struct python_call *call, const struct arguments *in,
                                            opsift_tensor *out) {
    return opsift_unique_consecutive(&call->context, in->input, in->dim, out,
                                     inverse_output(in, out), counts_output(in, out));
}

FUNCTION(unique_consecutive) = {
    .run = run_unique_consecutive,
    .parameters = {ARRAY(input), FLAG(return_inverse), FLAG(return_counts), DIM(dim)},
    DOC("unique_consecutive(input, return_inverse=False, return_counts=False, dim=None)",
        "unique without sorting: only equal neighbours merge."),
};

/* One round of opsift.distributed's selection. PyTorch has no such operator, so it is private. */
static opsift_status run_sieve(struct python_call *call, const struct arguments *in,
                               opsift_tensor *out) {
    return opsift_sieve(&call->context, in->input, in->low, in->high, &out[0], &out[1]);
}

FUNCTION(sieve) = {
    .run = run_sieve,
    .parameters = {ARRAY(input), ARRAY_OR_NUMBER(low), ARRAY_OR_NUMBER(high)},
    DOC("_sieve(input, low, high)",
        "(between, counts): the elements strictly between low and high, and how many are below\n"
        "low, at low, between, at high, above high, and NaN."),
};
