/* Running sums, and operators that expand counts and labels. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *repeats;
    int64_t num_classes, output_size;
    int dim;
    opsift_dtype dtype;
};

static opsift_status run_cumsum(struct python_call *call, const struct arguments *in,
                                opsift_tensor *out) {
    return opsift_cumsum(&call->context, in->input, in->dim, in->dtype, out);
}

FUNCTION(cumsum) = {
    .run = run_cumsum,
    .parameters = {ARRAY(input), DIM(dim), DTYPE(dtype), OUT},
    DOC("cumsum(input, dim, *, dtype=None, out=None)",
        "The running sums along dim. Bools and integers give int64. Unlike NumPy's, float32\n"
        "sums are carried in float64."),
};

static opsift_status run_cumsum_(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *Py_UNUSED(out)) {
    return opsift_cumsum(&call->context, in->input, in->dim, in->dtype, in->input);
}

FUNCTION(cumsum_) = {
    .run = run_cumsum_,
    .parameters = {TARGET(input), DIM(dim), DTYPE(dtype)},
    DOC("cumsum_(input, dim, *, dtype=None)", "cumsum in place. Returns input."),
};

static opsift_status run_repeat_interleave(struct python_call *call, const struct arguments *in,
                                           opsift_tensor *out) {
    const int64_t output_size = in->output_size ? in->output_size : -1;
    return opsift_repeat_interleave(&call->context, in->repeats ? in->input : NULL,
                                    in->repeats ? in->repeats : in->input, in->dim, output_size,
                                    out);
}

FUNCTION(repeat_interleave) = {
    .run = run_repeat_interleave,
    .parameters = {ARRAY(input), ARRAY_OR_NUMBER(repeats), DIM(dim), INTEGER(output_size)},
    DOC("repeat_interleave(input, repeats=None, dim=None, *, output_size=None)",
        "Each element, or slice along dim, as often as repeats says, like numpy.repeat. With no\n"
        "repeats, each index i of input, input[i] times."),
};

static opsift_status run_one_hot(struct python_call *call, const struct arguments *in,
                                 opsift_tensor *out) {
    return opsift_one_hot(&call->context, in->input, in->num_classes, out);
}

FUNCTION(one_hot) = {
    .run = run_one_hot,
    .parameters = {LENGTHS(input), INTEGER(num_classes)},
    DOC("one_hot(input, num_classes=-1)",
        "For each label, a row of int64 zeros with a 1 at that index. By default the largest\n"
        "label is the last class."),
};
