/* opsift.Array: a result that any framework can take through DLPack. */
#ifndef OPSIFT_PYTHON_ARRAY_H
#define OPSIFT_PYTHON_ARRAY_H

#include "python_call.h"

extern PyTypeObject array_type;

/* Takes over an output that the library allocated, and leaves `tensor` a borrowed view of it. */
PyObject *array_adopt(opsift_tensor *tensor);

/* An array over `tensor`, whose data, shape and strides `base` keeps alive. */
PyObject *array_view(const opsift_tensor *tensor, PyObject *base);

/* An array that owns a dense copy of `tensor`. */
PyObject *array_copy(const opsift_tensor *tensor);

/* A borrowed view of an opsift.Array. */
opsift_tensor array_tensor(PyObject *array);

#endif
