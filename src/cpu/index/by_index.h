/* The commonest gather and scatter, in which each element has up to 8 bytes and one int64 index.
 * It needs no list of offsets. */
#ifndef OPSIFT_CPU_INDEX_BY_INDEX_H
#define OPSIFT_CPU_INDEX_BY_INDEX_H

#include "cpu/copy/geometry.h"
#include "cpu/simd/vector.h"
#include "cpu/tuning/index.h"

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

/* One row of the three planes, with steps in bytes. Where `is_plain` holds, row_of() writes the
 * known steps as constants, so that the compiler specialises the loops for them. */
struct indexed_row {
    char *dense, *base;
    const char *indices;
    int64_t dense_step, base_step, index_step;
    struct axis axis;
};

INLINE struct indexed_row row_of(const struct indexed_elements *elements, int64_t row,
                                 bool is_plain, int width) {
    return (struct indexed_row){
        plane_at(elements->dense, row, 0).data,
        plane_at(elements->base, row, 0).data,
        plane_at(elements->index, row, 0).data,
        elements->dense.col_stride,
        is_plain ? 0 : elements->base.col_stride,
        is_plain ? 8 : elements->index.col_stride,
        {elements->axis.lowest, elements->axis.size, is_plain ? width : elements->axis.stride}};
}

/* Whether the indices are contiguous, and all choose from one contiguous row of the base. */
INLINE bool is_plain(const struct indexed_elements *elements, int width) {
    return elements->index.col_stride == 8 && elements->base.col_stride == 0 &&
           elements->axis.stride == width;
}

/* The element of the base that index i chooses. A negative index counts from the end, if the axis
 * allows that. The index is read only once, so that another thread cannot change it between the
 * check and the use. */
INLINE char *element_at(const struct indexed_row *row, int64_t i, bool *is_in_range) {
    int64_t index = load_signed(row->indices + i * row->index_step, 8);
    if (UNLIKELY((uint64_t)index >= (uint64_t)row->axis.size)) {
        const bool wraps = index < 0 && index >= row->axis.lowest;
        index = wraps ? index + row->axis.size : 0;
        *is_in_range &= wraps;
    }
    return row->base + i * row->base_step + index * row->axis.stride;
}

/* The address to prefetch while at index i. A prefetch cannot fault, so its index needs no
 * check. */
INLINE const void *element_ahead(const struct indexed_row *row, int64_t i) {
    i += INDEX_PREFETCH_AHEAD_ELEMENTS;
    const uint64_t index = load_unsigned(row->indices + i * row->index_step, 8);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, it might not be valid
    return (const void *)((uintptr_t)(row->base + i * row->base_step) +
                          index * (uint64_t)row->axis.stride);
}

/* From `base` to `dense`, and back. They return false if an index was out of range; it acts as
 * 0. */
bool gather_by_index(const struct indexed_elements *elements) PER_ISA(gather_by_index);
bool scatter_by_index(const struct indexed_elements *elements) PER_ISA(scatter_by_index);

#endif
