#include "dlpack.h"

static const uint8_t CODES[OPSIFT_DTYPE_COUNT] = {
    [OPSIFT_BOOL] = DL_BOOL,
    [OPSIFT_UINT8] = DL_UINT,
    [OPSIFT_UINT16] = DL_UINT,
    [OPSIFT_UINT32] = DL_UINT,
    [OPSIFT_UINT64] = DL_UINT,
    [OPSIFT_INT8] = DL_INT,
    [OPSIFT_INT16] = DL_INT,
    [OPSIFT_INT32] = DL_INT,
    [OPSIFT_INT64] = DL_INT,
    [OPSIFT_FLOAT16] = DL_FLOAT,
    [OPSIFT_BFLOAT16] = DL_BFLOAT,
    [OPSIFT_FLOAT32] = DL_FLOAT,
    [OPSIFT_FLOAT64] = DL_FLOAT,
    [OPSIFT_COMPLEX32] = DL_COMPLEX,
    [OPSIFT_COMPLEX64] = DL_COMPLEX,
    [OPSIFT_COMPLEX128] = DL_COMPLEX,
    [OPSIFT_FLOAT8_E4M3FN] = DL_FLOAT8_E4M3FN,
    [OPSIFT_FLOAT8_E4M3FNUZ] = DL_FLOAT8_E4M3FNUZ,
    [OPSIFT_FLOAT8_E5M2] = DL_FLOAT8_E5M2,
    [OPSIFT_FLOAT8_E5M2FNUZ] = DL_FLOAT8_E5M2FNUZ,
    [OPSIFT_FLOAT8_E8M0FNU] = DL_FLOAT8_E8M0FNU,
};

static struct dl_dtype dlpack_dtype(opsift_dtype dtype) {
    return (struct dl_dtype){CODES[dtype], (uint8_t)(8 * opsift_dtype_size(dtype)), .lanes = 1};
}

struct dl_device dlpack_device(opsift_device device) {
    return (struct dl_device){device.type == OPSIFT_CPU ? DL_CPU : DL_CUDA, device.index};
}

/* ---- From a producer ------------------------------------------------------------------------- */

static PyObject *export_method, *negation_method, *newest_version;
static PyObject *export_keywords, *legacy_keywords;

bool dlpack_prepare(void) {
    export_method = PyUnicode_InternFromString("__dlpack__");
    negation_method = export_method ? PyUnicode_InternFromString("is_neg") : NULL;
    legacy_keywords = negation_method ? Py_BuildValue("(s)", "stream") : NULL;
    export_keywords = legacy_keywords ? Py_BuildValue("(ss)", "stream", "max_version") : NULL;
    newest_version =
        export_keywords ? Py_BuildValue("(ii)", DL_MAJOR_VERSION, DL_MINOR_VERSION) : NULL;
    return newest_version;
}

bool is_dlpack_producer(PyObject *object) {
    return PyObject_HasAttr(object, export_method);
}

/* PyTorch exports a lazily negated view as the memory under it, with the wrong signs. */
static bool check_not_negated(struct python_call *call, const char *name, PyObject *producer) {
    if (!PyObject_HasAttr(producer, negation_method))
        return true;
    PyObject *const answer = call_keep(call, PyObject_CallMethodNoArgs(producer, negation_method));
    if (answer == Py_True)
        return call_raise(call, PyExc_ValueError, "%s is a negative view; use resolve_neg()", name);
    return answer;
}

/* A producer may refuse to export, as PyTorch does for a tensor that requires grad. This replaces
 * its exception by a ValueError that names the argument. */
static void reword_refusal(const struct python_call *call, const char *name) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    call_raise(call, PyExc_ValueError, "%s cannot be shared through DLPack: %S", name, error);
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
}

/* stream=None asks the producer to order its work before the default stream, which is that of the
 * call's context. It must be spelled out: left out, PyTorch takes it for "do not wait". */
static PyObject *request_capsule(struct python_call *call, const char *name, PyObject *producer) {
    PyObject *const arguments[] = {producer, Py_None, newest_version};
    PyObject *capsule = PyObject_VectorcallMethod(export_method, arguments, 1, export_keywords);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear(); /* a producer from before DLPack 1.0 has no max_version */
        capsule = PyObject_VectorcallMethod(export_method, arguments, 1, legacy_keywords);
    }
    if (!capsule &&
        (PyErr_ExceptionMatches(PyExc_BufferError) || PyErr_ExceptionMatches(PyExc_RuntimeError)))
        reword_refusal(call, name);
    return call_keep(call, capsule);
}

static bool read_dtype(const struct python_call *call, const char *name, struct dl_dtype given,
                       opsift_dtype *dtype) {
    for (*dtype = OPSIFT_BOOL; *dtype < OPSIFT_DTYPE_COUNT; ++*dtype)
        if (CODES[*dtype] == given.code && dlpack_dtype(*dtype).bits == given.bits &&
            given.lanes == 1)
            return true;
    return call_raise(call, PyExc_TypeError,
                      "%s has an unsupported dtype: DLPack code %d, %d bits, %d lanes", name,
                      given.code, given.bits, given.lanes);
}

static bool read_device(const struct python_call *call, const char *name, struct dl_device given,
                        opsift_device *device) {
    switch (given.type) {
    case DL_CPU:
    case DL_PINNED_BY_CUDA: *device = (opsift_device){OPSIFT_CPU, 0}; return true;
    case DL_CUDA: *device = (opsift_device){OPSIFT_CUDA, given.index}; return true;
    default:
        return call_raise(call, PyExc_ValueError, "%s is on an unsupported device: DLPack type %d",
                          name, given.type);
    }
}

static bool read_tensor(struct python_call *call, const char *name, const struct dl_tensor *given,
                        opsift_tensor *tensor) {
    if (given->ndim < 0 || given->ndim > OPSIFT_MAX_DIMS)
        return call_raise(call, PyExc_ValueError, "%s has %d dimensions, and the limit is %d", name,
                          given->ndim, OPSIFT_MAX_DIMS);
    *tensor = (opsift_tensor){.data = given->data ? (char *)given->data + given->byte_offset : NULL,
                              .ndim = given->ndim,
                              .shape = given->shape,
                              .strides = given->strides};
    return read_dtype(call, name, given->dtype, &tensor->dtype) &&
           read_device(call, name, given->device, &tensor->device) &&
           call_add_tensor(call, tensor, 0);
}

static bool read_versioned(struct python_call *call, const char *name,
                           const struct dl_versioned *given, enum access access,
                           opsift_tensor *tensor) {
    if (given->major != DL_MAJOR_VERSION)
        return call_raise(call, PyExc_ValueError, "%s comes in the unsupported DLPack version %u",
                          name, given->major);
    if (access == WRITE && given->flags & DL_READ_ONLY)
        return call_raise(call, PyExc_ValueError, "%s is read-only", name);
    if (access == WRITE && given->flags & DL_IS_COPY)
        return call_raise(call, PyExc_ValueError, "%s exports a copy, so it cannot be written",
                          name);
    return read_tensor(call, name, &given->tensor, tensor);
}

/* A consumer normally renames the capsule and takes over the tensor. Here the call just keeps the
 * capsule, whose own destructor releases the tensor afterwards. */
bool dlpack_take(struct python_call *call, const char *name, PyObject *producer, enum access access,
                 opsift_tensor *tensor) {
    PyObject *const capsule =
        check_not_negated(call, name, producer) ? request_capsule(call, name, producer) : NULL;
    if (!capsule)
        return false;
    if (PyCapsule_IsValid(capsule, DL_VERSIONED_NAME))
        return read_versioned(call, name, PyCapsule_GetPointer(capsule, DL_VERSIONED_NAME), access,
                              tensor);
    if (!PyCapsule_IsValid(capsule, DL_LEGACY_NAME))
        return call_raise(call, PyExc_TypeError, "%s.__dlpack__() gave %R, not an unused capsule",
                          name, capsule);
    if (access == WRITE)
        return call_raise(call, PyExc_ValueError,
                          "%s counts as read-only: DLPack before 1.0 cannot say otherwise", name);
    const struct dl_legacy *const given = PyCapsule_GetPointer(capsule, DL_LEGACY_NAME);
    return read_tensor(call, name, &given->tensor, tensor);
}

/* ---- To a consumer --------------------------------------------------------------------------- */

/* Consumers call this on any thread, and even after the interpreter has gone. */
static void release(void *managed, PyObject *owner) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(owner);
        PyGILState_Release(state);
    }
    free(managed);
}

static void release_legacy(struct dl_legacy *self) {
    release(self, self->manager);
}

static void release_versioned(struct dl_versioned *self) {
    release(self, self->manager);
}

static void release_if_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DL_LEGACY_NAME))
        release_legacy(PyCapsule_GetPointer(capsule, DL_LEGACY_NAME));
    else if (PyCapsule_IsValid(capsule, DL_VERSIONED_NAME))
        release_versioned(PyCapsule_GetPointer(capsule, DL_VERSIONED_NAME));
}

static struct dl_tensor dlpack_tensor(const opsift_tensor *tensor) {
    return (struct dl_tensor){.data = tensor->data,
                              .device = dlpack_device(tensor->device),
                              .ndim = tensor->ndim,
                              .dtype = dlpack_dtype(tensor->dtype),
                              .shape = tensor->shape,
                              .strides = tensor->strides};
}

static PyObject *new_capsule(const char *name, const void *managed, size_t bytes, PyObject *owner) {
    void *const copy = malloc(bytes);
    if (!copy)
        return PyErr_NoMemory();
    PyObject *const capsule = PyCapsule_New(memcpy(copy, managed, bytes), name, release_if_unused);
    if (capsule)
        Py_INCREF(owner);
    else
        free(copy);
    return capsule;
}

PyObject *dlpack_legacy_capsule(const opsift_tensor *tensor, PyObject *owner) {
    const struct dl_legacy managed = {dlpack_tensor(tensor), owner, release_legacy};
    return new_capsule(DL_LEGACY_NAME, &managed, sizeof managed, owner);
}

PyObject *dlpack_versioned_capsule(const opsift_tensor *tensor, PyObject *owner, uint64_t flags) {
    const struct dl_versioned managed = {.major = DL_MAJOR_VERSION,
                                         .minor = DL_MINOR_VERSION,
                                         .manager = owner,
                                         .release = release_versioned,
                                         .flags = flags,
                                         .tensor = dlpack_tensor(tensor)};
    return new_capsule(DL_VERSIONED_NAME, &managed, sizeof managed, owner);
}
