#include "results.h"

#include "array.h"
#include "ndarray.h"

static PyObject *values_and_indices_type, *min_and_max_type, *packed_sequence_type;

bool results_prepare(void) {
    PyObject *const module = PyImport_ImportModule("opsift._results");
    values_and_indices_type = module ? PyObject_GetAttrString(module, "ValuesAndIndices") : NULL;
    min_and_max_type = values_and_indices_type ? PyObject_GetAttrString(module, "MinAndMax") : NULL;
    packed_sequence_type =
        min_and_max_type ? PyObject_GetAttrString(module, "PackedSequence") : NULL;
    Py_XDECREF(module);
    return packed_sequence_type;
}

void results_begin(struct python_call *call) {
    if (!call->has_dlpack_input)
        call->context.outputs = (opsift_factory){.create = ndarray_create, .user = call};
}

void results_end(struct python_call *call) {
    for (int i = 0; call->has_dlpack_input && i < MAX_OUTPUTS; i++)
        opsift_free(&call->outputs[i]);
}

/* Borrowed from the call. */
static PyObject *output_object(struct python_call *call, int i) {
    if (call->given_outputs[i])
        return call->given_outputs[i];
    if (!call->outputs[i].dtype)
        return Py_None;
    return call->has_dlpack_input ? call_keep(call, array_adopt(&call->outputs[i]))
                                  : call->outputs[i].owner;
}

/* Takes over `item`, which may be NULL. A failure clears `*tuple`. */
static void set_item(PyObject **tuple, Py_ssize_t position, PyObject *item) {
    if (item)
        PyTuple_SET_ITEM(*tuple, position, item);
    else
        Py_CLEAR(*tuple);
}

static PyObject *output_tuple(struct python_call *call, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++)
        set_item(&tuple, i, Py_XNewRef(output_object(call, i)));
    return tuple;
}

/* Calls tuple.__new__(type, outputs) directly: a named tuple's own __new__ is slower Python code.
 */
static PyObject *named_tuple(struct python_call *call, PyObject *type, int count) {
    PyObject *arguments = PyTuple_New(1);
    if (arguments)
        set_item(&arguments, 0, output_tuple(call, count));
    return call_keep(call, arguments) ? PyTuple_Type.tp_new((PyTypeObject *)type, arguments, NULL)
                                      : NULL;
}

static PyObject *columns(struct python_call *call) {
    PyObject *const base = output_object(call, 0);
    const opsift_tensor *const matrix = &call->outputs[0];
    opsift_tensor column = *matrix;
    column.ndim = 1;
    PyObject *tuple = base ? PyTuple_New(matrix->shape[1]) : NULL;
    for (Py_ssize_t i = 0; tuple && i < matrix->shape[1]; i++) {
        column.data = (int64_t *)matrix->data + (matrix->shape[0] ? i * matrix->strides[1] : 0);
        set_item(&tuple, i, (call->has_dlpack_input ? array_view : ndarray_view)(&column, base));
    }
    return tuple;
}

PyObject *results_build(struct python_call *call) {
    if (call->returns == RETURNS_COLUMNS)
        return columns(call);
    if (call->returns == RETURNS_PACKED_SEQUENCE)
        return named_tuple(call, packed_sequence_type, MAX_OUTPUTS);
    int count = 1;
    while (count < MAX_OUTPUTS && call->outputs[count].dtype)
        count++;
    if (count == 1)
        return Py_XNewRef(output_object(call, 0));
    if (call->returns == RETURNS_VALUES_AND_INDICES)
        return named_tuple(call, values_and_indices_type, count);
    if (call->returns == RETURNS_MIN_AND_MAX)
        return named_tuple(call, min_and_max_type, count);
    return output_tuple(call, count);
}
