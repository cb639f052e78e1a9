/* The state of one call from Python: its arguments as the library takes them, its outputs, and the
 * memory and references to release when it ends.
 *
 * Throughout the extension, false or NULL means that a Python exception is set. */
#ifndef OPSIFT_PYTHON_CALL_H
#define OPSIFT_PYTHON_CALL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <opsift.h>

enum { MAX_OUTPUTS = 4, ARENA_BYTES = 4096 };

/* Room for the largest `struct arguments` in functions/. Every call has to zero it. */
enum { MAX_ARGUMENTS_BYTES = 96 };

enum access { READ, WRITE };

/* How a function returns its outputs. A lone output is never put in a tuple. */
enum returns {
    RETURNS_OUTPUTS, /* the default: a plain tuple */
    RETURNS_VALUES_AND_INDICES,
    RETURNS_MIN_AND_MAX,
    RETURNS_PACKED_SEQUENCE,
    RETURNS_COLUMNS /* a tuple of the columns of the one output, which is a matrix */
};

struct tensor_list {
    opsift_tensor *items;
    int64_t count;
};

struct python_call {
    const char *name; /* of the function, for messages */
    enum returns returns;
    bool has_dlpack_input;
    opsift_device device; /* the GPU of an argument, if one is on a GPU */
    opsift_context context;
    _Alignas(int64_t) char arguments[MAX_ARGUMENTS_BYTES]; /* the function's struct arguments */
    opsift_tensor *target; /* the argument that is written in place, if any */
    opsift_tensor outputs[MAX_OUTPUTS];
    /* What the caller passed as `out` or as the target. They are returned in place of new arrays.
     */
    PyObject *given_outputs[MAX_OUTPUTS];
    const char *refusal; /* the error message, if it is the extension that refuses the call */

    uint64_t elements;              /* in all tensors so far; decides whether to release the GIL */
    PyThreadState *released_thread; /* set while the GIL is released */
    struct reference *references;

    /* A bump allocator. It starts in `arena`, so that a small call needs no malloc(). */
    struct block *blocks;
    char *unused, *end; /* of the current block */
    _Alignas(max_align_t) char arena[ARENA_BYTES];
};

void python_call_begin(struct python_call *call, const char *name, enum returns returns);
void python_call_end(struct python_call *call);

/* Memory that lasts until the call ends. */
void *call_allocate(struct python_call *call, size_t bytes);

/* Takes over a new reference until the call ends, and returns it. NULL is passed on. */
PyObject *call_keep(struct python_call *call, PyObject *object);

/* For an array that the library cannot write where it lies: the library writes `copy`, and
 * call_write_back() then stores that in `original`. Both must live as long as the call. */
bool call_defer_write(struct python_call *call, PyObject *original, PyObject *copy);
bool call_write_back(const struct python_call *call);

/* Counts `tensor` towards the call's size and notes its device. Also points it at copies of its
 * shape and strides, since their owner may change them while the GIL is released. The strides are
 * shifted right by `stride_shift`, which turns NumPy's bytes into elements. */
bool call_add_tensor(struct python_call *call, opsift_tensor *tensor, int stride_shift);

void call_release_gil_if_large(struct python_call *call);
void call_retake_gil(struct python_call *call);

/* Raises `type` with a message under the function's name. Returns false. */
__attribute__((cold)) bool call_raise(const struct python_call *call, PyObject *type,
                                      const char *format, ...);

/* Raises the exception that goes with a failed call of the library. Returns false. */
__attribute__((cold)) bool call_raise_status(const struct python_call *call, opsift_status status);

#endif
