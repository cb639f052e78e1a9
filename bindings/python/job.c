#include "job.h"

/* A smaller call is over before another thread could make use of the GIL. */
enum { LARGE_ELEMENTS = 1 << 16 };

enum { BLOCK_BYTES = 32 << 10 };

struct reference {
    struct reference *next;
    PyObject *object;
    PyObject *original; /* borrowed; set if `object` is a copy that is written in its place */
};

struct block {
    struct block *next;
    _Alignas(max_align_t) char bytes[];
};

void job_begin(struct job *job, const char *name, enum returns returns) {
    memset(job, 0, offsetof(struct job, arena));
    job->name = name;
    job->returns = returns;
    job->arguments.dim = OPSIFT_ALL_DIMS;
    job->unused = job->arena;
    job->end = job->arena + sizeof job->arena;
}

void job_end(struct job *job) {
    for (const struct reference *kept = job->references; kept; kept = kept->next)
        Py_DECREF(kept->object);
    while (job->blocks) {
        struct block *const block = job->blocks;
        job->blocks = block->next;
        PyMem_Free(block);
    }
}

static bool add_block(struct job *job, size_t bytes) {
    struct block *const block = PyMem_Malloc(sizeof *block + bytes);
    if (!block) {
        PyErr_NoMemory();
        return false;
    }
    block->next = job->blocks;
    job->blocks = block;
    job->unused = block->bytes;
    job->end = block->bytes + bytes;
    return true;
}

void *job_allocate(struct job *job, size_t bytes) {
    bytes += -bytes % _Alignof(max_align_t);
    if (bytes > (size_t)(job->end - job->unused) && !add_block(job, Py_MAX(bytes, BLOCK_BYTES)))
        return NULL;
    job->unused += bytes;
    return job->unused - bytes;
}

PyObject *job_keep(struct job *job, PyObject *object) {
    struct reference *const kept = object ? job_allocate(job, sizeof *kept) : NULL;
    if (!kept) {
        Py_XDECREF(object);
        return NULL;
    }
    *kept = (struct reference){.next = job->references, .object = object};
    job->references = kept;
    return object;
}

bool job_defer_write(struct job *job, PyObject *original, PyObject *copy) {
    if (!job_keep(job, Py_NewRef(copy)))
        return false;
    job->references->original = original;
    return true;
}

bool job_write_back(const struct job *job) {
    for (const struct reference *kept = job->references; kept; kept = kept->next)
        if (kept->original && PyObject_SetItem(kept->original, Py_Ellipsis, kept->object) < 0)
            return false;
    return true;
}

bool job_adopt(struct job *job, opsift_tensor *tensor, int stride_shift) {
    const int ndim = tensor->ndim;
    int64_t *const shape = job_allocate(job, 2 * (size_t)ndim * sizeof *shape);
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
    job->elements += elements;
    if (tensor->device.type != OPSIFT_CPU)
        job->device = tensor->device;
    return true;
}

void job_release_gil_if_large(struct job *job) {
    if (job->elements >= LARGE_ELEMENTS || job->device.type != OPSIFT_CPU)
        job->released_thread = PyEval_SaveThread();
}

void job_retake_gil(struct job *job) {
    if (job->released_thread)
        PyEval_RestoreThread(job->released_thread);
    job->released_thread = NULL;
}

bool job_raise(const struct job *job, PyObject *type, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *const message = PyUnicode_FromFormatV(format, values);
    va_end(values);
    if (message)
        PyErr_Format(type, "%s: %U", job->name, message);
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

bool job_raise_status(const struct job *job, opsift_status status) {
    if (job->refusal)
        return job_raise(job, exception_for(status), "%s", job->refusal);
    /* Where NumPy could not make an output, its own exception says why. */
    if (!PyErr_Occurred())
        PyErr_SetString(exception_for(status), opsift_last_error());
    return false;
}
