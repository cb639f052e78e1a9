/* For operators whose kernels take only row-major memory. */
#ifndef OPSIFT_OPS_SHARED_DENSE_H
#define OPSIFT_OPS_SHARED_DENSE_H

#include "ops/shared/common.h"

/* Sets `*data` to the elements of `view` as row-major `dtype`: its own, or a copy in scratch. */
opsift_status dense_input(struct call *call, const struct view *view, opsift_dtype dtype,
                          const char **data) PRIVATE(dense_input);

/* Sets `*data` to row-major memory for the elements of `out`: its own, or scratch. */
opsift_status dense_output(struct call *call, const struct view *out, char **data)
    PRIVATE(dense_output);

/* Copies that memory to `out`, if it is scratch. */
opsift_status deliver_dense_output(struct call *call, const struct view *out, char *data)
    PRIVATE(deliver_dense_output);

#endif
