/* NumPy's C interface, whose table of functions all files share. One defines IMPORTS_NUMPY. */
#ifndef OPSIFT_PYTHON_NUMPY_API_H
#define OPSIFT_PYTHON_NUMPY_API_H

#include "python_call.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL opsift_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#endif
