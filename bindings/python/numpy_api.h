/* NumPy's C interface. All files share one table of its functions, which is defined in the one file
 * that sets IMPORTS_NUMPY before including this. */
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
