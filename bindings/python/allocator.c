#include "allocator.h"

#include "numpy_api.h"

/* NumPy does not tell reallocate() the old size, so a cache line before the data holds it. */
enum { PREFIX_BYTES = 64 };

static size_t *prefix_of(void *memory) {
    return (size_t *)memory - PREFIX_BYTES / sizeof(size_t);
}

static void *allocate(void *Py_UNUSED(user), size_t bytes) {
    size_t *const prefix = opsift_allocate(PREFIX_BYTES + bytes);
    if (!prefix)
        return NULL;
    *prefix = bytes;
    return (char *)prefix + PREFIX_BYTES;
}

static void *allocate_zeros(void *user, size_t count, size_t width) {
    void *const memory = allocate(user, count * width);
    return memory ? memset(memory, 0, count * width) : NULL;
}

static void release(void *Py_UNUSED(user), void *memory, size_t Py_UNUSED(bytes)) {
    if (memory)
        opsift_release(prefix_of(memory));
}

static void *reallocate(void *user, void *memory, size_t bytes) {
    void *const moved = allocate(user, bytes);
    if (moved && memory) {
        memcpy(moved, memory, Py_MIN(bytes, *prefix_of(memory)));
        release(user, memory, 0);
    }
    return moved;
}

static PyObject *our_handler;

bool allocator_prepare(void) {
    static PyDataMem_Handler handler = {
        "opsift", 1, {NULL, allocate, allocate_zeros, reallocate, release}};
    our_handler = PyCapsule_New(&handler, "mem_handler", NULL);
    return our_handler;
}

PyObject *allocator_enter(void) {
    PyObject *const current = PyDataMem_GetHandler();
    if (current != PyDataMem_DefaultHandler)
        return current;
    Py_DECREF(current);
    return PyDataMem_SetHandler(our_handler);
}

/* If the allocation failed, its exception is set. It is put aside while NumPy is called. */
bool allocator_leave(PyObject *previous) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *const replaced = PyDataMem_SetHandler(previous);
    Py_DECREF(previous);
    if (type)
        PyErr_Restore(type, value, traceback);
    const bool has_left = replaced;
    Py_XDECREF(replaced);
    return has_left;
}
