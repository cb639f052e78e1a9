/* How to define one of the module's functions. They are in functions/, a file for each family.
 *
 * Each of those files has its own `struct arguments`, with a member for every parameter that its
 * functions have. A function is then written in one place:
 *
 *     static opsift_status run_take(struct python_call *call, const struct arguments *in,
 *                                   opsift_tensor *out) {
 *         return opsift_take(&call->context, in->input, in->index, out);
 *     }
 *
 *     FUNCTION(take) = {
 *         .run = run_take,
 *         .parameters = {LOOKUP_TABLE(input), INT64_INDICES(index), OUT},
 *         DOC("take(input, index, *, out=None)", "The elements at ..."),
 *     };
 *
 * The signature in DOC gives the function's name, its defaults and which parameters are
 * keyword-only. `parameters` says how each argument is converted; parameters.h lists the kinds. If
 * the two do not name the same parameters in the same order, importing the module fails.
 *
 * A public function also goes in python/opsift/_arrays.pyi, in `__all__` in
 * python/opsift/__init__.py, and in docs/arrays.md. A test checks all three. */
#ifndef OPSIFT_PYTHON_FUNCTIONS_H
#define OPSIFT_PYTHON_FUNCTIONS_H

#include "parameters.h"

struct arguments;

struct function {
    /* Hands the arguments to the library. `out` has room for MAX_OUTPUTS. It may run without the
     * GIL, so it must not use Python's API. */
    opsift_status (*run)(struct python_call *call, const struct arguments *in, opsift_tensor *out);
    enum returns returns;
    struct parameter parameters[MAX_PARAMETERS];
    const char *doc;
};

/* inspect.signature() reads a docstring of this form. */
#define DOC(signature, text) .doc = signature "\n--\n\n" text

/* The linker gathers a pointer to every function in one section, which module.c walks. So there is
 * no list of functions to keep. */
#define FUNCTION(name)                                                                             \
    _Static_assert(sizeof(struct arguments) <= MAX_ARGUMENTS_BYTES, "raise MAX_ARGUMENTS_BYTES");  \
    static const struct function function_##name;                                                  \
    static const struct function *const pointer_to_##name                                          \
        __attribute__((used, section("opsift_functions"))) = &function_##name;                     \
    static const struct function function_##name

/* Fails a call that PyTorch's signature allows and the library's cannot express. */
static inline opsift_status refuse(struct python_call *call, opsift_status status,
                                   const char *message) {
    call->refusal = message;
    return status;
}

/* The call's context for tensors that Python never sees. Give those to opsift_free(). */
static inline opsift_context context_for_temporaries(const struct python_call *call) {
    opsift_context context = call->context;
    context.outputs = (opsift_factory){0};
    return context;
}

#endif
