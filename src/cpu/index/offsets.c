/* Turns indices into byte offsets, in loops with no branches, which the compiler can vectorise. */
#include "cpu/index/offsets.h"

INLINE bool resolve_with(int64_t *offsets, const int64_t *start, const char *restrict indices,
                         int64_t stride, int width, int64_t count, struct axis axis) {
    int64_t outside = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = load_signed(indices + i * stride, width);
        const int64_t bad = -(int64_t)is_outside(index, axis);
        const int64_t position = (index + (index < 0 ? axis.size : 0)) & ~bad;
        offsets[i] = (start ? start[i] : 0) + position * axis.stride;
        outside |= bad;
    }
    return !outside;
}

bool resolve_indices(int64_t *offsets, const int64_t *start, const struct plane *index,
                     int64_t count, const struct axis *axis) {
    const int width = dtype_width(index->dtype);
    if (index->col_stride != width)
        return resolve_with(offsets, start, index->data, index->col_stride, width, count, *axis);
    return width == 8 ? resolve_with(offsets, start, index->data, 8, 8, count, *axis)
                      : resolve_with(offsets, start, index->data, 4, 4, count, *axis);
}

/* Adding this to a whole number within 2^51 leaves that number in the low bits of the sum. It
 * converts between int64 and double in vectors, for which AVX2 has no instruction. */
#define INTEGER_BIAS 0x1.8p52

INLINE int64_t bits_of(double value) {
    return load_signed(&value, sizeof value);
}

/* Vectors have no integer division, so this multiplies doubles by a reciprocal. Adding 0.5 to
 * the dividend keeps the true quotient away from whole numbers, so rounding cannot change its
 * floor. */
void unflatten(int64_t *restrict offsets, int64_t count, const struct loop *positions) {
    _Alignas(CACHE_LINE) double remaining[INDEX_UNFLATTEN_BATCH_ITEMS],
        sums[INDEX_UNFLATTEN_BATCH_ITEMS];
    for (int64_t i = 0; i < count; i++) {
        const int64_t biased = offsets[i] + bits_of(INTEGER_BIAS);
        memcpy(&remaining[i], &biased, sizeof biased);
        remaining[i] -= INTEGER_BIAS;
        sums[i] = INTEGER_BIAS;
    }
    for (int dim = 0; dim + 1 < positions->ndim; dim++) {
        const double size = (double)positions->dims[dim].size, reciprocal = 1 / size;
        const double stride = (double)positions->dims[dim].strides[0];
        for (int64_t i = 0; i < count; i++) {
            const double quotient = __builtin_floor((remaining[i] + 0.5) * reciprocal);
            sums[i] += (remaining[i] - quotient * size) * stride;
            remaining[i] = quotient;
        }
    }
    const double stride = (double)positions->dims[positions->ndim - 1].strides[0];
    for (int64_t i = 0; i < count; i++)
        offsets[i] = bits_of(sums[i] + remaining[i] * stride) - bits_of(INTEGER_BIAS);
}
