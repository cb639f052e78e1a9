/* Whatever the compiler makes of its vector extensions. vector.h says what each function does. */
#ifndef OPSIFT_CPU_SIMD_PORTABLE_H
#define OPSIFT_CPU_SIMD_PORTABLE_H

#include "cpu/simd/narrow.h"

INLINE vec vec_min(vec a, vec b, int width) {
    return vec_select(vec_less(a, b, width), a, b, width);
}

INLINE vec vec_max(vec a, vec b, int width) {
    return vec_select(vec_less(a, b, width), b, a, width);
}

/* Keeps a different bit of each lane, and sums the lanes of each half by a multiplication. */
INLINE uint64_t mask_bits(vmask mask, int width) {
    const uint64_t weights = width == 1   ? 0x8040201008040201
                             : width == 2 ? 0x0008000400020001
                             : width == 4 ? 0x0000000200000001
                                          : 1;
    const uint64_t ones = UINT64_MAX / low_bits(8L * width);
    const uint64_t low = ((uint64_t)mask[0] & weights) * ones >> (64 - 8 * width);
    const uint64_t high = ((uint64_t)mask[1] & weights) * ones >> (64 - 8 * width);
    return low | high << (8 / width);
}

INLINE int vec_store_bits(void *to, vec v, uint64_t bits, int width) {
    int64_t count = 0;
    const int64_t lanes = VEC_BYTES / width;
#pragma GCC unroll 16
    for (int64_t lane = 0; lane < lanes; lane++) {
        copy_bytes((char *)to + count * width, (const char *)&v + lane * width, width);
        count += (int64_t)(bits >> lane & 1);
    }
    return (int)count;
}

INLINE void vec_store_split(void *left, void *right, vec v, uint64_t bits, int width) {
    char *low = left, *high = right;
    const int64_t lanes = VEC_BYTES / width;
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < lanes; lane++) {
        const int64_t step = (int64_t)(bits >> lane & 1) * width;
        high -= width - step;
        copy_bytes(step ? low : high, (const char *)&v + lane * width, width);
        low += step;
    }
}

#endif
