/* Has NumPy take an output's memory from opsift_allocate(). The array owns it as usual. */
#ifndef OPSIFT_PYTHON_ALLOCATOR_H
#define OPSIFT_PYTHON_ALLOCATOR_H

#include "python_call.h"

/* For a smaller output, the change of allocator costs more than alignment and reuse gain. */
enum { OWN_ALLOCATOR_FROM_BYTES = 128 << 10 };

bool allocator_prepare(void);

/* Returns what allocator_leave() takes over. An allocator that the program has set stays. */
PyObject *allocator_enter(void);
bool allocator_leave(PyObject *previous);

#endif
