/* A call's outputs as Python objects. */
#ifndef OPSIFT_PYTHON_RESULTS_H
#define OPSIFT_PYTHON_RESULTS_H

#include "python_call.h"

bool results_prepare(void);

/* Has new outputs made as NumPy arrays, unless an argument came through DLPack. */
void results_begin(struct python_call *call);

/* What the function returns, once the library has succeeded. */
PyObject *results_build(struct python_call *call);

/* Frees the outputs that no Python object has taken over. */
void results_end(struct python_call *call);

#endif
