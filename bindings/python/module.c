/* opsift._arrays: the operators on NumPy arrays and DLPack producers. */
#include "array.h"
#include "copies.h"
#include "dlpack.h"
#include "functions.h"
#include "ndarray.h"
#include "results.h"
#include "signature.h"

static const struct function *const FAMILIES[] = {
    INDEXING_FUNCTIONS, LAYOUT_FUNCTIONS, MASK_FUNCTIONS, ORDERING_FUNCTIONS, SEQUENCE_FUNCTIONS,
};

struct entry {
    const struct function *function;
    struct signature signature;
    PyMethodDef method;
};

/* All functions share call_from_python(), and tell themselves apart by their `self`. That is a
 * module with the entry as its state, since Python prints and pickles them as methods of any other
 * object. */
static PyModuleDef entry_module = {PyModuleDef_HEAD_INIT, .m_name = "opsift",
                                   .m_size = sizeof(struct entry)};

static opsift_status attempt(const struct function *function, struct python_call *call) {
    call_release_gil_if_large(call);
    opsift_status status = function->run(call, &call->arguments, call->outputs);
    /* Producers may reuse their memory once we let go of it, and consumers may use any stream. */
    if (status == OPSIFT_OK && call->device.type != OPSIFT_CPU)
        status = opsift_synchronize(&call->context, call->device);
    call_retake_gil(call);
    return status;
}

/* The library refuses an input that overlaps an output, and writes nothing. Looking for one only
 * then costs other calls no time. */
static bool compute(const struct function *function, struct python_call *call) {
    opsift_status status = attempt(function, call);
    bool had_overlap = false;
    if (status == OPSIFT_ERROR_VALUE && !copy_overlapping_inputs(call, &had_overlap))
        return false;
    if (had_overlap)
        status = attempt(function, call);
    return status == OPSIFT_OK ? call_write_back(call) : call_raise_status(call, status);
}

static PyObject *run(const struct function *function, struct python_call *call) {
    results_begin(call);
    PyObject *const result = compute(function, call) ? results_build(call) : NULL;
    results_end(call);
    return result;
}

static PyObject *call_from_python(PyObject *self, PyObject *const *arguments,
                                  Py_ssize_t positional_count, PyObject *keywords) {
    const struct entry *const entry = PyModule_GetState(self);
    struct python_call call;
    python_call_begin(&call, entry->signature.name, entry->function->returns);
    PyObject *const result =
        signature_bind(&entry->signature, &call, arguments, positional_count, keywords)
            ? run(entry->function, &call)
            : NULL;
    python_call_end(&call);
    return result;
}

static PyObject *new_function(PyObject *self, const struct function *function) {
    struct entry *const entry = PyModule_GetState(self);
    entry->function = function;
    entry->method =
        (PyMethodDef){entry->signature.name, (PyCFunction)(void (*)(void))call_from_python,
                      METH_FASTCALL | METH_KEYWORDS, function->doc};
    PyObject *const package =
        signature_read(&entry->signature, function->doc) ? PyModule_GetNameObject(self) : NULL;
    PyObject *const callable = package ? PyCFunction_NewEx(&entry->method, self, package) : NULL;
    Py_XDECREF(package);
    return callable;
}

static bool add_function(PyObject *module, const struct function *function) {
    /* Never released, since a dying function lets go of its `self` before its method. */
    PyObject *const self = PyModule_Create(&entry_module);
    PyObject *const callable = self ? new_function(self, function) : NULL;
    if (!callable)
        return false;
    const struct entry *const entry = PyModule_GetState(self);
    const int status = PyModule_AddObjectRef(module, entry->signature.name, callable);
    Py_DECREF(callable);
    return status == 0;
}

static bool fill_module(PyObject *module) {
    for (size_t i = 0; i < Py_ARRAY_LENGTH(FAMILIES); i++)
        for (const struct function *function = FAMILIES[i]; function->run; function++)
            if (!add_function(module, function))
                return false;
    return PyModule_AddType(module, &array_type) == 0;
}

PyMODINIT_FUNC PyInit__arrays(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "opsift._arrays",
                                     .m_doc = "opsift's operators on NumPy and DLPack arrays.",
                                     .m_size = -1};
    if (!ndarray_import() || !dlpack_prepare() || !results_prepare())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
