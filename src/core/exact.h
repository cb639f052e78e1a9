/* What it takes to compare values of two real dtypes exactly. */
#ifndef OPSIFT_CORE_EXACT_H
#define OPSIFT_CORE_EXACT_H

#include "core/dtype.h"

/* Whether every value of `narrow` is also one of `wide`. */
bool dtype_holds(opsift_dtype wide, opsift_dtype narrow) PRIVATE(dtype_holds);

/* Casts a value so that no other value of `to_dtype` lies between it and its cast. Returns -1, 0 or
 * 1 as it ranks below, with or above that cast. As a uint8, 2.5 gives 2 and returns 1, -7 gives 0
 * and returns -1, and NaN gives 255 and returns 1. */
int cast_to_neighbour(void *to, opsift_dtype to_dtype, const void *from, opsift_dtype from_dtype)
    PRIVATE(cast_to_neighbour);

#endif
