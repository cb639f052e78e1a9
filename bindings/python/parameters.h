/* What each parameter's name means, in whichever function it appears. */
#ifndef OPSIFT_PYTHON_PARAMETERS_H
#define OPSIFT_PYTHON_PARAMETERS_H

#include "python_call.h"

struct parameter {
    const char *name;
    /* Converts the argument, and stores it in the call. */
    bool (*take)(struct python_call *call, const struct parameter *parameter, PyObject *object);
    size_t offset;              /* of its member in struct arguments */
    const char *const *choices; /* the names of an enumeration's values, ending with NULL */
    const char *alias;          /* NumPy's keyword, where PyTorch takes that too */
    const char *function;       /* if the meaning holds for this one alone */
};

/* NULL, with no exception, if there is none. */
const struct parameter *find_parameter(const char *function, PyObject *name);

#endif
