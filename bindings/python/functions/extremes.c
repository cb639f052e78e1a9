/* Extremes, running extremes and modes. */
#include "functions.h"

struct arguments {
    opsift_tensor *input;
    int dim;
    bool keepdim;
};

static opsift_status run_extreme(__typeof__(opsift_max) *extreme, struct python_call *call,
                                 const struct arguments *in, opsift_tensor *out) {
    const bool is_whole = in->dim == OPSIFT_ALL_DIMS;
    if (is_whole && call->given_outputs[0])
        return refuse(call, OPSIFT_ERROR_TYPE, "out needs a dim");
    return extreme(&call->context, in->input, in->dim, in->keepdim, &out[0],
                   is_whole ? NULL : &out[1]);
}

static opsift_status run_max(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return run_extreme(opsift_max, call, in, out);
}

FUNCTION(max) = {
    .run = run_max,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("max(input, dim=None, keepdim=False, *, out=None)",
        "The first largest element, or the first NaN: of the whole array, or along dim as\n"
        "(values, indices)."),
};

static opsift_status run_min(struct python_call *call, const struct arguments *in,
                             opsift_tensor *out) {
    return run_extreme(opsift_min, call, in, out);
}

FUNCTION(min) = {
    .run = run_min,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("min(input, dim=None, keepdim=False, *, out=None)",
        "The first smallest element, or the first NaN: of the whole array, or along dim as\n"
        "(values, indices)."),
};

static opsift_status run_argmax(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_argmax(&call->context, in->input, in->dim, in->keepdim, out);
}

FUNCTION(argmax) = {
    .run = run_argmax,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT},
    DOC("argmax(input, dim=None, keepdim=False, *, out=None)",
        "The index of the first largest element or the first NaN, along dim or in the\n"
        "flattened array."),
};

static opsift_status run_argmin(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_argmin(&call->context, in->input, in->dim, in->keepdim, out);
}

FUNCTION(argmin) = {
    .run = run_argmin,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT},
    DOC("argmin(input, dim=None, keepdim=False, *, out=None)",
        "The index of the first smallest element or the first NaN, along dim or in the\n"
        "flattened array."),
};

static opsift_status run_aminmax(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return opsift_aminmax(&call->context, in->input, in->dim, in->keepdim, &out[0], &out[1]);
}

FUNCTION(aminmax) = {
    .run = run_aminmax,
    .returns = RETURNS_MIN_AND_MAX,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_MIN_AND_MAX},
    DOC("aminmax(input, *, dim=None, keepdim=False, out=None)",
        "The smallest and the largest element as (min, max), of the whole array or along dim.\n"
        "Both are NaN where there is one."),
};

static opsift_status run_cummax(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_cummax(&call->context, in->input, in->dim, &out[0], &out[1]);
}

FUNCTION(cummax) = {
    .run = run_cummax,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), OUT_VALUES_AND_INDICES},
    DOC("cummax(input, dim, *, out=None)",
        "The largest element along dim up to each position, as (values, indices). Of equal\n"
        "elements the last wins, and a NaN beats every number."),
};

static opsift_status run_cummin(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_cummin(&call->context, in->input, in->dim, &out[0], &out[1]);
}

FUNCTION(cummin) = {
    .run = run_cummin,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), OUT_VALUES_AND_INDICES},
    DOC("cummin(input, dim, *, out=None)",
        "The smallest element along dim up to each position, as (values, indices). Of equal\n"
        "elements the last wins, and a NaN beats every number."),
};

static opsift_status run_mode(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_mode(&call->context, in->input, in->dim, in->keepdim, &out[0], &out[1]);
}

FUNCTION(mode) = {
    .run = run_mode,
    .returns = RETURNS_VALUES_AND_INDICES,
    .parameters = {ARRAY(input), DIM(dim), KEEPDIM(keepdim), OUT_VALUES_AND_INDICES},
    DOC("mode(input, dim=-1, keepdim=False, *, out=None)",
        "The smallest of the most frequent values along dim, and its last index, as\n"
        "(values, indices). A NaN equals nothing."),
};
