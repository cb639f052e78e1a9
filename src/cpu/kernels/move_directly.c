#include "cpu/kernels/move.h"

/* Each index is read once, so that what is used is what was checked. */
INLINE int64_t offset_at(const char *indices, int64_t i, struct axis axis, bool *is_in_range) {
    int64_t index = load_signed(indices + i * 8, 8);
    if (UNLIKELY((uint64_t)index >= (uint64_t)axis.size)) {
        const bool wraps = index < 0 && index >= axis.lowest;
        index = wraps ? index + axis.size : 0;
        *is_in_range &= wraps;
    }
    return index * axis.stride;
}

/* A prefetch cannot fault, so its index needs no check. */
INLINE const void *element_ahead(const char *base, const char *indices, int64_t i, int64_t stride) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, it might not be valid
    return (const void *)((uintptr_t)base +
                          load_unsigned(indices + (i + ELEMENTS_AHEAD) * 8, 8) * (uint64_t)stride);
}

INLINE bool gather_rows(struct direct_move move, bool prefetches, int width) {
    bool is_in_range = true;
    for (int64_t row = 0; row < move.rows; row++) {
        char *const to = plane_at(move.dense, row, 0).data;
        const char *const base = plane_at(move.base, row, 0).data;
        const char *const indices = plane_at(move.index, row, 0).data;
        int64_t i = 0;
        for (; i + 4 <= move.cols; i += 4) {
            int64_t offsets[4];
#pragma GCC unroll 4
            for (int next = 0; next < 4; next++) {
                if (prefetches && i + 4 + ELEMENTS_AHEAD <= move.cols)
                    __builtin_prefetch(element_ahead(base, indices, i + next, move.axis.stride));
                offsets[next] = offset_at(indices, i + next, move.axis, &is_in_range);
            }
            gather_four(to + i * width, base, offsets, width);
        }
        for (; i < move.cols; i++)
            copy_bytes(to + i * width, base + offset_at(indices, i, move.axis, &is_in_range),
                       width);
    }
    return is_in_range;
}

INLINE bool gather_of_width(const struct direct_move *move, int width) {
    return abs64(move->axis.size * move->axis.stride) > CACHED_BYTES
               ? gather_rows(*move, true, width)
               : gather_rows(*move, false, width);
}

bool gather_directly(const struct direct_move *move) {
    switch (dtype_width(move->base.dtype)) {
    case 1: return gather_of_width(move, 1);
    case 2: return gather_of_width(move, 2);
    case 4: return gather_of_width(move, 4);
    default: return gather_of_width(move, 8);
    }
}

/* Relaxed atomics are plain stores that may legally meet. */
// NOLINTNEXTLINE(readability-non-const-parameter): the built-ins store through it
INLINE void store_shared(void *to, int64_t value, int width) {
    switch (width) {
    case 1: __atomic_store_n((int8_t *)to, (int8_t)value, __ATOMIC_RELAXED); break;
    case 2: __atomic_store_n((int16_t *)to, (int16_t)value, __ATOMIC_RELAXED); break;
    case 4: __atomic_store_n((int32_t *)to, (int32_t)value, __ATOMIC_RELAXED); break;
    default: __atomic_store_n((int64_t *)to, value, __ATOMIC_RELAXED); break;
    }
}

INLINE void store_element(char *to, const char *from, int64_t i, int64_t value, bool fills,
                          bool is_shared, int width) {
    if (is_shared)
        store_shared(to, value, width);
    else
        store_integer(to, fills ? value : load_signed(from + i * width, width), width);
}

INLINE bool scatter_rows(struct direct_move move, bool fills, bool is_shared, int width) {
    const int64_t prefetched =
        abs64(move.axis.size * move.axis.stride) > 2 * NEAR_BYTES ? move.cols - ELEMENTS_AHEAD : 0;
    bool is_in_range = true;
    for (int64_t row = 0; row < move.rows; row++) {
        const char *const from = plane_at(move.dense, row, 0).data;
        char *const base = plane_at(move.base, row, 0).data;
        const char *const indices = plane_at(move.index, row, 0).data;
        const int64_t value = load_signed(from, width);
        int64_t i = 0;
#pragma GCC unroll 4
        for (; i < prefetched; i++) {
            __builtin_prefetch(element_ahead(base, indices, i, move.axis.stride), 1);
            store_element(base + offset_at(indices, i, move.axis, &is_in_range), from, i, value,
                          fills, is_shared, width);
        }
#pragma GCC unroll 4
        for (; i < move.cols; i++)
            store_element(base + offset_at(indices, i, move.axis, &is_in_range), from, i, value,
                          fills, is_shared, width);
    }
    return is_in_range;
}

INLINE bool scatter_of_width(const struct direct_move *move, int width) {
    if (move->is_shared)
        return scatter_rows(*move, true, true, width);
    return move->dense.col_stride == 0 ? scatter_rows(*move, true, false, width)
                                       : scatter_rows(*move, false, false, width);
}

bool scatter_directly(const struct direct_move *move) {
    switch (dtype_width(move->base.dtype)) {
    case 1: return scatter_of_width(move, 1);
    case 2: return scatter_of_width(move, 2);
    case 4: return scatter_of_width(move, 4);
    default: return scatter_of_width(move, 8);
    }
}
