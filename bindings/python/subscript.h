/* Translates what goes between the brackets of x[...], by NumPy's rules, for opsift_index().
 *
 * That function takes no slices or new axes, so those are applied first, to make a view of x. Each
 * item then becomes an entry of its index list: an index tensor, or an empty one that stands for
 * ':'. For example, x[1:3, None, rows] becomes the view x[1:3, None, :] with the entries
 * (:, :, rows). */
#ifndef OPSIFT_PYTHON_SUBSCRIPT_H
#define OPSIFT_PYTHON_SUBSCRIPT_H

#include "python_call.h"

struct subscript {
    struct tensor_list entries; /* first, so that the struct can be read as a tensor_list */
    struct slicing *slicing;    /* how to make the view; NULL if the subscript is a lone array */
};

/* Fills a zeroed `subscript` from input[object]. A list of arrays counts as a tuple, since
 * PyTorch's index_put takes one. */
bool take_subscript(struct python_call *call, PyObject *object, const opsift_tensor *input,
                    struct subscript *subscript);

/* The view of `tensor` that the entries index. `tensor` has the shape of the input. The view lasts
 * as long as the call, and making it needs no GIL. */
const opsift_tensor *subscript_view(const struct subscript *subscript, const opsift_tensor *tensor);

#endif
