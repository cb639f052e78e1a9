#include "python_call.h"

/* A smaller call is over before another thread could make use of the GIL. */
enum { RELEASE_GIL_FROM_ELEMENTS = 1 << 16 };

/* The least that is taken from the heap at a time, once the arena is full. */
enum { ARENA_BLOCK_BYTES = 32 << 10 };

struct reference {
    struct reference *next;
    PyObject *object;
    PyObject *original; /* borrowed; set if `object` is a copy that is written in its place */
};

struct block {
    struct block *next;
    _Alignas(max_align_t) char bytes[];
};

void python_call_begin(struct python_call *call, const char *name, enum returns returns) {
    memset(call, 0, offsetof(struct python_call, arena));
    call->name = name;
    call->returns = returns;
    call->unused = call->arena;
    call->end = call->arena + sizeof call->arena;
}

void python_call_end(struct python_call *call) {
    for (const struct reference *kept = call->references; kept; kept = kept->next)
        Py_DECREF(kept->object);
    while (call->blocks) {
        struct block *const block = call->blocks;
        call->blocks = block->next;
        PyMem_Free(block);
    }
}

static bool add_block(struct python_call *call, size_t bytes) {
    struct block *const block = PyMem_Malloc(sizeof *block + bytes);
    if (!block) {
        PyErr_NoMemory();
        return false;
    }
    block->next = call->blocks;
    call->blocks = block;
    call->unused = block->bytes;
    call->end = block->bytes + bytes;
    return true;
}

void *call_allocate(struct python_call *call, size_t bytes) {
    bytes += -bytes % _Alignof(max_align_t);
    if (bytes > (size_t)(call->end - call->unused) &&
        !add_block(call, Py_MAX(bytes, ARENA_BLOCK_BYTES)))
        return NULL;
    call->unused += bytes;
    return call->unused - bytes;
}

PyObject *call_keep(struct python_call *call, PyObject *object) {
    struct reference *const kept = object ? call_allocate(call, sizeof *kept) : NULL;
    if (!kept) {
        Py_XDECREF(object);
        return NULL;
    }
    *kept = (struct reference){.next = call->references, .object = object};
    call->references = kept;
    return object;
}

bool call_defer_write(struct python_call *call, PyObject *original, PyObject *copy) {
    if (!call_keep(call, Py_NewRef(copy)))
        return false;
    call->references->original = original;
    return true;
}

bool call_write_back(const struct python_call *call) {
    for (const struct reference *kept = call->references; kept; kept = kept->next)
        if (kept->original && PyObject_SetItem(kept->original, Py_Ellipsis, kept->object) < 0)
            return false;
    return true;
}

bool call_add_tensor(struct python_call *call, opsift_tensor *tensor, int stride_shift) {
    const int ndim = tensor->ndim;
    int64_t *const shape = call_allocate(call, 2 * (size_t)ndim * sizeof *shape);
    if (!shape)
        return false;
    int64_t *const strides = shape + ndim;
    uint64_t elements = 1;
    for (int dim = 0; dim < ndim; dim++) {
        shape[dim] = tensor->shape[dim];
        elements *= (uint64_t)shape[dim];
        if (tensor->strides)
            strides[dim] = tensor->strides[dim] >> stride_shift;
    }
    tensor->shape = shape;
    tensor->strides = tensor->strides ? strides : NULL;
    call->elements += elements;
    if (tensor->device.type != OPSIFT_CPU)
        call->device = tensor->device;
    return true;
}

void call_release_gil_if_large(struct python_call *call) {
    if (call->elements >= RELEASE_GIL_FROM_ELEMENTS || call->device.type != OPSIFT_CPU)
        call->released_thread = PyEval_SaveThread();
}

void call_retake_gil(struct python_call *call) {
    if (call->released_thread)
        PyEval_RestoreThread(call->released_thread);
    call->released_thread = NULL;
}

bool call_raise(const struct python_call *call, PyObject *type, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *const message = PyUnicode_FromFormatV(format, values);
    va_end(values);
    if (message)
        PyErr_Format(type, "%s: %U", call->name, message);
    Py_XDECREF(message);
    return false;
}

static PyObject *exception_for(opsift_status status) {
    switch (status) {
    case OPSIFT_ERROR_PARAMETER:
    case OPSIFT_ERROR_VALUE: return PyExc_ValueError;
    case OPSIFT_ERROR_TYPE: return PyExc_TypeError;
    case OPSIFT_ERROR_INDEX: return PyExc_IndexError;
    case OPSIFT_ERROR_MEMORY: return PyExc_MemoryError;
    case OPSIFT_ERROR_UNSUPPORTED: return PyExc_NotImplementedError;
    default: return PyExc_RuntimeError;
    }
}

bool call_raise_status(const struct python_call *call, opsift_status status) {
    if (call->refusal)
        return call_raise(call, exception_for(status), "%s", call->refusal);
    /* Where NumPy could not make an output, its own exception says why. */
    if (!PyErr_Occurred())
        PyErr_SetString(exception_for(status), opsift_last_error());
    return false;
}
