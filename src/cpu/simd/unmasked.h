/* For targets with no mask registers: a mask is a vector of all-ones and all-zeros lanes, and
 * partial vectors pass through the stack. */
#ifndef OPSIFT_CPU_SIMD_UNMASKED_H
#define OPSIFT_CPU_SIMD_UNMASKED_H

#include "cpu/simd/generic.h"

#define HAS_PARTIAL_ACCESS 0

typedef vec vmask;

INLINE vmask vec_less(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vmask)((i8_lanes)a < (i8_lanes)b);
    case 2: return (vmask)((i16_lanes)a < (i16_lanes)b);
    case 4: return (vmask)((i32_lanes)a < (i32_lanes)b);
    default: return (vmask)(a < b);
    }
}

INLINE vmask vec_equal(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vmask)((i8_lanes)a == (i8_lanes)b);
    case 2: return (vmask)((i16_lanes)a == (i16_lanes)b);
    case 4: return (vmask)((i32_lanes)a == (i32_lanes)b);
    default: return (vmask)(a == b);
    }
}

INLINE vec vec_select(vmask mask, vec a, vec b, int width) {
    (void)width;
    return b ^ ((a ^ b) & mask);
}

INLINE vmask mask_or(vmask a, vmask b, int width) {
    (void)width;
    return a | b;
}

INLINE vec vec_count_up(vec counts, vmask mask, int width) {
    return vec_subtract(counts, mask, width);
}

/* Copies up to VEC_BYTES bytes. memcpy() of a variable size would be a function call. */
INLINE void copy_few_bytes(void *to, const void *from, int64_t bytes) {
    if (bytes >= 16)
        copy_both_ends(to, from, VEC_BYTES == 16 ? 16 : bytes, 16);
    else if (bytes >= 8)
        copy_both_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        copy_both_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_both_ends(to, from, bytes, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
}

INLINE vec vec_load_part(const void *from, int64_t bytes) {
    _Alignas(VEC_BYTES) char lanes[VEC_BYTES] = {0};
    copy_few_bytes(lanes, from, bytes);
    return vec_load(lanes);
}

INLINE void vec_store_part(void *to, vec v, int64_t bytes) {
    _Alignas(VEC_BYTES) char lanes[VEC_BYTES];
    vec_store(lanes, v);
    copy_few_bytes(to, lanes, bytes);
}

#endif
