/* An opsift.Array is pickled as the name of its dtype, its shape and its bytes in row-major order,
 * so that no dtype depends on NumPy. */
#ifndef OPSIFT_PYTHON_ARRAY_PICKLE_H
#define OPSIFT_PYTHON_ARRAY_PICKLE_H

#include "python_call.h"

/* Array.__reduce__() */
PyObject *array_reduce(PyObject *self, PyObject *unused);

/* Array._from_bytes(dtype, shape, data). Stored pickles name it, so its meaning must not change. */
PyObject *array_from_bytes(PyObject *type, PyObject *arguments);

#endif
