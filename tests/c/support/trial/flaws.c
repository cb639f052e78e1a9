#include "support/trial/flaws.h"

/* The test provides its memory, and the library does not allocate it. */
static bool is_borrowed(const operand *tensor) {
    return tensor->block.pages != NULL;
}

static bool has_elements(const operand *tensor) {
    return is_borrowed(tensor) && tensor->contents->count > 0;
}

static bool is_separate_output(const operand *tensor) {
    return is_borrowed(tensor) && !tensor->is_input;
}

/* The first dimension with more than one element, or -1. */
static int first_long_dim(const operand *tensor) {
    for (int dim = 0; has_elements(tensor) && dim < tensor->view.ndim; dim++)
        if (tensor->view.shape[dim] > 1)
            return dim;
    return -1;
}

static const int64_t *with_entry(trial *t, const int64_t *list, int index, int64_t value) {
    int64_t *copy = arena_allocate(&t->memory, OPSIFT_MAX_DIMS * sizeof(int64_t));
    memcpy(copy, list, OPSIFT_MAX_DIMS * sizeof(int64_t));
    copy[index] = value;
    return copy;
}

static bool bad_ndim(trial *t, operand *tensor) {
    if (!is_borrowed(tensor))
        return false;
    tensor->view.ndim = one_in(t->choices, 2) ? -1 : OPSIFT_MAX_DIMS + 1;
    return true;
}

static bool unknown_dtype(trial *t, operand *tensor) {
    if (!is_borrowed(tensor))
        return false;
    tensor->view.dtype = one_in(t->choices, 2) ? OPSIFT_DTYPE_COUNT : (opsift_dtype)-1;
    return true;
}

static bool unknown_device(trial *t, operand *tensor) {
    (void)t;
    if (!is_borrowed(tensor))
        return false;
    tensor->view.device.type = (opsift_device_type)99;
    return true;
}

static bool null_data(trial *t, operand *tensor) {
    (void)t;
    if (!has_elements(tensor))
        return false;
    tensor->view.data = NULL;
    return true;
}

static bool null_shape(trial *t, operand *tensor) {
    (void)t;
    if (!is_borrowed(tensor) || tensor->view.ndim == 0)
        return false;
    tensor->view.shape = NULL;
    return true;
}

static bool negative_size(trial *t, operand *tensor) {
    if (!is_borrowed(tensor) || tensor->view.ndim == 0)
        return false;
    int dim = (int)choose_below(t->choices, tensor->view.ndim);
    tensor->view.shape = with_entry(t, tensor->view.shape, dim, -1);
    return true;
}

static bool overflowing_size(trial *t, operand *tensor) {
    if (!has_elements(tensor) || tensor->view.ndim < 2)
        return false;
    const int64_t root = (int64_t)1 << 32; /* its square wraps to zero */
    tensor->view.shape = with_entry(t, with_entry(t, tensor->view.shape, 0, root), 1, root);
    return true;
}

static bool overflowing_stride(trial *t, operand *tensor) {
    int dim = first_long_dim(tensor);
    if (dim < 0)
        return false;
    int64_t stride = one_in(t->choices, 2) ? INT64_MAX : INT64_MIN;
    tensor->view.strides = with_entry(t, tensor->layout.strides, dim, stride);
    return true;
}

static bool output_too_short(trial *t, operand *tensor) {
    int dim = first_long_dim(tensor);
    if (!is_separate_output(tensor) || dim < 0)
        return false;
    tensor->view.shape = with_entry(t, tensor->view.shape, dim, tensor->view.shape[dim] - 1);
    return true;
}

static bool output_of_bool(trial *t, operand *tensor) {
    (void)t;
    if (!is_separate_output(tensor) || tensor->view.dtype == OPSIFT_BOOL || tensor->takes_any_dtype)
        return false;
    tensor->view.dtype = OPSIFT_BOOL;
    return true;
}

static bool output_expanded(trial *t, operand *tensor) {
    int dim = first_long_dim(tensor);
    if (!is_separate_output(tensor) || dim < 0)
        return false;
    tensor->view.strides = with_entry(t, tensor->layout.strides, dim, 0);
    return true;
}

/* Starts the output one byte into an input, so that the two overlap without being identical. A GPU
 * would refuse that for another reason, as misaligned. */
static bool output_overlapping(trial *t, operand *tensor) {
    if (!is_separate_output(tensor) || !has_elements(tensor) || !tests_the_cpu())
        return false;
    for (const operand *other = t->operands; other; other = other->next) {
        if (other->is_input && has_elements(other) && other->view.ndim > 0 &&
            other->contents->width > 1) {
            tensor->view.data = (uint8_t *)other->view.data + 1;
            return true;
        }
    }
    return false;
}

const flaw FLAWS[] = {
    {"an ndim out of range", OPSIFT_ERROR_PARAMETER, bad_ndim},
    {"an unknown dtype", OPSIFT_ERROR_PARAMETER, unknown_dtype},
    {"an unknown device", OPSIFT_ERROR_PARAMETER, unknown_device},
    {"null data", OPSIFT_ERROR_PARAMETER, null_data},
    {"a null shape", OPSIFT_ERROR_PARAMETER, null_shape},
    {"a negative size", OPSIFT_ERROR_PARAMETER, negative_size},
    {"sizes that overflow", OPSIFT_ERROR_PARAMETER, overflowing_size},
    {"a stride that overflows", OPSIFT_ERROR_PARAMETER, overflowing_stride},
    {"an output that is too short", OPSIFT_ERROR_VALUE, output_too_short},
    {"an output of another dtype", OPSIFT_ERROR_TYPE, output_of_bool},
    {"an expanded output", OPSIFT_ERROR_VALUE, output_expanded},
    {"an output inside an input", OPSIFT_ERROR_VALUE, output_overlapping},
};
const int FLAW_COUNT = COUNT_OF(FLAWS);
