/* The kinds of parameter that a function can have. Each kind converts a Python argument in its own
 * way, and stores it in the member of `struct arguments` that has the parameter's name. A member of
 * the wrong type for its kind does not compile.
 *
 * Where None is a parameter's default, it leaves the member zero, or a DIM OPSIFT_ALL_DIMS. */
#ifndef OPSIFT_PYTHON_PARAMETERS_H
#define OPSIFT_PYTHON_PARAMETERS_H

#include "python_call.h"
#include "subscript.h"

enum { MAX_PARAMETERS = 8 };

/* ---- Arrays, each in an opsift_tensor * ------------------------------------------------------ */

/* An array that the function reads. */
#define ARRAY(name) TENSOR_PARAMETER(name, parse_array)

/* An array that the function writes in place, and returns. */
#define TARGET(name) TENSOR_PARAMETER(name, parse_target)

/* An array of which only the indexed elements are read, so that its size does not decide whether
 * the GIL is released. It must be the first parameter. */
#define LOOKUP_TABLE(name) TENSOR_PARAMETER(name, parse_lookup_table)

#define ARRAY_OR_NUMBER(name) TENSOR_PARAMETER(name, parse_array_or_number)

/* An array or a list of integers, as int32 or int64; and the same, always as int64. */
#define INDICES(name) TENSOR_PARAMETER(name, parse_indices)
#define INT64_INDICES(name) TENSOR_PARAMETER(name, parse_int64_indices)

/* An array or a list of integers, as int64. */
#define LENGTHS(name) TENSOR_PARAMETER(name, parse_lengths)

/* A list of integers, as an int64 vector. */
#define SHAPE(name) TENSOR_PARAMETER(name, parse_shape)

/* A list of numbers, as a float64 vector. */
#define REAL_LIST(name) TENSOR_PARAMETER(name, parse_real_list)

/* One dimension or a list of them, as int64. */
#define DIMS(name) TENSOR_PARAMETER(name, parse_dims, .alias = "axis")

/* A number, a list or an array, in the precision of the earlier parameter `array`. */
#define FRACTIONS(name, array) TENSOR_PARAMETER(name, parse_fractions, DEPENDS_ON(array))

/* ---- Several arrays -------------------------------------------------------------------------- */

#define ARRAY_LIST(name)                                                                           \
    PARAMETER(name, struct tensor_list, parse_array_list, .holds = HOLDS_TENSOR_LIST)

/* What NumPy takes between the brackets of the earlier parameter `array`. */
#define SUBSCRIPT(name, array)                                                                     \
    PARAMETER(name, struct subscript, parse_subscript, DEPENDS_ON(array),                          \
              .holds = HOLDS_TENSOR_LIST)

/* A PackedSequence, ours or PyTorch's. */
#define PACKED_SEQUENCE(name) PARAMETER(name, struct packed_sequence, parse_packed_sequence)

struct packed_sequence {
    opsift_tensor *data, *batch_sizes;
    opsift_tensor *unsorted_indices; /* NULL if the batch was given in sorted order */
};

/* ---- Plain values ---------------------------------------------------------------------------- */

#define FLAG(name) PARAMETER(name, bool, parse_flag)
#define INTEGER(name) PARAMETER(name, int64_t, parse_integer)
#define POSITIVE_INTEGER(name) PARAMETER(name, int64_t, parse_positive_integer)
#define REAL(name) PARAMETER(name, double, parse_real)
#define DTYPE(name) PARAMETER(name, opsift_dtype, parse_dtype)

/* As in PyTorch, these two also answer to NumPy's keywords. */
#define DIM(name) PARAMETER(name, int, parse_dim, .alias = "axis", .value_of_none = OPSIFT_ALL_DIMS)
#define KEEPDIM(name) PARAMETER(name, bool, parse_flag, .alias = "keepdims")

/* One of `strings`, as its position there. That array ends with NULL. */
#define CHOICE(name, strings) PARAMETER(name, int, parse_choice, .choices = (strings))

/* ---- `out`, which goes to the call's outputs and needs no member ----------------------------- */

#define OUT                                                                                        \
    { .keyword = "out", .parse = parse_out }
#define OUT_VALUES_AND_INDICES                                                                     \
    { .keyword = "out", .parse = parse_out_pair }
#define OUT_MIN_AND_MAX OUT_VALUES_AND_INDICES
#define OUT_HIST_AND_EDGES OUT_VALUES_AND_INDICES

/* ---- How the kinds are made ------------------------------------------------------------------ */

struct parameter;

/* Converts `object`, and stores it among the call's arguments. */
typedef bool parser(struct python_call *call, const struct parameter *parameter, PyObject *object);

parser parse_array, parse_target, parse_lookup_table, parse_array_or_number, parse_indices,
    parse_int64_indices, parse_lengths, parse_shape, parse_fractions, parse_array_list,
    parse_subscript, parse_packed_sequence, parse_flag, parse_integer, parse_positive_integer,
    parse_dtype, parse_dim, parse_choice, parse_out, parse_out_pair;

parser parse_real, parse_real_list, parse_dims;

/* Where in a member to look for inputs that overlap an output. */
enum holds { HOLDS_OTHER, HOLDS_TENSOR, HOLDS_TENSOR_LIST };

struct parameter {
    const char *keyword;
    const char *alias; /* a second keyword, or NULL */
    parser *parse;
    size_t offset;       /* of its member in struct arguments */
    size_t array_offset; /* of the member that it DEPENDS_ON */
    enum holds holds;
    int value_of_none; /* for a member of type int */
    const char *const *choices;
};

#define CHECKED_OFFSET(name, type)                                                                 \
    _Generic(((struct arguments *)0)->name, __typeof__(type) : offsetof(struct arguments, name))
#define PARAMETER(name, type, ...)                                                                 \
    { .keyword = #name, .offset = CHECKED_OFFSET(name, type), .parse = __VA_ARGS__ }
#define TENSOR_PARAMETER(name, ...)                                                                \
    PARAMETER(name, opsift_tensor *, __VA_ARGS__, .holds = HOLDS_TENSOR)
#define DEPENDS_ON(array) .array_offset = CHECKED_OFFSET(array, opsift_tensor *)

static inline void *member_for(struct python_call *call, const struct parameter *parameter) {
    return call->arguments + parameter->offset;
}

#endif
