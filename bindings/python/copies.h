/* Arguments that the library cannot take as they are, replaced by copies that last for the call. */
#ifndef OPSIFT_PYTHON_COPIES_H
#define OPSIFT_PYTHON_COPIES_H

#include "parameters.h"

static inline bool is_integer_dtype(opsift_dtype dtype) {
    return dtype >= OPSIFT_UINT8 && dtype <= OPSIFT_INT64;
}

/* Points `tensor` at a copy in `dtype`, unless it has that dtype already. */
bool convert_tensor(struct python_call *call, opsift_tensor *tensor, opsift_dtype dtype);

/* Converts an index of any integer dtype to int64, and leaves other dtypes as they are. */
bool widen_index(struct python_call *call, const char *name, opsift_tensor *index);

/* The same for the functions that take int32 as it is. */
static inline bool widen_unless_int32(struct python_call *call, const char *name,
                                      opsift_tensor *index) {
    return index->dtype == OPSIFT_INT32 || widen_index(call, name, index);
}

/* Copies each input that shares memory with the target or with an `out`, so that the call acts as
 * if it had read them first. Sets `*found` if there is one. */
bool copy_overlapping_inputs(struct python_call *call, const struct parameter *parameters,
                             bool *found);

#endif
