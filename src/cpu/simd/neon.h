/* NEON on 64-bit Arm. vector.h says what each function does. */
#ifndef OPSIFT_CPU_SIMD_NEON_H
#define OPSIFT_CPU_SIMD_NEON_H

#include "cpu/simd/narrow.h"
#include "cpu/simd/shuffle_tables.h"

#include <arm_neon.h>

INLINE vec vec_min(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vec)vminq_s8((int8x16_t)a, (int8x16_t)b);
    case 2: return (vec)vminq_s16((int16x8_t)a, (int16x8_t)b);
    case 4: return (vec)vminq_s32((int32x4_t)a, (int32x4_t)b);
    default: return vec_select(vec_less(a, b, 8), a, b, 8);
    }
}

INLINE vec vec_max(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vec)vmaxq_s8((int8x16_t)a, (int8x16_t)b);
    case 2: return (vec)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
    case 4: return (vec)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
    default: return vec_select(vec_less(a, b, 8), b, a, 8);
    }
}

/* Keeps a different bit of each lane, and sums the lanes. */
INLINE uint64_t mask_bits(vmask mask, int width) {
    if (width == 1) {
        const uint8x16_t bits = (uint8x16_t)mask & (uint8x16_t)vdupq_n_u64(0x8040201008040201);
        return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
    }
    if (width == 2)
        return vaddvq_u16((uint16x8_t)mask & (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128});
    if (width == 4)
        return vaddvq_u32((uint32x4_t)mask & (uint32x4_t){1, 2, 4, 8});
    return vaddvq_u64((uint64x2_t)mask & (uint64x2_t){1, 2});
}

/* The lanes that are set and then the others, for widths 2, 4 and 8. */
INLINE vec chosen_lanes_first(vec v, uint64_t bits, int width) {
    uint8x16_t order = vld1q_u8(pair_order[bits]);
#pragma GCC unroll 2
    for (int narrow = 2; narrow < width; narrow *= 2)
        order = vzip1q_u8(order + order, order + order + 1);
    return (vec)vqtbl1q_u8((uint8x16_t)v, order);
}

INLINE int vec_store_bits(void *to, vec v, uint64_t bits, int width) {
    if (width == 1) {
        const uint8_t low = (uint8_t)bits, high = (uint8_t)(bits >> 8);
        vst1_u8(to, vtbl1_u8(vget_low_u8((uint8x16_t)v), vld1_u8(lane_order[low])));
        vst1_u8((uint8_t *)to + __builtin_popcount(low),
                vtbl1_u8(vget_high_u8((uint8x16_t)v), vld1_u8(lane_order[high])));
    } else {
        vec_store(to, chosen_lanes_first(v, bits, width));
    }
    return __builtin_popcountll(bits);
}

INLINE void vec_store_split(void *left, void *right, vec v, uint64_t bits, int width) {
    v = chosen_lanes_first(v, bits, width);
    vec_store(left, v);
    vec_store((char *)right - VEC_BYTES, v);
}

#endif
