/* A function's signature, read from its docstring so that the two cannot differ. */
#ifndef OPSIFT_PYTHON_SIGNATURE_H
#define OPSIFT_PYTHON_SIGNATURE_H

#include "parameters.h"

enum { MAX_PARAMETERS = 8 };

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

/* `text` begins like "sort(input, dim=-1, *, out=None)". */
bool signature_read(struct signature *signature, const char *text);

/* Matches the arguments of a vectorcall to the parameters, and has each take its own in turn. None
 * is passed over where it is the default. */
bool signature_bind(const struct signature *signature, struct python_call *call,
                    PyObject *const *arguments, Py_ssize_t positional_count, PyObject *keywords);

#endif
