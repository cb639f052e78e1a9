/* Transposition: copying contiguous columns to a plane whose rows are contiguous. */
#ifndef OPSIFT_CPU_COPY_TRANSPOSE_H
#define OPSIFT_CPU_COPY_TRANSPOSE_H

#include "cpu/copy/geometry.h"
#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"
#include "cpu/tuning/copy.h"

/* Planes with 2 to this many rows or columns, such as the channels of an image, have loops of their
 * own. */
enum { MOST_CHANNELS = 4 };

/* The staging buffer that is worth allocating for a copy of `bytes` in all. */
INLINE int64_t staging_bytes_for(int64_t bytes) {
    if (bytes >= TRANSPOSE_PREFETCHED_TENSOR_LEAST_BYTES)
        return TRANSPOSE_STAGED_BLOCK_BYTES;
    return bytes >= TRANSPOSE_LARGE_COPY_BYTES ? TRANSPOSE_STAGING_MOST_BYTES : 0;
}

/* Column c of `to`, whose rows are contiguous, gets `rows` contiguous elements from columns[c]. */
void gather_columns(const struct plane *to, const char *const *columns, int64_t rows, int64_t cols,
                    int width) PER_ISA(gather_columns);

/* The same where the columns are those of a plane. Some strides need a buffer. That is `staging` if
 * it has TRANSPOSE_STAGING_LEAST_BYTES, and otherwise one on the stack. */
void transpose_plane(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                     struct room staging) PER_ISA(transpose_plane);

#endif
