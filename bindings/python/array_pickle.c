#include "array_pickle.h"

#include "array.h"
#include "ndarray.h"
#include "tensors.h"

/* -1 if a size is negative, or if their product overflows. */
static Py_ssize_t bytes_in(const opsift_tensor *tensor) {
    Py_ssize_t bytes = (Py_ssize_t)opsift_dtype_size(tensor->dtype);
    for (int dim = 0; dim < tensor->ndim; dim++)
        if (tensor->shape[dim] < 0 || __builtin_mul_overflow(bytes, tensor->shape[dim], &bytes))
            return -1;
    return bytes;
}

static PyObject *to_bytes(const opsift_tensor *tensor) {
    PyObject *const bytes = PyBytes_FromStringAndSize(NULL, bytes_in(tensor));
    if (!bytes)
        return NULL;
    opsift_tensor row_major = *tensor;
    row_major.data = PyBytes_AS_STRING(bytes);
    row_major.strides = NULL;
    if (opsift_copy(NULL, tensor, &row_major) == OPSIFT_OK)
        return bytes;
    Py_DECREF(bytes);
    return PyErr_Format(PyExc_RuntimeError, "%s", opsift_last_error());
}

PyObject *array_reduce(PyObject *self, PyObject *Py_UNUSED(unused)) {
    const opsift_tensor tensor = array_tensor(self);
    if (tensor.device.type != OPSIFT_CPU)
        return PyErr_Format(PyExc_TypeError, "cannot pickle an array that is not on the CPU");
    PyObject *const rebuild = PyObject_GetAttrString((PyObject *)&array_type, "_from_bytes");
    PyObject *const shape = rebuild ? PyObject_GetAttrString(self, "shape") : NULL;
    PyObject *const bytes = shape ? to_bytes(&tensor) : NULL;
    /* "N" takes over each of the three references, and releases them all if one is NULL. */
    return Py_BuildValue("N(sNN)", rebuild, opsift_dtype_name(tensor.dtype), shape, bytes);
}

static PyObject *rebuild_array(struct python_call *call, const char *dtype, PyObject *sizes,
                               PyObject *bytes) {
    opsift_tensor shape;
    if (!take_vector(call, "shape", sizes, OPSIFT_INT64, &shape))
        return NULL;
    const opsift_tensor stored = {.data = PyBytes_AS_STRING(bytes),
                                  .dtype = dtype_named(dtype),
                                  .ndim = (int)Py_MIN(shape.shape[0], INT_MAX),
                                  .shape = shape.data};
    if (stored.dtype && stored.ndim <= OPSIFT_MAX_DIMS &&
        bytes_in(&stored) == PyBytes_GET_SIZE(bytes))
        return array_copy(&stored);
    call_raise(call, PyExc_ValueError, "%zd bytes are no array of %s with shape %R",
               PyBytes_GET_SIZE(bytes), dtype, sizes);
    return NULL;
}

PyObject *array_from_bytes(PyObject *Py_UNUSED(type), PyObject *arguments) {
    const char *dtype;
    PyObject *sizes, *bytes;
    if (!PyArg_ParseTuple(arguments, "sOS:_from_bytes", &dtype, &sizes, &bytes))
        return NULL;
    struct python_call call;
    python_call_begin(&call, "unpickling", RETURNS_OUTPUTS);
    PyObject *const array = rebuild_array(&call, dtype, sizes, bytes);
    python_call_end(&call);
    return array;
}
