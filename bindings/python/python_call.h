/* One call from Python: its arguments in the library's terms, and all that it must give back.
 *
 * Throughout the extension, false or NULL means that a Python exception is set. */
#ifndef OPSIFT_PYTHON_CALL_H
#define OPSIFT_PYTHON_CALL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <opsift.h>

enum { MAX_OUTPUTS = 4, ARENA_BYTES = 4096 };

enum access { READ, WRITE };

/* What a function returns. A lone output is never put in a tuple. */
enum returns {
    RETURNS_OUTPUTS,
    RETURNS_VALUES_AND_INDICES,
    RETURNS_PACKED_SEQUENCE,
    RETURNS_COLUMNS, /* those of the one output, as a tuple */
    RETURNS_INPUT    /* which was written in place */
};

struct tensor_list {
    opsift_tensor *items;
    int64_t count;
};

/* parameters.c says which Python argument goes where. None leaves a member zero, or `dim`
 * OPSIFT_ALL_DIMS. */
struct arguments {
    opsift_tensor *input, *mask, *index, *source, *value;
    opsift_tensor *lengths, *batch_sizes, *q, *shape;
    struct tensor_list tensors;
    struct key *key;
    int64_t k, total_length;
    opsift_dtype dtype;
    int dim, interpolation, side, memory_format, format, source_format;
    bool keepdim, largest, sorted, descending, return_inverse, return_counts;
    bool as_tuple, batch_first, enforce_sorted, accumulate, ignored;
};

struct python_call {
    const char *name; /* of the function, for messages */
    enum returns returns;
    struct arguments arguments;
    opsift_device device; /* the GPU of an argument, if one is on a GPU */
    opsift_context context;
    opsift_tensor outputs[MAX_OUTPUTS];
    PyObject
        *given_outputs[MAX_OUTPUTS]; /* the caller's objects behind the outputs, or the target */
    const char *refusal;             /* the message of a status that is not the library's */
    bool has_dlpack_input;

    uint64_t elements; /* in all tensors so far */
    PyThreadState *released_thread;
    struct reference *references;
    struct block *blocks;
    char *unused, *end;                            /* of the current block */
    _Alignas(max_align_t) char arena[ARENA_BYTES]; /* small calls need no allocator */
};

void python_call_begin(struct python_call *call, const char *name, enum returns returns);
void python_call_end(struct python_call *call);

/* Memory until the call ends. */
void *call_allocate(struct python_call *call, size_t bytes);

/* Takes over a new reference until the call ends, and returns it. NULL is passed on. */
PyObject *call_keep(struct python_call *call, PyObject *object);

/* Has call_write_back() store `copy` in `original`. Both must live as long as the call. */
bool call_defer_write(struct python_call *call, PyObject *original, PyObject *copy);
bool call_write_back(const struct python_call *call);

/* Points `tensor` at copies of its shape and strides, since their owner may change them while the
 * GIL is released. The strides are divided by 2 to the power of `stride_shift`. */
bool call_add_tensor(struct python_call *call, opsift_tensor *tensor, int stride_shift);

void call_release_gil_if_large(struct python_call *call);
void call_retake_gil(struct python_call *call);

/* Raises `type` with a message under the function's name. Returns false. */
__attribute__((cold)) bool call_raise(const struct python_call *call, PyObject *type,
                                      const char *format, ...);

/* Raises the exception that goes with a failed call of the library. Returns false. */
__attribute__((cold)) bool call_raise_status(const struct python_call *call, opsift_status status);

#endif
