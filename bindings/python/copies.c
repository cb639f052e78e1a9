#include "copies.h"

#include "array.h"

/* A broadcast dimension (stride 0) is copied once and broadcast again, so that the copy has no more
 * elements in memory than the original. */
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

/* A uint64 index needs no copy, since it has the same bits as an int64. But a value of 2**63 or
 * more would read as negative and count from the end, so this counts the negative ones and wants
 * none. */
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

static bool copy_if_overlapping(struct python_call *call, opsift_tensor *input,
                                const opsift_tensor *written, bool *found) {
    opsift_overlap overlap = OPSIFT_DISJOINT;
    if (!input || input == written || !input->dtype ||
        opsift_find_overlap(input, written, &overlap) != OPSIFT_OK || overlap == OPSIFT_DISJOINT)
        return true;
    *found = true;
    return replace_by_copy(call, input, input->dtype);
}

static bool copy_what_overlaps(struct python_call *call, const struct parameter *parameters,
                               const opsift_tensor *written, bool *found) {
    bool is_good = true;
    for (int i = 0; is_good && i < MAX_PARAMETERS; i++) {
        const void *const member = member_for(call, &parameters[i]);
        if (parameters[i].holds == HOLDS_TENSOR) {
            is_good = copy_if_overlapping(call, *(opsift_tensor *const *)member, written, found);
        } else if (parameters[i].holds == HOLDS_TENSOR_LIST) {
            const struct tensor_list *const list = member;
            for (int64_t item = 0; is_good && item < list->count; item++)
                is_good = copy_if_overlapping(call, &list->items[item], written, found);
        }
    }
    return is_good;
}

bool copy_overlapping_inputs(struct python_call *call, const struct parameter *parameters,
                             bool *found) {
    if (call->target)
        return copy_what_overlaps(call, parameters, call->target, found);
    bool is_good = true;
    for (int i = 0; is_good && i < MAX_OUTPUTS && call->given_outputs[i]; i++)
        is_good = copy_what_overlaps(call, parameters, &call->outputs[i], found);
    return is_good;
}
