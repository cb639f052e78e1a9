/* What the compiler's vector extensions do well on every target. Define VEC_BYTES first. */
#ifndef OPSIFT_CPU_SIMD_GENERIC_H
#define OPSIFT_CPU_SIMD_GENERIC_H

#include "core/base.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the kernels assume little-endian lanes"
#endif

typedef long long vec __attribute__((vector_size(VEC_BYTES)));
typedef int8_t i8_lanes __attribute__((vector_size(VEC_BYTES)));
typedef int16_t i16_lanes __attribute__((vector_size(VEC_BYTES)));
typedef int32_t i32_lanes __attribute__((vector_size(VEC_BYTES)));
typedef uint8_t u8_lanes __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t u16_lanes __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t u32_lanes __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t u64_lanes __attribute__((vector_size(VEC_BYTES)));

INLINE vec vec_load(const void *from) {
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void vec_store(void *to, vec v) {
    memcpy(to, &v, sizeof v);
}

/* `value` in every lane. */
INLINE vec vec_splat(int64_t value, int width) {
    switch (width) {
    case 1: return (vec)((u8_lanes){0} + (uint8_t)value);
    case 2: return (vec)((u16_lanes){0} + (uint16_t)value);
    case 4: return (vec)((u32_lanes){0} + (uint32_t)value);
    default: return (vec)((u64_lanes){0} + (uint64_t)value);
    }
}

/* Each lane holds its own number: 0, 1, 2 and so on. */
INLINE vec vec_iota(int width) {
    union {
        vec all;
        char bytes[VEC_BYTES];
    } lanes;
    const int64_t count = VEC_BYTES / width;
#pragma GCC unroll 64
    for (int64_t lane = 0; lane < count; lane++)
        store_integer(lanes.bytes + lane * width, lane, width);
    return lanes.all;
}

/* All ones in the negative lanes. */
INLINE vec vec_signs(vec v, int width) {
    switch (width) {
    case 1: return (vec)((i8_lanes)v >> 7);
    case 2: return (vec)((i16_lanes)v >> 15);
    case 4: return (vec)((i32_lanes)v >> 31);
    default: return v >> 63;
    }
}

/* Addition and subtraction wrap. */
INLINE vec vec_add(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vec)((u8_lanes)a + (u8_lanes)b);
    case 2: return (vec)((u16_lanes)a + (u16_lanes)b);
    case 4: return (vec)((u32_lanes)a + (u32_lanes)b);
    default: return (vec)((u64_lanes)a + (u64_lanes)b);
    }
}

INLINE vec vec_subtract(vec a, vec b, int width) {
    switch (width) {
    case 1: return (vec)((u8_lanes)a - (u8_lanes)b);
    case 2: return (vec)((u16_lanes)a - (u16_lanes)b);
    case 4: return (vec)((u32_lanes)a - (u32_lanes)b);
    default: return (vec)((u64_lanes)a - (u64_lanes)b);
    }
}

#endif
