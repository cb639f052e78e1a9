/* Operators that look for one array's values in another. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *sorted_sequence, *boundaries, *sorter, *elements, *test_elements;
    int side;
    bool out_int32, right, invert;
    bool assume_unique; /* ignored, since repeats cost nothing */
};

enum side { NO_SIDE, LEFT_SIDE, RIGHT_SIDE };

/* None leaves `side` zero, so the sides are numbered from 1. */
static bool parse_side(struct python_call *call, const struct parameter *parameter,
                       PyObject *object) {
    const bool is_good = parse_choice(call, parameter, object);
    *(int *)member_for(call, parameter) += LEFT_SIDE;
    return is_good;
}

static const char *const SIDES[] = {"left", "right", NULL};

static opsift_status run_searchsorted(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    if (in->right && in->side == LEFT_SIDE)
        return refuse(call, OPSIFT_ERROR_VALUE, "side is 'left', but right is True");
    return opsift_searchsorted(&call->context, in->sorted_sequence, in->input, in->out_int32,
                               in->right || in->side == RIGHT_SIDE, in->sorter, out);
}

FUNCTION(searchsorted) = {
    .run = run_searchsorted,
    .parameters = {ARRAY(sorted_sequence), ARRAY_OR_NUMBER(input), FLAG(out_int32), FLAG(right),
                   PARAMETER(side, int, parse_side, .choices = SIDES), INT64_INDICES(sorter), OUT},
    DOC("searchsorted(sorted_sequence, input, *, out_int32=False, right=False, side=None, "
        "sorter=None, out=None)",
        "Where each value would go in sorted_sequence: before its equals, or with right after\n"
        "them. sorted_sequence is a vector, or has a row for each row of input."),
};

static opsift_status run_bucketize(struct python_call *call, const struct arguments *in,
                                   opsift_tensor *out) {
    return opsift_bucketize(&call->context, in->input, in->boundaries, in->out_int32, in->right,
                            out);
}

FUNCTION(bucketize) = {
    .run = run_bucketize,
    .parameters = {ARRAY_OR_NUMBER(input), ARRAY(boundaries), FLAG(out_int32), FLAG(right), OUT},
    DOC("bucketize(input, boundaries, *, out_int32=False, right=False, out=None)",
        "searchsorted(boundaries, input). right means the opposite of what it does in\n"
        "numpy.digitize."),
};

static opsift_status run_isin(struct python_call *call, const struct arguments *in,
                              opsift_tensor *out) {
    return opsift_isin(&call->context, in->elements, in->test_elements, in->invert, out);
}

FUNCTION(isin) = {
    .run = run_isin,
    .parameters = {ARRAY_OR_NUMBER(elements), ARRAY_OR_NUMBER(test_elements), FLAG(assume_unique),
                   FLAG(invert), OUT},
    DOC("isin(elements, test_elements, *, assume_unique=False, invert=False, out=None)",
        "Whether each element equals one of test_elements. A NaN equals nothing."),
};
