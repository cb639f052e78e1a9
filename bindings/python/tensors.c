#include "tensors.h"

#include "array.h"
#include "dlpack.h"
#include "ndarray.h"

bool is_array(PyObject *object) {
    return is_ndarray(object) || is_dlpack_producer(object);
}

PyObject *take_items(struct python_call *call, const char *name, PyObject *object) {
    if (is_list_or_tuple(object))
        return call_keep(call, PySequence_Tuple(object));
    call_raise(call, PyExc_TypeError, "%s must be a list or a tuple, not %s", name,
               Py_TYPE(object)->tp_name);
    return NULL;
}

bool take_integer(const struct python_call *call, const char *name, PyObject *object,
                  int64_t *integer) {
    if (!PyLong_CheckExact(object) &&
        (PyBool_Check(object) || is_numpy_bool(object) || !PyIndex_Check(object)))
        return call_raise(call, PyExc_TypeError, "%s takes integers, not %s", name,
                          Py_TYPE(object)->tp_name);
    int overflow;
    *integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow)
        return call_raise(call, PyExc_ValueError, "%s does not fit in 64 bits", name);
    return *integer != -1 || !PyErr_Occurred();
}

bool take_array(struct python_call *call, const char *name, PyObject *object, enum access access,
                opsift_tensor *tensor) {
    if (is_ndarray(object) || is_numpy_scalar(object))
        return ndarray_take(call, name, object, access, tensor);
    call->has_dlpack_input = true;
    if (Py_IS_TYPE(object, &array_type)) {
        *tensor = array_tensor(object);
        return call_add_tensor(call, tensor, 0);
    }
    if (is_dlpack_producer(object))
        return dlpack_take(call, name, object, access, tensor);
    return call_raise(call, PyExc_TypeError, "%s must be a NumPy array or support DLPack, not %s",
                      name, Py_TYPE(object)->tp_name);
}

union number {
    bool truth;
    int64_t integer;
    uint64_t unsigned_integer;
    double parts[2];
};

static bool read_integer(const struct python_call *call, const char *name, PyObject *object,
                         union number *number, opsift_dtype *dtype) {
    int overflow;
    number->integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    *dtype = overflow ? OPSIFT_UINT64 : OPSIFT_INT64;
    if (!overflow)
        return true;
    number->unsigned_integer = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred())
        return true;
    PyErr_Clear();
    return call_raise(call, PyExc_ValueError, "%s does not fit in 64 bits", name);
}

static bool take_number(struct python_call *call, const char *name, PyObject *object,
                        opsift_tensor *tensor) {
    union number *const number = call_allocate(call, sizeof *number);
    if (!number)
        return false;
    *tensor = (opsift_tensor){.data = number, .is_number = true};
    if (PyBool_Check(object)) {
        tensor->dtype = OPSIFT_BOOL;
        number->truth = object == Py_True;
    } else if (PyLong_Check(object)) {
        return read_integer(call, name, object, number, &tensor->dtype);
    } else if (PyFloat_Check(object)) {
        tensor->dtype = OPSIFT_FLOAT64;
        number->parts[0] = PyFloat_AS_DOUBLE(object);
    } else {
        tensor->dtype = OPSIFT_COMPLEX128;
        number->parts[0] = PyComplex_RealAsDouble(object);
        number->parts[1] = PyComplex_ImagAsDouble(object);
    }
    return true;
}

bool take_operand(struct python_call *call, const char *name, PyObject *object,
                  opsift_tensor *tensor) {
    if (is_ndarray(object))
        return ndarray_take(call, name, object, READ, tensor);
    if (PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object))
        return take_number(call, name, object, tensor);
    if (!take_array(call, name, object, READ, tensor))
        return false;
    tensor->is_number = is_numpy_scalar(object);
    /* As with Python's integers, uint64 is only for the values that need it. */
    if (tensor->is_number && tensor->dtype == OPSIFT_UINT64 && *(int64_t *)tensor->data >= 0)
        tensor->dtype = OPSIFT_INT64;
    return true;
}

static bool store_item(const struct python_call *call, const char *name, PyObject *item,
                       const opsift_tensor *vector, Py_ssize_t position) {
    if (vector->dtype == OPSIFT_INT64)
        return take_integer(call, name, item, (int64_t *)vector->data + position);
    if (!PyNumber_Check(item))
        return call_raise(call, PyExc_TypeError, "%s takes numbers, not %s", name,
                          Py_TYPE(item)->tp_name);
    const double real = PyFloat_AsDouble(item);
    if (vector->dtype == OPSIFT_FLOAT32)
        ((float *)vector->data)[position] = (float)real;
    else
        ((double *)vector->data)[position] = real;
    return !PyErr_Occurred();
}

bool take_vector(struct python_call *call, const char *name, PyObject *object, opsift_dtype dtype,
                 opsift_tensor *tensor) {
    PyObject *const items = take_items(call, name, object);
    if (!items)
        return false;
    const int64_t count = PyTuple_GET_SIZE(items);
    *tensor = (opsift_tensor){.data = call_allocate(call, (size_t)count * opsift_dtype_size(dtype)),
                              .dtype = dtype,
                              .ndim = 1,
                              .shape = &count};
    bool is_good = tensor->data && call_add_tensor(call, tensor, 0);
    for (Py_ssize_t i = 0; is_good && i < count; i++)
        is_good = store_item(call, name, PyTuple_GET_ITEM(items, i), tensor, i);
    return is_good;
}
