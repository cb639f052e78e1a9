#include "support/trial/draw.h"

#include "support/reference/patterns.h"

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t draw_size(trial *t, int64_t room, bool takes_the_rest) {
    if (takes_the_rest)
        return choose_between(t->choices, (room + 1) / 2, room);
    if (one_in(t->choices, 3))
        return choose_near_power_of_two(t->choices, room);
    return choose_between(t->choices, 1, smaller(room, 7));
}

shape draw_shape(trial *t, int min_ndim) {
    choices *source = t->choices;
    if (min_ndim == 0 && one_in(source, 40))
        return SHAPE_0D;
    int64_t most_dims = one_in(source, 4) ? 6 : 3;
    int ndim = (int)choose_between(source, min_ndim > 1 ? min_ndim : 1, most_dims);
    int64_t length = smaller(t->plan.length, t->plan.max_elements);
    int64_t room = t->plan.max_elements / (length > 0 ? length : 1);
    shape result = SHAPE_0D;
    while (result.ndim < ndim - 1) {
        int64_t size = draw_size(t, room, result.ndim == ndim - 2 && !one_in(source, 4));
        room /= size;
        int dim = (int)choose_below(source, result.ndim + 1);
        result = with_dim_inserted(result, dim, one_in(source, 100) ? 0 : size);
    }
    int long_dim = one_in(source, 2) ? (int)choose_below(source, ndim) : ndim - 1;
    result = with_dim_inserted(result, long_dim, length);
    if (t->plan.max_elements < 10000 && one_in(source, 50)) /* slow to walk, so only if small */
        while (result.ndim < OPSIFT_MAX_DIMS - 1)
            result = with_dim_inserted(result, (int)choose_below(source, result.ndim + 1), 1);
    return result;
}

shape draw_nonempty_shape(trial *t, int min_ndim) {
    shape result = draw_shape(t, min_ndim);
    for (int dim = 0; dim < result.ndim; dim++)
        result.sizes[dim] += result.sizes[dim] == 0;
    return result;
}

shape draw_broadcastable_shape(trial *t, shape to) {
    if (!one_in(t->choices, 3))
        return to;
    while (to.ndim > 0 && one_in(t->choices, 3))
        to = with_dim_removed(to, 0);
    for (int dim = 0; dim < to.ndim; dim++)
        to.sizes[dim] = one_in(t->choices, 3) ? 1 : to.sizes[dim];
    return to;
}

int draw_dim(trial *t, shape of) {
    if (one_in(t->choices, 2))
        return (int)choose_below(t->choices, of.ndim);
    int longest = 0;
    for (int dim = 1; dim < of.ndim; dim++)
        longest = of.sizes[dim] > of.sizes[longest] ? dim : longest;
    return longest;
}

int maybe_negative_dim(trial *t, int dim, int ndim) {
    int spelled = one_in(t->choices, 2) ? dim - (ndim > 0 ? ndim : 1) : dim;
    note("dim %d", spelled);
    return spelled;
}

array *draw_array(trial *t, opsift_dtype dtype, shape of) {
    array *elements = new_array(&t->memory, dtype, of);
    pattern kind = (pattern)choose_below(t->choices, PATTERN_COUNT);
    note("pattern: %s", pattern_name(kind));
    fill_with_pattern(t->choices, elements, kind);
    return elements;
}

array *distinct_array(trial *t, opsift_dtype dtype, shape of) {
    array *elements = new_array(&t->memory, dtype, of);
    fill_with_pattern(t->choices, elements, PATTERN_RANDOM_BITS);
    return elements;
}

operand *draw_input(trial *t, const char *name, opsift_dtype dtype, shape of) {
    layout placement = choose_layout(t->choices, of);
    maybe_overlap_elements(t->choices, of, &placement);
    return add_input(t, name, draw_array(t, dtype, of), placement);
}

operand *draw_target(trial *t, const char *name, opsift_dtype dtype, shape of) {
    return input_in_any_layout(t, name, draw_array(t, dtype, of));
}

operand *input_in_any_layout(trial *t, const char *name, array *contents) {
    return add_input(t, name, contents, choose_layout(t->choices, contents->shape));
}

static opsift_dtype number_dtype(opsift_dtype dtype) {
    switch (DTYPES[dtype].kind) {
    case KIND_UNSIGNED: return dtype == OPSIFT_UINT64 ? dtype : OPSIFT_INT64;
    case KIND_SIGNED: return OPSIFT_INT64;
    case KIND_FLOAT: return OPSIFT_FLOAT64;
    case KIND_COMPLEX: return OPSIFT_COMPLEX128;
    default: return dtype;
    }
}

operand *draw_scalar(trial *t, const char *name, opsift_dtype dtype) {
    array *value = new_array(&t->memory, dtype, SHAPE_0D);
    fill_with_pattern(t->choices, value, PATTERN_MIXED);
    if (is_kind(dtype, KIND_FLOAT8) || one_in(t->choices, 3))
        return input_in_any_layout(t, name, value);
    operand *scalar =
        input_in_any_layout(t, name, cast_array(&t->memory, value, number_dtype(dtype)));
    make_number(scalar);
    note("%s is a number", name);
    return scalar;
}

array *scalar_as(trial *t, const operand *scalar, opsift_dtype dtype) {
    array *element = cast_array(&t->memory, scalar->contents, dtype);
    element->bits_unspecified = dtype == OPSIFT_BOOL || has_nan(dtype, element->bytes);
    return element;
}

operand *zeros(trial *t, opsift_dtype dtype, shape of) {
    return add_input(t, "tensor", new_array(&t->memory, dtype, of), row_major_layout(of));
}

operand *tensor_of(trial *t, opsift_dtype dtype, shape of, const double *values) {
    return add_input(t, "tensor", array_of(&t->memory, dtype, of, values), row_major_layout(of));
}

operand *unallocated(trial *t) {
    return expect_allocated_output(t, "out", NULL, ROW_MAJOR);
}
