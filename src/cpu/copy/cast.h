/* Casts of contiguous elements, between any two dtypes. */
#ifndef OPSIFT_CPU_COPY_CAST_H
#define OPSIFT_CPU_COPY_CAST_H

#include "cpu/simd/vector.h"
#include "cpu/tuning/copy.h"

/* `buffer` is CAST_BUFFER_BYTES of temporary space. */
void cast_run(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
              opsift_dtype from_dtype, int64_t count) PER_ISA(cast_run);

#endif
