#include "subscript.h"

#include "copies.h"
#include "ndarray.h"
#include "tensors.h"

enum { NEW_AXIS = -1 };

/* Where one dimension of the view comes from. */
struct slice {
    int source; /* a dimension of the input, or NEW_AXIS */
    int64_t start, step;
};

struct slicing {
    const opsift_tensor *input;
    bool changes_input; /* otherwise the view is the input itself */
    int next_source;    /* the first dimension of the input that the view does not have yet */
    opsift_tensor view;
    struct slice *slices;
    int64_t *shape, *strides; /* of the view */
};

/* ---- The items of a subscript ---------------------------------------------------------------- */

static bool is_index(PyObject *item) {
    return !PySlice_Check(item) && item != Py_Ellipsis && item != Py_None;
}

static bool take_plain_integer(struct python_call *call, PyObject *item, opsift_tensor *index) {
    *index = (opsift_tensor){
        .data = call_allocate(call, sizeof(int64_t)), .dtype = OPSIFT_INT64, .is_number = true};
    return index->data && take_integer(call, "index", item, index->data);
}

static bool take_index(struct python_call *call, PyObject *item, opsift_tensor *index) {
    if (!is_array(item)) {
        if (!PyBool_Check(item) && !is_numpy_bool(item) && !PySequence_Check(item))
            return take_plain_integer(call, item, index);
        item = call_keep(call, ndarray_of_indices(item));
    }
    return item && take_array(call, "index", item, READ, index) &&
           widen_unless_int32(call, "index", index);
}

/* Converts each item that is an index into the same position of `indices`. `*uncovered` gets how
 * many of the input's `ndim` dimensions no item addresses: those that '...' stands for. */
static bool take_indices(struct python_call *call, PyObject *const *items, Py_ssize_t count,
                         int ndim, opsift_tensor *indices, int *uncovered) {
    int covered = 0, ellipses = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        ellipses += items[i] == Py_Ellipsis;
        covered += PySlice_Check(items[i]);
        if (!is_index(items[i]))
            continue;
        if (!take_index(call, items[i], &indices[i]))
            return false;
        covered += indices[i].dtype == OPSIFT_BOOL ? indices[i].ndim : 1;
    }
    *uncovered = ndim - covered;
    if (ellipses > 1)
        return call_raise(call, PyExc_IndexError, "a key may have one '...', not %d", ellipses);
    return covered <= ndim ||
           call_raise(call, PyExc_IndexError, "%d dimensions are indexed, but input has %d",
                      covered, ndim);
}

/* ---- The view and the entries ---------------------------------------------------------------- */

static bool start_subscript(struct python_call *call, Py_ssize_t item_count,
                            const opsift_tensor *input, struct subscript *subscript) {
    const size_t room = (size_t)item_count + (size_t)input->ndim + 1;
    struct slicing *const slicing = call_allocate(call, sizeof *slicing);
    struct slice *const slices = slicing ? call_allocate(call, room * sizeof *slices) : NULL;
    int64_t *const shape = slices ? call_allocate(call, 2 * room * sizeof *shape) : NULL;
    opsift_tensor *const entries = shape ? call_allocate(call, room * sizeof *entries) : NULL;
    if (!entries)
        return false;
    *slicing =
        (struct slicing){.input = input, .slices = slices, .shape = shape, .strides = shape + room};
    *subscript = (struct subscript){.entries = {entries, 0}, .slicing = slicing};
    return true;
}

static void add_entry(struct subscript *subscript, opsift_tensor entry) {
    subscript->entries.items[subscript->entries.count++] = entry;
}

static void add_colon(struct subscript *subscript) {
    add_entry(subscript, (opsift_tensor){0});
}

static void add_dim(struct slicing *slicing, struct slice slice, int64_t size) {
    slicing->slices[slicing->view.ndim] = slice;
    slicing->shape[slicing->view.ndim++] = size;
}

static void add_whole_dim(struct slicing *slicing) {
    const int source = slicing->next_source++;
    add_dim(slicing, (struct slice){source, 0, 1}, slicing->input->shape[source]);
}

static void add_new_axis(struct slicing *slicing) {
    slicing->changes_input = true;
    add_dim(slicing, (struct slice){.source = NEW_AXIS}, 1);
}

static bool add_slice(struct subscript *subscript, PyObject *slice) {
    struct slicing *const slicing = subscript->slicing;
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return false;
    const int source = slicing->next_source++;
    const Py_ssize_t size =
        PySlice_AdjustIndices(slicing->input->shape[source], &start, &stop, step);
    /* The start of an empty slice, and the step of a slice of one element, may be far out of range.
     * They are replaced so that they cannot overflow an offset or a stride. */
    add_dim(slicing, (struct slice){source, size > 0 ? start : 0, size > 1 ? step : 1}, size);
    slicing->changes_input |= size != slicing->input->shape[source] || step != 1;
    add_colon(subscript);
    return true;
}

static void add_index(struct subscript *subscript, opsift_tensor index) {
    static const int64_t one = 1;
    if (index.dtype != OPSIFT_BOOL) {
        add_whole_dim(subscript->slicing);
    } else if (index.ndim > 0) {
        for (int dim = 0; dim < index.ndim; dim++)
            add_whole_dim(subscript->slicing);
    } else { /* True or False is a mask over a new axis */
        add_new_axis(subscript->slicing);
        index.ndim = 1;
        index.shape = index.strides = &one;
    }
    add_entry(subscript, index);
}

/* Whether to index x[None][0, ...] in place of x[...]. That extra index picks the same elements,
 * and serves two cases:
 * - The subscript has no index, but the library needs at least one.
 * - A '...' that stands for no dimension lies between two indices. NumPy still counts them as
 *   separated, and so moves their dimensions to the front of the result. The library would see them
 *   as adjacent; the extra index in front makes it move them too. */
static bool needs_leading_index(PyObject *const *items, Py_ssize_t count, int uncovered) {
    bool has_index = false, is_separated = false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_separated && is_index(items[i]))
            return true;
        has_index |= is_index(items[i]);
        is_separated |= has_index && items[i] == Py_Ellipsis && uncovered == 0;
    }
    return !has_index;
}

static bool add_item(struct subscript *subscript, PyObject *item, const opsift_tensor *index,
                     int uncovered) {
    if (PySlice_Check(item))
        return add_slice(subscript, item);
    if (item == Py_None) {
        add_new_axis(subscript->slicing);
        add_colon(subscript);
    } else if (item == Py_Ellipsis) {
        for (int dim = 0; dim < uncovered; dim++) {
            add_whole_dim(subscript->slicing);
            add_colon(subscript);
        }
    } else {
        add_index(subscript, *index);
    }
    return true;
}

static bool take_subscript_items(struct python_call *call, PyObject *const *items, Py_ssize_t count,
                                 const opsift_tensor *input, struct subscript *subscript) {
    static int64_t zero;
    if (count > 2L * OPSIFT_MAX_DIMS)
        return call_raise(call, PyExc_IndexError, "there are too many indices: %zd", count);
    opsift_tensor *const indices = call_allocate(call, (size_t)count * sizeof *indices);
    int uncovered;
    if (!indices || !take_indices(call, items, count, input->ndim, indices, &uncovered) ||
        !start_subscript(call, count, input, subscript))
        return false;
    if (needs_leading_index(items, count, uncovered)) {
        add_new_axis(subscript->slicing);
        add_entry(subscript,
                  (opsift_tensor){.data = &zero, .dtype = OPSIFT_INT64, .is_number = true});
    }
    for (Py_ssize_t i = 0; i < count; i++)
        if (!add_item(subscript, items[i], &indices[i], uncovered))
            return false;
    while (subscript->slicing->next_source < input->ndim)
        add_whole_dim(subscript->slicing);
    return true;
}

/* x[array], the commonest subscript, needs no view and has one entry. */
static bool take_lone_array(struct python_call *call, PyObject *array,
                            struct subscript *subscript) {
    opsift_tensor *const index = call_allocate(call, sizeof *index);
    subscript->entries = (struct tensor_list){index, 1};
    return index && take_index(call, array, index);
}

bool take_subscript(struct python_call *call, PyObject *object, const opsift_tensor *input,
                    struct subscript *subscript) {
    if (is_ndarray_with_dims(object))
        return take_lone_array(call, object, subscript);
    const bool lists_arrays =
        PyList_Check(object) && PyList_GET_SIZE(object) > 0 && is_array(PyList_GET_ITEM(object, 0));
    if (!PyTuple_Check(object) && !lists_arrays)
        return take_subscript_items(call, &object, 1, input, subscript);
    PyObject *const items = take_items(call, "indices", object);
    return items && take_subscript_items(call, PySequence_Fast_ITEMS(items),
                                         PyTuple_GET_SIZE(items), input, subscript);
}

/* Unsigned, since the library has yet to check that the sizes and strides do not overflow. */
static uint64_t stride_of(const opsift_tensor *tensor, int dim) {
    if (tensor->strides)
        return (uint64_t)tensor->strides[dim];
    uint64_t stride = 1;
    for (int inner = dim + 1; inner < tensor->ndim; inner++)
        stride *= (uint64_t)tensor->shape[inner];
    return stride;
}

const opsift_tensor *subscript_view(const struct subscript *subscript,
                                    const opsift_tensor *tensor) {
    struct slicing *const slicing = subscript->slicing;
    if (!slicing || !slicing->changes_input)
        return tensor;
    uint64_t offset = 0;
    for (int dim = 0; dim < slicing->view.ndim; dim++) {
        const struct slice slice = slicing->slices[dim];
        const uint64_t stride = slice.source == NEW_AXIS ? 0 : stride_of(tensor, slice.source);
        offset += (uint64_t)slice.start * stride * opsift_dtype_size(tensor->dtype);
        slicing->strides[dim] = (int64_t)((uint64_t)slice.step * stride);
    }
    slicing->view.data = tensor->data ? (char *)tensor->data + (int64_t)offset : NULL;
    slicing->view.dtype = tensor->dtype;
    slicing->view.device = tensor->device;
    slicing->view.shape = slicing->shape;
    slicing->view.strides = slicing->strides;
    return &slicing->view;
}
