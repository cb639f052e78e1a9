/* What goes between the brackets of x[key], by NumPy's rules. Its slices and new axes make a view
 * of x, and the rest become the entries of opsift_index() on that view. */
#ifndef OPSIFT_PYTHON_SUBSCRIPT_H
#define OPSIFT_PYTHON_SUBSCRIPT_H

#include "python_call.h"

/* Sets the call's `key` and `tensors`. It needs the `input`. A list of arrays counts as a tuple, as
 * PyTorch's index_put takes one. */
bool take_key(struct python_call *call, PyObject *object);

/* The view of `tensor`, which has the shape of the input. It lasts as long as the call, and needs
 * no GIL. A NULL `key` leaves `tensor` whole. */
const opsift_tensor *key_view(struct key *key, const opsift_tensor *tensor);

#endif
