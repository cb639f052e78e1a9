#include "array.h"

#include "array_pickle.h"
#include "array_values.h"
#include "dlpack.h"
#include "ndarray.h"

struct array {
    PyObject ob_base;
    opsift_tensor tensor;
    PyObject *base; /* keeps the memory alive; NULL if `tensor` owns it */
};

static struct array *as_array(PyObject *object) {
    return (struct array *)object;
}

PyObject *array_view(const opsift_tensor *tensor, PyObject *base) {
    struct array *const array = PyObject_New(struct array, &array_type);
    if (array) {
        array->tensor = *tensor;
        array->base = Py_XNewRef(base);
    }
    return (PyObject *)array;
}

PyObject *array_adopt(opsift_tensor *tensor) {
    PyObject *const array = array_view(tensor, NULL);
    if (array)
        tensor->owner = NULL;
    return array;
}

opsift_tensor array_tensor(PyObject *array) {
    opsift_tensor view = as_array(array)->tensor;
    view.owner = NULL;
    return view;
}

static void deallocate(PyObject *self) {
    opsift_free(&as_array(self)->tensor);
    Py_XDECREF(as_array(self)->base);
    PyObject_Free(self);
}

PyObject *array_copy(const opsift_tensor *tensor) {
    opsift_tensor copy = {0};
    const bool is_copied = opsift_clone(NULL, tensor, OPSIFT_PRESERVE_FORMAT, &copy) == OPSIFT_OK &&
                           opsift_synchronize(NULL, copy.device) == OPSIFT_OK;
    PyObject *const array =
        is_copied ? array_adopt(&copy) : PyErr_Format(PyExc_MemoryError, "%s", opsift_last_error());
    opsift_free(&copy);
    return array;
}

static PyObject *copy_of(PyObject *self, PyObject *Py_UNUSED(memo)) {
    return array_copy(&as_array(self)->tensor);
}

/* Hashes by identity, as PyTorch's tensors do. Python makes a type that defines comparisons
 * unhashable unless it also defines this. */
static Py_hash_t hash(PyObject *self) {
    return PyBaseObject_Type.tp_hash(self);
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    const opsift_tensor *const tensor = &as_array(self)->tensor;
    PyObject *shape = PyTuple_New(tensor->ndim);
    for (int dim = 0; shape && dim < tensor->ndim; dim++) {
        PyObject *const size = PyLong_FromLongLong(tensor->shape[dim]);
        if (size)
            PyTuple_SET_ITEM(shape, dim, size);
        else
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(opsift_dtype_name(as_array(self)->tensor.dtype));
}

static PyObject *represent(PyObject *self) {
    PyObject *const shape = get_shape(self, NULL);
    PyObject *const text =
        shape ? PyUnicode_FromFormat("<opsift.Array of %s, shape %R>",
                                     opsift_dtype_name(as_array(self)->tensor.dtype), shape)
              : NULL;
    Py_XDECREF(shape);
    return text;
}

static PyObject *device_pair(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    const struct dl_device device = dlpack_device(as_array(self)->tensor.device);
    return Py_BuildValue("(ii)", device.type, device.index);
}

/* Leaves `first` and `second` as they are for None. */
static bool read_pair(PyObject *pair, const char *name, int *first, int *second) {
    if (pair == Py_None || (PyTuple_Check(pair) && PyArg_ParseTuple(pair, "ii", first, second)))
        return true;
    PyErr_Format(PyExc_TypeError, "%s must be a pair of integers, not %R", name, pair);
    return false;
}

static PyObject *to_dlpack(PyObject *self, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    PyObject *stream = Py_None, *version = Py_None, *device = Py_None;
    const struct dl_device own = dlpack_device(as_array(self)->tensor.device);
    struct dl_device wanted = own;
    int major = 0, minor = 0, copies = false;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$OOOp:__dlpack__", names, &stream,
                                     &version, &device, &copies) ||
        !read_pair(version, "max_version", &major, &minor) ||
        !read_pair(device, "dl_device", &wanted.type, &wanted.index))
        return NULL;
    if (wanted.type != own.type || wanted.index != own.index)
        return PyErr_Format(PyExc_BufferError, "the array is not on device %R", device);
    if (own.type == DL_CPU && stream != Py_None)
        return PyErr_Format(PyExc_ValueError, "the CPU has no stream %R", stream);

    PyObject *const owner = copies ? copy_of(self, NULL) : Py_NewRef(self);
    if (!owner)
        return NULL;
    const opsift_tensor *const tensor = &as_array(owner)->tensor;
    PyObject *const capsule = major >= DL_MAJOR_VERSION
                                  ? dlpack_versioned_capsule(tensor, owner, copies ? DL_IS_COPY : 0)
                                  : dlpack_legacy_capsule(tensor, owner);
    Py_DECREF(owner);
    return capsule;
}

/* `dtype` is ignored, since NumPy casts the result to it afterwards. */
static PyObject *to_numpy(PyObject *self, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"dtype", "copy", NULL};
    PyObject *dtype;
    int copies = false;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O$p:__array__", names, &dtype, &copies))
        return NULL;
    if (as_array(self)->tensor.device.type != OPSIFT_CPU)
        return PyErr_Format(PyExc_TypeError, "the array is not on the CPU");
    PyObject *const owner = copies ? copy_of(self, NULL) : Py_NewRef(self);
    PyObject *const array = owner ? ndarray_view(&as_array(owner)->tensor, owner) : NULL;
    Py_XDECREF(owner);
    return array;
}

static PyMethodDef methods[] = {
    {"__dlpack__", (PyCFunction)(void (*)(void))to_dlpack, METH_VARARGS | METH_KEYWORDS,
     "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
     "A DLPack capsule that shares this array's memory."},
    {"__dlpack_device__", device_pair, METH_NOARGS,
     "__dlpack_device__($self, /)\n--\n\nDLPack's device type, and the device's index."},
    {"__array__", (PyCFunction)(void (*)(void))to_numpy, METH_VARARGS | METH_KEYWORDS,
     "__array__($self, /, dtype=None, *, copy=None)\n--\n\n"
     "A NumPy array that shares this array's memory."},
    {"item", array_item, METH_NOARGS, "item($self, /)\n--\n\nThe only element, as a number."},
    {"tolist", array_tolist, METH_NOARGS,
     "tolist($self, /)\n--\n\nThe elements, as nested lists of numbers."},
    {"__complex__", array_complex, METH_NOARGS, NULL},
    {"__copy__", copy_of, METH_NOARGS, NULL},
    {"__deepcopy__", copy_of, METH_O, NULL},
    {"__reduce__", array_reduce, METH_NOARGS, NULL},
    {"_from_bytes", array_from_bytes, METH_VARARGS | METH_CLASS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {.name = "shape", .get = get_shape, .doc = "The size of each dimension."},
    {.name = "dtype", .get = get_dtype, .doc = "PyTorch's name for the dtype, such as 'bfloat16'."},
    {0},
};

PyTypeObject array_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "opsift.Array",
    .tp_doc = "The result of a call on DLPack arrays. Give it to any from_dlpack, or to opsift.",
    .tp_basicsize = sizeof(struct array),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = deallocate,
    .tp_repr = represent,
    .tp_as_number = &array_as_number,
    .tp_richcompare = array_compare,
    .tp_hash = hash,
    .tp_methods = methods,
    .tp_getset = attributes,
};
