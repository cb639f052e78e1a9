/* The values of an opsift.Array, as Python asks for them: its truth, numbers and comparisons. NumPy
 * works them out. */
#ifndef OPSIFT_PYTHON_ARRAY_VALUES_H
#define OPSIFT_PYTHON_ARRAY_VALUES_H

#include "python_call.h"

extern PyNumberMethods array_as_number;

PyObject *array_compare(PyObject *self, PyObject *other, int operation);

PyObject *array_item(PyObject *self, PyObject *unused);
PyObject *array_tolist(PyObject *self, PyObject *unused);
PyObject *array_complex(PyObject *self, PyObject *unused);

#endif
