/* Has NumPy take an output's memory from opsift_allocate(). The array owns it as usual. */
#ifndef OPSIFT_PYTHON_ALLOCATOR_H
#define OPSIFT_PYTHON_ALLOCATOR_H

#include "python_call.h"

/* Our memory is aligned to a cache line, and large blocks are reused. For a smaller output,
 * switching NumPy's allocator costs more than that gains. */
enum { OWN_ALLOCATOR_FROM_BYTES = 128 << 10 };

bool allocator_prepare(void);

/* Makes ours NumPy's current allocator, unless the program has set one of its own. Returns a new
 * reference to the previous one, which allocator_leave() restores and releases. */
PyObject *allocator_enter(void);
bool allocator_leave(PyObject *previous);

#endif
