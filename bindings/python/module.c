/* opsift._arrays: the operators on NumPy arrays and DLPack producers. */
#include "array.h"
#include "copies.h"
#include "dlpack.h"
#include "functions.h"
#include "in_turn.h"
#include "ndarray.h"
#include "results.h"
#include "signature.h"

/* The linker defines these at the two ends of the section that FUNCTION() fills. */
extern const struct function *const __start_opsift_functions[], *const __stop_opsift_functions[];

/* A function, with what is worked out for it on import. */
struct prepared_function {
    const struct function *function;
    struct signature signature;
    PyMethodDef method;
};

/* All functions have the same C entry point, which learns from its `self` which one was called.
 * Each `self` is a small module whose state is the prepared_function. With a `self` of any other
 * type, Python would print and pickle the function as a bound method. */
static PyModuleDef self_module = {PyModuleDef_HEAD_INIT, .m_name = "opsift",
                                  .m_size = sizeof(struct prepared_function)};

static opsift_status run_once(const struct function *function, struct python_call *call) {
    call_release_gil_if_large(call);
    opsift_status status =
        function->run(call, (const struct arguments *)call->arguments, call->outputs);
    /* Wait for the GPU: an input's owner may reuse its memory once the call returns, and a result
     * may be read on any stream. */
    if (status == OPSIFT_OK && call->device.type != OPSIFT_CPU)
        status = opsift_synchronize(&call->context, call->device);
    call_retake_gil(call);
    return status;
}

/* If an input overlaps an output, the library refuses the call and writes nothing. The input is
 * then copied and the call is repeated. Looking for overlap only after a refusal keeps other calls
 * fast. */
static bool compute(const struct function *function, struct python_call *call) {
    opsift_status status = run_once(function, call);
    bool had_overlap = false;
    if (status == OPSIFT_ERROR_VALUE &&
        !copy_overlapping_inputs(call, function->parameters, &had_overlap))
        return false;
    if (had_overlap)
        status = run_once(function, call);
    return status == OPSIFT_OK ? call_write_back(call) : call_raise_status(call, status);
}

static PyObject *run(const struct function *function, struct python_call *call) {
    results_begin(call);
    PyObject *const result = compute(function, call) ? results_build(call) : NULL;
    results_end(call);
    return result;
}

/* `threads` is NULL for the library's default. */
static PyObject *parse_and_run(PyObject *self, const opsift_threads *threads,
                               PyObject *const *arguments, Py_ssize_t positional_count,
                               PyObject *keywords) {
    const struct prepared_function *const prepared = PyModule_GetState(self);
    struct python_call call;
    python_call_begin(&call, prepared->signature.name, prepared->function->returns);
    if (threads)
        call.context.threads = *threads;
    PyObject *const result =
        signature_bind(&prepared->signature, &call, arguments, positional_count, keywords)
            ? run(prepared->function, &call)
            : NULL;
    python_call_end(&call);
    return result;
}

static PyObject *call_from_python(PyObject *self, PyObject *const *arguments,
                                  Py_ssize_t positional_count, PyObject *keywords) {
    return parse_and_run(self, NULL, arguments, positional_count, keywords);
}

static bool is_array_function(PyObject *object) {
    return PyCFunction_Check(object) &&
           PyCFunction_GET_FUNCTION(object) == (PyCFunction)(void (*)(void))call_from_python;
}

/* Takes the arguments (count, function, *args, **kwargs), and calls the function on that many of
 * `threads`. */
static PyObject *run_on(opsift_threads threads, PyObject *const *arguments,
                        Py_ssize_t positional_count, PyObject *keywords) {
    if (positional_count < 2 || !is_array_function(arguments[1]))
        return PyErr_Format(PyExc_TypeError, "a count of threads and an array function are needed");
    if (!PyArg_Parse(arguments[0], "i", &threads.count))
        return NULL;
    if (threads.count < 1)
        return PyErr_Format(PyExc_ValueError, "the count of threads must be positive, not %d",
                            threads.count);
    return parse_and_run(PyCFunction_GET_SELF(arguments[1]), &threads, arguments + 2,
                         positional_count - 2, keywords);
}

/* For opsift.distributed, which follows PyTorch's thread count and not the library's default. */
static PyObject *with_threads(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                              Py_ssize_t positional_count, PyObject *keywords) {
    return run_on((opsift_threads){0}, arguments, positional_count, keywords);
}

/* For the benchmark's many-core model. */
static PyObject *in_turn(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                         Py_ssize_t positional_count, PyObject *keywords) {
    double saved_seconds = 0;
    const opsift_threads threads = {.run = run_in_turn, .user = &saved_seconds};
    PyObject *const result = run_on(threads, arguments, positional_count, keywords);
    return result ? Py_BuildValue("Nd", result, saved_seconds) : NULL;
}

static PyObject *new_function(PyObject *self, const struct function *function) {
    struct prepared_function *const prepared = PyModule_GetState(self);
    prepared->function = function;
    prepared->method =
        (PyMethodDef){prepared->signature.name, (PyCFunction)(void (*)(void))call_from_python,
                      METH_FASTCALL | METH_KEYWORDS, function->doc};
    PyObject *const package =
        signature_read(&prepared->signature, function->doc, function->parameters)
            ? PyModule_GetNameObject(self)
            : NULL;
    PyObject *const callable = package ? PyCFunction_NewEx(&prepared->method, self, package) : NULL;
    Py_XDECREF(package);
    return callable;
}

static bool add_function(PyObject *module, const struct function *function) {
    /* `self` is never released. It holds the PyMethodDef, which Python still reads after a function
     * that is being destroyed has dropped its `self`. */
    PyObject *const self = PyModule_Create(&self_module);
    PyObject *const callable = self ? new_function(self, function) : NULL;
    if (!callable)
        return false;
    const struct prepared_function *const prepared = PyModule_GetState(self);
    const int status = PyModule_AddObjectRef(module, prepared->signature.name, callable);
    Py_DECREF(callable);
    return status == 0;
}

static bool fill_module(PyObject *module) {
    for (const struct function *const *each = __start_opsift_functions;
         each != __stop_opsift_functions; each++)
        if (!add_function(module, *each))
            return false;
    return PyModule_AddType(module, &array_type) == 0;
}

PyMODINIT_FUNC PyInit__arrays(void) {
    static PyMethodDef methods[] = {
        {"_with_threads", (PyCFunction)(void (*)(void))with_threads, METH_FASTCALL | METH_KEYWORDS,
         "_with_threads(count, function, /, *args, **kwargs)\n--\n\n"
         "Call one of this module's functions on at most count threads."},
        {"_in_turn", (PyCFunction)(void (*)(void))in_turn, METH_FASTCALL | METH_KEYWORDS,
         "_in_turn(count, function, /, *args, **kwargs)\n--\n\n"
         "The same, with the tasks run one after another. Gives the result, and the seconds that\n"
         "a core for each task would have saved at best."},
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "opsift._arrays",
                                     .m_doc = "opsift's operators on NumPy and DLPack arrays.",
                                     .m_size = -1, .m_methods = methods};
    if (!ndarray_import() || !dlpack_prepare() || !results_prepare())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
