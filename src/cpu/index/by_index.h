/* The commonest gather and scatter, in which each element has up to 8 bytes and one int64 index.
 * It needs no list of offsets. */
#ifndef OPSIFT_CPU_INDEX_BY_INDEX_H
#define OPSIFT_CPU_INDEX_BY_INDEX_H

#include "cpu/copy/geometry.h"
#include "cpu/simd/vector.h"

/* Three planes of `rows` by `cols`. Each element of `dense` pairs with the same element of
 * `base`, displaced along `axis` by the same element of `index`. */
struct indexed_elements {
    struct plane dense, base, index;
    int64_t rows, cols;
    struct axis axis;
    int64_t
        span; /* in bytes, of the memory that the indices range over; it decides on prefetches */
    bool is_shared; /* other threads store the same value, perhaps to the same aligned element */
};

/* From `base` to `dense`, and back. They return false if an index was out of range; it acts as
 * 0. */
bool gather_by_index(const struct indexed_elements *elements) PER_ISA(gather_by_index);
bool scatter_by_index(const struct indexed_elements *elements) PER_ISA(scatter_by_index);

#endif
