#define IMPORTS_NUMPY
#include "ndarray.h"

#include "allocator.h"
#include "numpy_api.h"

#include <numpy/arrayscalars.h>

_Static_assert(sizeof(npy_intp) == sizeof(int64_t) && sizeof(long) == sizeof(int64_t),
               "NumPy's sizes and its long are taken for int64_t");

static const opsift_dtype BUILT_IN_DTYPES[] = {
    [NPY_BOOL] = OPSIFT_BOOL,        [NPY_BYTE] = OPSIFT_INT8,
    [NPY_UBYTE] = OPSIFT_UINT8,      [NPY_SHORT] = OPSIFT_INT16,
    [NPY_USHORT] = OPSIFT_UINT16,    [NPY_INT] = OPSIFT_INT32,
    [NPY_UINT] = OPSIFT_UINT32,      [NPY_LONG] = OPSIFT_INT64,
    [NPY_ULONG] = OPSIFT_UINT64,     [NPY_LONGLONG] = OPSIFT_INT64,
    [NPY_ULONGLONG] = OPSIFT_UINT64, [NPY_HALF] = OPSIFT_FLOAT16,
    [NPY_FLOAT] = OPSIFT_FLOAT32,    [NPY_DOUBLE] = OPSIFT_FLOAT64,
    [NPY_CFLOAT] = OPSIFT_COMPLEX64, [NPY_CDOUBLE] = OPSIFT_COMPLEX128,
};

bool ndarray_import(void) {
    return _import_array() == 0 && allocator_prepare();
}

bool is_ndarray(PyObject *object) {
    return PyArray_Check(object);
}

bool is_ndarray_with_dims(PyObject *object) {
    return PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) > 0;
}

bool is_numpy_scalar(PyObject *object) {
    return PyArray_IsScalar(object, Generic);
}

bool is_numpy_bool(PyObject *object) {
    return PyArray_IsScalar(object, Bool);
}

opsift_dtype dtype_named(const char *name) {
    for (opsift_dtype dtype = OPSIFT_BOOL; dtype < OPSIFT_DTYPE_COUNT; dtype++)
        if (strcmp(name, opsift_dtype_name(dtype)) == 0)
            return dtype;
    return OPSIFT_NO_DTYPE;
}

static bool read_descriptor(const struct python_call *call, const char *name,
                            PyArray_Descr *descriptor, opsift_dtype *dtype) {
    static const char package[] = "ml_dtypes."; /* whose types have PyTorch's names */
    *dtype = OPSIFT_NO_DTYPE;
    if ((size_t)descriptor->type_num < Py_ARRAY_LENGTH(BUILT_IN_DTYPES))
        *dtype = BUILT_IN_DTYPES[descriptor->type_num];
    else if (strncmp(descriptor->typeobj->tp_name, package, strlen(package)) == 0)
        *dtype = dtype_named(descriptor->typeobj->tp_name + strlen(package));
    if (!*dtype)
        return call_raise(call, PyExc_TypeError, "%s has the unsupported dtype %S", name,
                          descriptor);
    if (!PyArray_ISNBO(descriptor->byteorder))
        return call_raise(call, PyExc_TypeError, "%s has a %s-endian byte order (dtype %S)", name,
                          descriptor->byteorder == NPY_BIG ? "big" : "little", descriptor);
    return true;
}

bool ndarray_take_dtype(struct python_call *call, const char *name, PyObject *object,
                        opsift_dtype *dtype) {
    PyArray_Descr *descriptor;
    return PyArray_DescrConverter(object, &descriptor) && call_keep(call, (PyObject *)descriptor) &&
           read_descriptor(call, name, descriptor, dtype);
}

/* Borrowed. NumPy knows the names of ml_dtypes' types once that package is imported. */
static PyArray_Descr *descriptor_of(opsift_dtype dtype) {
    static PyArray_Descr *known[OPSIFT_DTYPE_COUNT];
    if (known[dtype])
        return known[dtype];
    PyObject *const name = PyUnicode_FromString(opsift_dtype_name(dtype));
    if (name && !PyArray_DescrConverter(name, &known[dtype]))
        PyErr_Format(PyExc_TypeError, "NumPy has no dtype %U; ml_dtypes may add it", name);
    Py_XDECREF(name);
    return known[dtype];
}

static bool check_not_masked(struct python_call *call, const char *name, PyObject *object) {
    /* No array is masked before numpy.ma is imported. */
    PyObject *const module = PyDict_GetItemString(PyImport_GetModuleDict(), "numpy.ma");
    if (!module)
        return true;
    PyObject *const type = call_keep(call, PyObject_GetAttrString(module, "MaskedArray"));
    const int is_masked = type ? PyObject_IsInstance(object, type) : -1;
    if (is_masked > 0)
        call_raise(call, PyExc_TypeError, "%s is a masked array, whose mask would be lost", name);
    return is_masked == 0;
}

static bool check_writable(const struct python_call *call, const char *name, PyArrayObject *array) {
    if (!PyArray_ISWRITEABLE(array))
        return call_raise(call, PyExc_ValueError, "%s is read-only", name);
    /* This gives NumPy's warning for arrays that are writable only for backward compatibility, such
     * as those of broadcast_arrays(). */
    return PyArray_FailUnlessWriteable(array, name) == 0;
}

static bool strides_are_whole_elements(PyArrayObject *array, size_t width) {
    size_t bits = 0;
    for (int dim = 0; dim < PyArray_NDIM(array); dim++)
        bits |= PyArray_DIM(array, dim) > 1 ? (size_t)PyArray_STRIDE(array, dim) : 0;
    return (bits & (width - 1)) == 0;
}

static bool view_array(struct python_call *call, PyArrayObject *array, size_t width,
                       opsift_tensor *tensor) {
    tensor->data = PyArray_DATA(array);
    tensor->ndim = PyArray_NDIM(array);
    tensor->shape = (const int64_t *)PyArray_DIMS(array);
    tensor->strides = (const int64_t *)PyArray_STRIDES(array);
    return call_add_tensor(call, tensor, __builtin_ctzl(width));
}

static bool take_scalar(struct python_call *call, const char *name, PyObject *object,
                        enum access access, opsift_tensor *tensor) {
    if (access == WRITE)
        return call_raise(call, PyExc_TypeError, "%s is a NumPy scalar, which is read-only", name);
    PyObject *const array = call_keep(call, PyArray_FromScalar(object, NULL));
    return array && ndarray_take(call, name, array, READ, tensor);
}

bool ndarray_take(struct python_call *call, const char *name, PyObject *object, enum access access,
                  opsift_tensor *tensor) {
    if (!PyArray_Check(object))
        return take_scalar(call, name, object, access, tensor);
    if (!PyArray_CheckExact(object) && !check_not_masked(call, name, object))
        return false;
    PyArrayObject *const array = (PyArrayObject *)object;
    *tensor = (opsift_tensor){0};
    if ((access == WRITE && !check_writable(call, name, array)) ||
        !read_descriptor(call, name, PyArray_DESCR(array), &tensor->dtype))
        return false;
    const size_t width = (size_t)PyArray_ITEMSIZE(array);
    if (strides_are_whole_elements(array, width))
        return view_array(call, array, width, tensor);

    /* The library's strides count elements. So an array whose strides are not whole elements, such
     * as one field of an array of packed records, has to be copied. */
    PyObject *const copy = call_keep(call, PyArray_NewCopy(array, NPY_KEEPORDER));
    return copy && (access == READ || call_defer_write(call, object, copy)) &&
           view_array(call, (PyArrayObject *)copy, width, tensor);
}

PyObject *ndarray_of_indices(PyObject *object) {
    PyArrayObject *array = (PyArrayObject *)PyArray_FROM_O(object);
    if (array && PyArray_SIZE(array) == 0)
        Py_SETREF(array, (PyArrayObject *)PyArray_Cast(array, NPY_INT64));
    return (PyObject *)array;
}

/* With no `data`, NumPy allocates it. */
static PyObject *new_array(const opsift_tensor *tensor, void *data) {
    PyArray_Descr *const descriptor = descriptor_of(tensor->dtype);
    if (!descriptor)
        return NULL;
    const npy_intp width = PyDataType_ELSIZE(descriptor);
    npy_intp strides[OPSIFT_MAX_DIMS];
    for (int dim = 0; dim < tensor->ndim; dim++)
        strides[dim] = tensor->strides ? tensor->strides[dim] * width : 0;
    Py_INCREF(descriptor);
    return PyArray_NewFromDescr(&PyArray_Type, descriptor, tensor->ndim,
                                (const npy_intp *)tensor->shape, tensor->strides ? strides : NULL,
                                data, data ? NPY_ARRAY_WRITEABLE : 0, NULL);
}

static PyObject *new_output(const opsift_tensor *tensor) {
    size_t bytes = opsift_dtype_size(tensor->dtype);
    for (int dim = 0; dim < tensor->ndim; dim++)
        bytes *= (size_t)tensor->shape[dim];
    if (bytes < OWN_ALLOCATOR_FROM_BYTES)
        return new_array(tensor, NULL);
    PyObject *const previous = allocator_enter();
    PyObject *array = previous ? new_array(tensor, NULL) : NULL;
    if (previous && !allocator_leave(previous))
        Py_CLEAR(array);
    return array;
}

bool ndarray_create(void *call, opsift_tensor *tensor) {
    call_retake_gil(call);
    PyObject *const array = call_keep(call, new_output(tensor));
    if (!array || !call_add_tensor(call, tensor, 0))
        return false;
    tensor->data = PyArray_DATA((PyArrayObject *)array);
    tensor->owner = array;
    call_release_gil_if_large(call);
    return true;
}

PyObject *ndarray_view(const opsift_tensor *tensor, PyObject *base) {
    PyObject *array = new_array(tensor, tensor->data);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(base)) < 0)
        Py_CLEAR(array);
    return array;
}
