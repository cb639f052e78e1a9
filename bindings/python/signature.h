/* A function's signature, read from its docstring so that the two cannot differ. */
#ifndef OPSIFT_PYTHON_SIGNATURE_H
#define OPSIFT_PYTHON_SIGNATURE_H

#include "parameters.h"

/* Its references are never released: a function lasts as long as the process. */
struct signature {
    char name[32];
    int count, positional_count;
    struct slot {
        const struct parameter *parameter;
        PyObject *keyword;       /* interned */
        PyObject *default_value; /* the default; NULL if the argument is required */
    } slots[MAX_PARAMETERS];
};

/* `text` begins like "sort(input, dim=-1, *, out=None)". It must name the same parameters as
 * `parameters`, which has MAX_PARAMETERS entries, the unused ones zero. */
bool signature_read(struct signature *signature, const char *text,
                    const struct parameter *parameters);

/* Matches the arguments of a vectorcall to the parameters, and parses them in the signature's
 * order. None is not parsed where it is the default. */
bool signature_bind(const struct signature *signature, struct python_call *call,
                    PyObject *const *arguments, Py_ssize_t positional_count, PyObject *keywords);

#endif
