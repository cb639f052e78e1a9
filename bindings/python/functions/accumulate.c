/* Scatters that accumulate. index_put, which may too, is in index.c. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *index, *source, *src, *alpha;
    int dim, reduce;
    bool include_self;
};

/* In the order of opsift_reduction. */
static const char *const REDUCTIONS[] = {"sum", "prod", "mean", "amax", "amin", NULL};

static opsift_status run_scatter_add(struct python_call *call, const struct arguments *in,
                                     opsift_tensor *out) {
    return opsift_scatter_add(&call->context, in->input, in->dim, in->index, in->src, out);
}

FUNCTION(scatter_add) = {
    .run = run_scatter_add,
    .parameters = {ARRAY(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src), OUT},
    DOC("scatter_add(input, dim, index, src, *, out=None)",
        "A copy of input with out[index[i, j], j] += src[i, j] for dim 0, and likewise for\n"
        "others. src may be a number. Values that meet are added in input order."),
};

static opsift_status run_scatter_add_(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *Py_UNUSED(out)) {
    return opsift_scatter_add_(&call->context, in->input, in->dim, in->index, in->src);
}

FUNCTION(scatter_add_) = {
    .run = run_scatter_add_,
    .parameters = {TARGET(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src)},
    DOC("scatter_add_(input, dim, index, src)", "scatter_add in place. Returns input."),
};

static opsift_status run_scatter_reduce(struct python_call *call, const struct arguments *in,
                                        opsift_tensor *out) {
    return opsift_scatter_reduce(&call->context, in->input, in->dim, in->index, in->src,
                                 (opsift_reduction)in->reduce, in->include_self, out);
}

FUNCTION(scatter_reduce) = {
    .run = run_scatter_reduce,
    .parameters = {ARRAY(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src),
                   CHOICE(reduce, REDUCTIONS), FLAG(include_self), OUT},
    DOC("scatter_reduce(input, dim, index, src, reduce, *, include_self=True, out=None)",
        "scatter_add with any reduction: sum, prod, mean, amax or amin. Without include_self,\n"
        "an element of input counts only if it gets no value."),
};

static opsift_status run_scatter_reduce_(struct python_call *call, const struct arguments *in,
                                         opsift_tensor *Py_UNUSED(out)) {
    return opsift_scatter_reduce_(&call->context, in->input, in->dim, in->index, in->src,
                                  (opsift_reduction)in->reduce, in->include_self);
}

FUNCTION(scatter_reduce_) = {
    .run = run_scatter_reduce_,
    .parameters = {TARGET(input), DIM(dim), INDICES(index), ARRAY_OR_NUMBER(src),
                   CHOICE(reduce, REDUCTIONS), FLAG(include_self)},
    DOC("scatter_reduce_(input, dim, index, src, reduce, *, include_self=True)",
        "scatter_reduce in place. Returns input."),
};

static opsift_status run_index_add(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    return opsift_index_add(&call->context, in->input, in->dim, in->index, in->source, in->alpha,
                            out);
}

FUNCTION(index_add) = {
    .run = run_index_add,
    .parameters = {ARRAY(input), DIM(dim), INDICES(index), ARRAY(source), ARRAY_OR_NUMBER(alpha),
                   OUT},
    DOC("index_add(input, dim, index, source, *, alpha=1, out=None)",
        "A copy of input with alpha times slice i of source added to slice index[i] along dim.\n"
        "No index may be negative."),
};

static opsift_status run_index_add_(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *Py_UNUSED(out)) {
    return opsift_index_add_(&call->context, in->input, in->dim, in->index, in->source, in->alpha);
}

FUNCTION(index_add_) = {
    .run = run_index_add_,
    .parameters = {TARGET(input), DIM(dim), INDICES(index), ARRAY(source), ARRAY_OR_NUMBER(alpha)},
    DOC("index_add_(input, dim, index, source, *, alpha=1)", "index_add in place. Returns input."),
};

static opsift_status run_index_reduce(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    return opsift_index_reduce(&call->context, in->input, in->dim, in->index, in->source,
                               (opsift_reduction)in->reduce, in->include_self, out);
}

FUNCTION(index_reduce) = {
    .run = run_index_reduce,
    .parameters = {ARRAY(input), DIM(dim), INDICES(index), ARRAY(source),
                   CHOICE(reduce, REDUCTIONS), FLAG(include_self), OUT},
    DOC("index_reduce(input, dim, index, source, reduce, *, include_self=True, out=None)",
        "Slices as for index_add, reduced as by scatter_reduce."),
};

static opsift_status run_index_reduce_(struct python_call *call, const struct arguments *in,
                                       opsift_tensor *Py_UNUSED(out)) {
    return opsift_index_reduce_(&call->context, in->input, in->dim, in->index, in->source,
                                (opsift_reduction)in->reduce, in->include_self);
}

FUNCTION(index_reduce_) = {
    .run = run_index_reduce_,
    .parameters = {TARGET(input), DIM(dim), INDICES(index), ARRAY(source),
                   CHOICE(reduce, REDUCTIONS), FLAG(include_self)},
    DOC("index_reduce_(input, dim, index, source, reduce, *, include_self=True)",
        "index_reduce in place. Returns input."),
};
