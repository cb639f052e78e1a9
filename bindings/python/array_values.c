#include "array_values.h"

#include "copies.h"
#include "ndarray.h"
#include "tensors.h"

/* A dtype that NumPy has, and that holds every value exactly. Only ml_dtypes can read the 8-bit
 * floats. */
static opsift_dtype dtype_for_numpy(opsift_dtype dtype) {
    if (dtype == OPSIFT_BFLOAT16)
        return OPSIFT_FLOAT32;
    return dtype == OPSIFT_COMPLEX32 ? OPSIFT_COMPLEX64 : dtype;
}

/* A NumPy array with the values of a DLPack producer. It must not outlive the call. */
static PyObject *values_of(struct python_call *call, PyObject *producer) {
    opsift_tensor tensor;
    if (!take_array(call, "the array", producer, READ, &tensor))
        return NULL;
    if (tensor.device.type != OPSIFT_CPU) {
        call_raise(call, PyExc_TypeError, "the array is not on the CPU");
        return NULL;
    }
    return convert_tensor(call, &tensor, dtype_for_numpy(tensor.dtype))
               ? call_keep(call, ndarray_view(&tensor, producer))
               : NULL;
}

/* Calls ndarray's `method` on the values. Its result must not be a view of them, since they last
 * only for this call. */
static PyObject *ask_numpy(PyObject *self, const char *method) {
    struct python_call call;
    python_call_begin(&call, method, RETURNS_OUTPUTS);
    PyObject *const values = values_of(&call, self);
    PyObject *const result = values ? PyObject_CallMethod(values, method, NULL) : NULL;
    python_call_end(&call);
    return result;
}

PyObject *array_item(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return ask_numpy(self, "item");
}

PyObject *array_tolist(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return ask_numpy(self, "tolist");
}

/* As in PyTorch, any array of one element converts to a number, whatever its dimensions. */
static PyObject *item_as(PyObject *self, PyTypeObject *type) {
    PyObject *const item = array_item(self, NULL);
    PyObject *const number = item ? PyObject_CallOneArg((PyObject *)type, item) : NULL;
    Py_XDECREF(item);
    return number;
}

static PyObject *to_int(PyObject *self) {
    return item_as(self, &PyLong_Type);
}

static PyObject *to_float(PyObject *self) {
    return item_as(self, &PyFloat_Type);
}

PyObject *array_complex(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return item_as(self, &PyComplex_Type);
}

static PyObject *to_index(PyObject *self) {
    return ask_numpy(self, "__index__");
}

static int to_bool(PyObject *self) {
    PyObject *const answer = ask_numpy(self, "__bool__");
    const int truth = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return truth;
}

PyNumberMethods array_as_number = {
    .nb_bool = to_bool, .nb_int = to_int, .nb_float = to_float, .nb_index = to_index};

PyObject *array_compare(PyObject *self, PyObject *other, int operation) {
    /* Anything else, such as None, is simply not equal. */
    if (!PyNumber_Check(other) && !is_array(other) && !is_list_or_tuple(other))
        Py_RETURN_NOTIMPLEMENTED;
    struct python_call call;
    python_call_begin(&call, "comparison", RETURNS_OUTPUTS);
    PyObject *const left = values_of(&call, self);
    PyObject *const right =
        left && is_array(other) && !is_ndarray(other) ? values_of(&call, other) : other;
    PyObject *const result = left && right ? PyObject_RichCompare(left, right, operation) : NULL;
    python_call_end(&call);
    return result;
}
