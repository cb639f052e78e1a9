#include "copies.h"

#include "array.h"

/* A broadcast tensor stays one, so that the copy takes no more memory than it does. */
static bool replace_by_copy(struct python_call *call, opsift_tensor *tensor, opsift_dtype dtype) {
    const int ndim = tensor->ndim;
    int64_t *const stored_shape = call_allocate(call, 2 * (size_t)ndim * sizeof *stored_shape);
    if (!stored_shape)
        return false;
    for (int dim = 0; dim < ndim; dim++) {
        const bool repeats = tensor->strides && tensor->strides[dim] == 0;
        stored_shape[dim] = repeats ? Py_MIN(tensor->shape[dim], 1) : tensor->shape[dim];
    }
    opsift_tensor stored = *tensor, copy = {0};
    stored.shape = stored_shape;
    call_release_gil_if_large(call);
    const opsift_status status = opsift_cast(NULL, &stored, dtype, &copy);
    call_retake_gil(call);
    if (status != OPSIFT_OK)
        return call_raise_status(call, status);
    if (!call_keep(call, array_adopt(&copy))) {
        opsift_free(&copy);
        return false;
    }
    int64_t *const strides = stored_shape + ndim;
    for (int dim = 0; dim < ndim; dim++)
        strides[dim] = stored_shape[dim] == tensor->shape[dim] ? copy.strides[dim] : 0;
    tensor->data = copy.data;
    tensor->dtype = dtype;
    tensor->strides = strides;
    return true;
}

bool convert_tensor(struct python_call *call, opsift_tensor *tensor, opsift_dtype dtype) {
    return tensor->dtype == dtype || replace_by_copy(call, tensor, dtype);
}

/* A uint64 index has the bits of the same int64, unless it is so large that it would pass for a
 * negative one, and count from the end. */
static bool reinterpret_uint64(struct python_call *call, const char *name, opsift_tensor *index) {
    int64_t counts[OPSIFT_SIEVE_COUNTS];
    opsift_tensor between = {0};
    opsift_tensor counts_tensor = {.data = counts,
                                   .dtype = OPSIFT_INT64,
                                   .ndim = 1,
                                   .shape = (const int64_t[]){OPSIFT_SIEVE_COUNTS}};
    index->dtype = OPSIFT_INT64;
    call_release_gil_if_large(call);
    const opsift_status status =
        opsift_sieve(NULL, index, OPSIFT_INT(0), OPSIFT_INT(0), &between, &counts_tensor);
    call_retake_gil(call);
    opsift_free(&between);
    if (status != OPSIFT_OK)
        return call_raise_status(call, status);
    return counts[OPSIFT_BELOW] == 0 ||
           call_raise(call, PyExc_IndexError, "%s holds 2**63 or more, which is out of bounds",
                      name);
}

bool widen_index(struct python_call *call, const char *name, opsift_tensor *index) {
    if (index->dtype == OPSIFT_UINT64)
        return reinterpret_uint64(call, name, index);
    return !is_integer_dtype(index->dtype) || convert_tensor(call, index, OPSIFT_INT64);
}

static bool separate(struct python_call *call, opsift_tensor *input, const opsift_tensor *written,
                     bool *found) {
    opsift_overlap overlap = OPSIFT_DISJOINT;
    if (!input || input == written || !input->dtype ||
        opsift_find_overlap(input, written, &overlap) != OPSIFT_OK || overlap == OPSIFT_DISJOINT)
        return true;
    *found = true;
    return replace_by_copy(call, input, input->dtype);
}

static bool separate_all(struct python_call *call, const opsift_tensor *written, bool *found) {
    const struct arguments *const in = &call->arguments;
    opsift_tensor *const inputs[] = {in->input, in->mask, in->index, in->source, in->value, in->q};
    bool is_good = true;
    for (size_t i = 0; is_good && i < Py_ARRAY_LENGTH(inputs); i++)
        is_good = separate(call, inputs[i], written, found);
    for (int64_t i = 0; is_good && i < in->tensors.count; i++)
        is_good = separate(call, &in->tensors.items[i], written, found);
    return is_good;
}

bool copy_overlapping_inputs(struct python_call *call, bool *found) {
    if (call->returns == RETURNS_INPUT)
        return separate_all(call, call->arguments.input, found);
    bool is_good = true;
    for (int i = 0; is_good && i < MAX_OUTPUTS && call->given_outputs[i]; i++)
        is_good = separate_all(call, &call->outputs[i], found);
    return is_good;
}
