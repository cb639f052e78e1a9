/* Python objects as the library's tensors. What these give lasts as long as the call. */
#ifndef OPSIFT_PYTHON_TENSORS_H
#define OPSIFT_PYTHON_TENSORS_H

#include "python_call.h"

static inline bool is_list_or_tuple(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object);
}

/* A NumPy array, or a DLPack producer. */
bool is_array(PyObject *object);

/* The items of a list or tuple, in a tuple that no other thread can change. */
PyObject *take_items(struct python_call *call, const char *name, PyObject *object);

/* An int, or anything else with __index__ but a bool. */
bool take_integer(const struct python_call *call, const char *name, PyObject *object,
                  int64_t *integer);

/* A NumPy array or scalar, or a DLPack producer. */
bool take_array(struct python_call *call, const char *name, PyObject *object, enum access access,
                opsift_tensor *tensor);

/* An array, or a number. As in PyTorch, NumPy's scalars count as numbers. */
bool take_operand(struct python_call *call, const char *name, PyObject *object,
                  opsift_tensor *tensor);

/* A list or tuple of numbers, as a vector of int64, float32 or float64. */
bool take_vector(struct python_call *call, const char *name, PyObject *object, opsift_dtype dtype,
                 opsift_tensor *tensor);

#endif
