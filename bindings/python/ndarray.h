/* NumPy's arrays, scalars and dtypes. Only ndarray.c and allocator.c use NumPy's C API. */
#ifndef OPSIFT_PYTHON_NDARRAY_H
#define OPSIFT_PYTHON_NDARRAY_H

#include "python_call.h"

bool ndarray_import(void);

bool is_ndarray(PyObject *object);
bool is_ndarray_with_dims(PyObject *object);
bool is_numpy_scalar(PyObject *object);
bool is_numpy_bool(PyObject *object);

/* Views an array, or reads a NumPy scalar as a 0-d one. */
bool ndarray_take(struct python_call *call, const char *name, PyObject *object, enum access access,
                  opsift_tensor *tensor);

/* numpy.asarray(object), but of int64 if it is empty. */
PyObject *ndarray_of_indices(PyObject *object);

/* The dtype that numpy.dtype(object) stands for. */
bool ndarray_take_dtype(struct python_call *call, const char *name, PyObject *object,
                        opsift_dtype *dtype);

/* OPSIFT_NO_DTYPE if there is none of that name. */
opsift_dtype dtype_named(const char *name);

/* An opsift_factory's `create`, whose `user` is a python_call. It makes a NumPy array, which
 * becomes the tensor's `owner`, and to which the call holds the reference. */
bool ndarray_create(void *call, opsift_tensor *tensor);

/* An array over `tensor`, whose memory `base` keeps alive. */
PyObject *ndarray_view(const opsift_tensor *tensor, PyObject *base);

#endif
