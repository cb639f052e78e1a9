#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[448];

const char *opsift_last_error(void) {
    return last_error;
}

const char *opsift_status_name(opsift_status status) {
    switch (status) {
    case OPSIFT_OK: return "ok";
    case OPSIFT_ERROR_PARAMETER: return "parameter";
    case OPSIFT_ERROR_TYPE: return "type";
    case OPSIFT_ERROR_VALUE: return "value";
    case OPSIFT_ERROR_INDEX: return "index";
    case OPSIFT_ERROR_MEMORY: return "memory";
    case OPSIFT_ERROR_UNSUPPORTED: return "unsupported";
    case OPSIFT_ERROR_DEVICE: return "device";
    }
    return "unknown";
}

void set_last_error(const char *operator_name, const char *format, ...) {
    const int used = snprintf(last_error, sizeof last_error, "%s: ", operator_name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_error + used, sizeof last_error - (size_t)used, format, arguments);
    va_end(arguments);
}

struct shape_text shape_text(int ndim, const int64_t *shape) {
    enum { LONGEST_SIZE = sizeof ", -9223372036854775808, ...)" };
    struct shape_text result = {"("};
    size_t used = 1;
    int dim = 0;
    for (; dim < ndim && used + LONGEST_SIZE <= sizeof result.text; dim++)
        used += (size_t)snprintf(result.text + used, LONGEST_SIZE, "%s%" PRId64, dim ? ", " : "",
                                 shape[dim]);
    (void)snprintf(result.text + used, sizeof result.text - used, "%s)", dim < ndim ? ", ..." : "");
    return result;
}
