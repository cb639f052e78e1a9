/* Errors and their messages. */
#ifndef OPSIFT_CORE_STATUS_H
#define OPSIFT_CORE_STATUS_H

#include "core/base.h"

#include <inttypes.h>

__attribute__((cold, format(printf, 2, 3))) void set_last_error(const char *operator_name,
                                                                const char *format, ...)
    PRIVATE(set_last_error);

/* Leaves a message under the name of the call's operator, and evaluates to the status. */
#define FAIL(call, category, ...)                                                                  \
    (set_last_error((call)->name, __VA_ARGS__), OPSIFT_ERROR_##category)

/* A shape as "(2, 3)", cut short if it is very long. */
struct shape_text {
    char text[120];
};

struct shape_text shape_text(int ndim, const int64_t *shape) PRIVATE(shape_text);

#define SHAPE_OF(tensor) shape_text((tensor)->ndim, (tensor)->shape).text

#endif
