/* What the two targets with 16-byte vectors share. vector.h says what each function does. */
#ifndef OPSIFT_CPU_SIMD_NARROW_H
#define OPSIFT_CPU_SIMD_NARROW_H

#define VEC_BYTES 16

#include "cpu/simd/unmasked.h"

#ifdef __clang__
#define SHUFFLE(type, a, b, ...) ((vec)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#else
#define SHUFFLE(type, a, b, ...) ((vec)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__}))
#endif

INLINE vec vec_zip_low(vec a, vec b, int width) {
    switch (width) {
    case 1: return SHUFFLE(i8_lanes, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    case 2: return SHUFFLE(i16_lanes, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    case 4: return SHUFFLE(i32_lanes, a, b, 0, 4, 1, 5);
    default: return SHUFFLE(vec, a, b, 0, 2);
    }
}

INLINE vec vec_zip_high(vec a, vec b, int width) {
    switch (width) {
    case 1:
        return SHUFFLE(i8_lanes, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                       31);
    case 2: return SHUFFLE(i16_lanes, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    case 4: return SHUFFLE(i32_lanes, a, b, 2, 6, 3, 7);
    default: return SHUFFLE(vec, a, b, 1, 3);
    }
}

INLINE vec vec_swap(vec v, int distance, int width) {
    switch (distance * width) {
    case 4: return SHUFFLE(i32_lanes, v, v, 1, 0, 3, 2);
    case 8: return SHUFFLE(i32_lanes, v, v, 2, 3, 0, 1);
    default: return SHUFFLE(i32_lanes, v, v, 3, 2, 1, 0);
    }
}

INLINE vec vec_blend(vec a, vec b, int bit, int width) {
    return bit * width == 4 ? SHUFFLE(i32_lanes, a, b, 0, 5, 2, 7)
                            : SHUFFLE(i32_lanes, a, b, 0, 1, 6, 7);
}

INLINE void vec_interleave_pair(vec *a, vec *b, int width) {
    const vec low = vec_zip_low(*a, *b, width);
    *b = vec_zip_high(*a, *b, width);
    *a = low;
}

INLINE void vec_transpose_pair(vec *a, vec *b, int bit, int width) {
    if (bit * width == 8) {
        vec_interleave_pair(a, b, 8);
        return;
    }
    const vec even = SHUFFLE(i32_lanes, *a, *b, 0, 4, 2, 6);
    *b = SHUFFLE(i32_lanes, *a, *b, 1, 5, 3, 7);
    *a = even;
}

INLINE vmask mask_from_bytes(const void *bytes, int width) {
    const vec loaded =
        width == 1 ? vec_load(bytes) : (vec){load_signed(bytes, VEC_BYTES / width), 0};
    vmask mask = ~vec_equal(loaded, (vec){0}, 1);
#pragma GCC unroll 4
    for (int narrow = 1; narrow < width; narrow *= 2)
        mask = vec_zip_low(mask, mask, narrow);
    return mask;
}

INLINE vec vec_load_blocks(const char *const *blocks) {
    return vec_load(blocks[0]);
}

#endif
