#include "subscript.h"

#include "copies.h"
#include "ndarray.h"
#include "tensors.h"

enum { NEW_AXIS = -1 };

/* One dimension of the view, as a slice of one of the input. */
struct slice {
    int source; /* that dimension, or NEW_AXIS */
    int64_t start, step;
};

struct key {
    bool changes_input; /* otherwise the view is the input itself */
    int next_source;
    opsift_tensor view;
    struct slice *slices;
    int64_t *shape, *strides; /* of the view */
};

/* ---- The items of a key ---------------------------------------------------------------------- */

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

/* Takes each index into its place in `indices`, and counts the dimensions that no item covers. */
static bool take_indices(struct python_call *call, PyObject *const *items, Py_ssize_t count,
                         opsift_tensor *indices, int *uncovered) {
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
    const int ndim = call->arguments.input->ndim;
    *uncovered = ndim - covered;
    if (ellipses > 1)
        return call_raise(call, PyExc_IndexError, "a key may have one '...', not %d", ellipses);
    return covered <= ndim ||
           call_raise(call, PyExc_IndexError, "%d dimensions are indexed, but input has %d",
                      covered, ndim);
}

/* ---- The view and the entries ---------------------------------------------------------------- */

static bool start_key(struct python_call *call, Py_ssize_t item_count) {
    const size_t room = (size_t)item_count + (size_t)call->arguments.input->ndim + 1;
    struct key *const key = call_allocate(call, sizeof *key);
    struct slice *const slices = key ? call_allocate(call, room * sizeof *slices) : NULL;
    int64_t *const shape = slices ? call_allocate(call, 2 * room * sizeof *shape) : NULL;
    opsift_tensor *const entries = shape ? call_allocate(call, room * sizeof *entries) : NULL;
    if (!entries)
        return false;
    *key = (struct key){.slices = slices, .shape = shape, .strides = shape + room};
    call->arguments.key = key;
    call->arguments.tensors = (struct tensor_list){entries, 0};
    return true;
}

static void add_entry(struct arguments *in, opsift_tensor entry) {
    in->tensors.items[in->tensors.count++] = entry;
}

static void add_colon(struct arguments *in) {
    add_entry(in, (opsift_tensor){0});
}

static void add_dim(struct key *key, struct slice slice, int64_t size) {
    key->slices[key->view.ndim] = slice;
    key->shape[key->view.ndim++] = size;
}

static void add_whole_dim(const struct arguments *in) {
    const int source = in->key->next_source++;
    add_dim(in->key, (struct slice){source, 0, 1}, in->input->shape[source]);
}

static void add_new_axis(struct key *key) {
    key->changes_input = true;
    add_dim(key, (struct slice){.source = NEW_AXIS}, 1);
}

static bool add_slice(struct arguments *in, PyObject *slice) {
    struct key *const key = in->key;
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return false;
    const int source = key->next_source++;
    const Py_ssize_t size = PySlice_AdjustIndices(in->input->shape[source], &start, &stop, step);
    /* A start or step that is never used may be anything, and must not enter an address. */
    add_dim(key, (struct slice){source, size > 0 ? start : 0, size > 1 ? step : 1}, size);
    key->changes_input |= size != in->input->shape[source] || step != 1;
    add_colon(in);
    return true;
}

static void add_index(struct arguments *in, opsift_tensor index) {
    static const int64_t one = 1;
    if (index.dtype != OPSIFT_BOOL) {
        add_whole_dim(in);
    } else if (index.ndim > 0) {
        for (int dim = 0; dim < index.ndim; dim++)
            add_whole_dim(in);
    } else { /* True or False is a mask over a new axis */
        add_new_axis(in->key);
        index.ndim = 1;
        index.shape = index.strides = &one;
    }
    add_entry(in, index);
}

/* The library wants one entry at least. And in NumPy '...' parts two indices even if it stands for
 * no dimension, which sends their shape to the front. An index into a new first axis does for both,
 * and changes nothing else. */
static bool needs_leading_index(PyObject *const *items, Py_ssize_t count, int uncovered) {
    bool has_index = false, is_parted = false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_parted && is_index(items[i]))
            return true;
        has_index |= is_index(items[i]);
        is_parted |= has_index && items[i] == Py_Ellipsis && uncovered == 0;
    }
    return !has_index;
}

static bool add_item(struct arguments *in, PyObject *item, const opsift_tensor *index,
                     int uncovered) {
    if (PySlice_Check(item))
        return add_slice(in, item);
    if (item == Py_None) {
        add_new_axis(in->key);
        add_colon(in);
    } else if (item == Py_Ellipsis) {
        for (int dim = 0; dim < uncovered; dim++) {
            add_whole_dim(in);
            add_colon(in);
        }
    } else {
        add_index(in, *index);
    }
    return true;
}

static bool take_key_items(struct python_call *call, PyObject *const *items, Py_ssize_t count) {
    static int64_t zero;
    if (count > 2L * OPSIFT_MAX_DIMS)
        return call_raise(call, PyExc_IndexError, "there are too many indices: %zd", count);
    struct arguments *const in = &call->arguments;
    opsift_tensor *const indices = call_allocate(call, (size_t)count * sizeof *indices);
    int uncovered;
    if (!indices || !take_indices(call, items, count, indices, &uncovered) ||
        !start_key(call, count))
        return false;
    if (needs_leading_index(items, count, uncovered)) {
        add_new_axis(in->key);
        add_entry(in, (opsift_tensor){.data = &zero, .dtype = OPSIFT_INT64, .is_number = true});
    }
    for (Py_ssize_t i = 0; i < count; i++)
        if (!add_item(in, items[i], &indices[i], uncovered))
            return false;
    while (in->key->next_source < in->input->ndim)
        add_whole_dim(in);
    return true;
}

/* The commonest key needs no view, and is its own entry. */
static bool take_lone_array(struct python_call *call, PyObject *array) {
    opsift_tensor *const index = call_allocate(call, sizeof *index);
    call->arguments.tensors = (struct tensor_list){index, 1};
    return index && take_index(call, array, index);
}

bool take_key(struct python_call *call, PyObject *object) {
    if (is_ndarray_with_dims(object))
        return take_lone_array(call, object);
    const bool lists_arrays =
        PyList_Check(object) && PyList_GET_SIZE(object) > 0 && is_array(PyList_GET_ITEM(object, 0));
    if (!PyTuple_Check(object) && !lists_arrays)
        return take_key_items(call, &object, 1);
    PyObject *const items = take_items(call, "indices", object);
    return items && take_key_items(call, PySequence_Fast_ITEMS(items), PyTuple_GET_SIZE(items));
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

const opsift_tensor *key_view(struct key *key, const opsift_tensor *tensor) {
    if (!key || !key->changes_input)
        return tensor;
    uint64_t offset = 0;
    for (int dim = 0; dim < key->view.ndim; dim++) {
        const struct slice slice = key->slices[dim];
        const uint64_t stride = slice.source == NEW_AXIS ? 0 : stride_of(tensor, slice.source);
        offset += (uint64_t)slice.start * stride * opsift_dtype_size(tensor->dtype);
        key->strides[dim] = (int64_t)((uint64_t)slice.step * stride);
    }
    key->view.data = tensor->data ? (char *)tensor->data + (int64_t)offset : NULL;
    key->view.dtype = tensor->dtype;
    key->view.device = tensor->device;
    key->view.shape = key->shape;
    key->view.strides = key->strides;
    return &key->view;
}
