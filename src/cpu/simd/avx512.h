/* AVX-512 with VBMI2. vector.h says what each function does. */
#ifndef OPSIFT_CPU_SIMD_AVX512_H
#define OPSIFT_CPU_SIMD_AVX512_H

#define VEC_BYTES 64
#define HAS_PARTIAL_ACCESS 1

#include "cpu/simd/generic.h"
#include "cpu/simd/shuffle_tables.h"

#include <immintrin.h>

typedef uint64_t vmask;

INLINE vec vec_min(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_min_epi8(a, b);
    case 2: return _mm512_min_epi16(a, b);
    case 4: return _mm512_min_epi32(a, b);
    default: return _mm512_min_epi64(a, b);
    }
}

INLINE vec vec_max(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_max_epi8(a, b);
    case 2: return _mm512_max_epi16(a, b);
    case 4: return _mm512_max_epi32(a, b);
    default: return _mm512_max_epi64(a, b);
    }
}

INLINE vmask vec_less(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_cmplt_epi8_mask(a, b);
    case 2: return _mm512_cmplt_epi16_mask(a, b);
    case 4: return _mm512_cmplt_epi32_mask(a, b);
    default: return _mm512_cmplt_epi64_mask(a, b);
    }
}

INLINE vmask vec_equal(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_cmpeq_epi8_mask(a, b);
    case 2: return _mm512_cmpeq_epi16_mask(a, b);
    case 4: return _mm512_cmpeq_epi32_mask(a, b);
    default: return _mm512_cmpeq_epi64_mask(a, b);
    }
}

INLINE vec vec_select(vmask mask, vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_mask_blend_epi8(mask, b, a);
    case 2: return _mm512_mask_blend_epi16((__mmask32)mask, b, a);
    case 4: return _mm512_mask_blend_epi32((__mmask16)mask, b, a);
    default: return _mm512_mask_blend_epi64((__mmask8)mask, b, a);
    }
}

INLINE vec vec_count_up(vec counts, vmask mask, int width) {
    return vec_select(mask, vec_add(counts, vec_splat(1, width), width), counts, width);
}

INLINE vmask mask_or(vmask a, vmask b, int width) {
    switch (width) {
    case 1: return _kor_mask64(a, b);
    case 2: return _kor_mask32((__mmask32)a, (__mmask32)b);
    case 4: return _kor_mask16((__mmask16)a, (__mmask16)b);
    default: return _kor_mask8((__mmask8)a, (__mmask8)b);
    }
}

INLINE uint64_t mask_bits(vmask mask, int width) {
    (void)width;
    return mask;
}

INLINE vmask mask_from_bytes(const void *bytes, int width) {
    if (width == 1)
        return _mm512_test_epi8_mask(vec_load(bytes), vec_load(bytes));
    if (width == 2)
        return _mm256_test_epi8_mask(_mm256_loadu_si256(bytes), _mm256_loadu_si256(bytes));
    const __m128i few = width == 4 ? _mm_loadu_si128(bytes) : _mm_loadu_si64(bytes);
    return _mm_test_epi8_mask(few, few);
}

INLINE vec vec_load_part(const void *from, int64_t bytes) {
    return _mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)bytes), from);
}

INLINE void vec_store_part(void *to, vec v, int64_t bytes) {
    _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, (unsigned)bytes), v);
}

/* This compresses within a register, with the source as the destination, and then stores. The
 * two simpler forms are slow: Zen 4 runs a compress to memory in microcode, and on Zen 4 and 5 a
 * zeroing compress waits for the old value of its destination. */
INLINE int vec_store_bits(void *to, vec v, uint64_t bits, int width) {
    switch (width) {
    case 1: vec_store(to, _mm512_mask_compress_epi8(v, bits, v)); break;
    case 2: vec_store(to, _mm512_mask_compress_epi16(v, (__mmask32)bits, v)); break;
    case 4: vec_store(to, _mm512_mask_compress_epi32(v, (__mmask16)bits, v)); break;
    default: vec_store(to, _mm512_mask_compress_epi64(v, (__mmask8)bits, v)); break;
    }
    return __builtin_popcountll(bits);
}

INLINE void vec_store_split(void *left, void *right, vec v, uint64_t bits, int width) {
    if (width == 8) {
        v = _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(_mm_loadu_si64(lane_order[bits])), v);
        vec_store(left, v);
        vec_store((char *)right - VEC_BYTES, v);
        return;
    }
    const int64_t others = VEC_BYTES / 4 - vec_store_bits(left, v, bits, 4);
    _mm512_mask_storeu_epi32((char *)right - others * 4,
                             (__mmask16)_bzhi_u32(0xffff, (unsigned)others),
                             _mm512_mask_compress_epi32(v, (__mmask16)~bits, v));
}

INLINE vec vec_blend(vec a, vec b, int bit, int width) {
    /* The mask alternates `bit` zeros and `bit` ones: 0xaa... for 1, and 0xcc... for 2. */
    return vec_select(UINT64_MAX / low_bits(2L * bit) * low_bits(bit) << bit, b, a, width);
}

INLINE vec vec_swap(vec v, int distance, int width) {
    switch (distance * width) {
    case 4: return _mm512_shuffle_epi32(v, _MM_PERM_CDAB);
    case 8: return _mm512_shuffle_epi32(v, _MM_PERM_BADC);
    case 12: return _mm512_shuffle_epi32(v, _MM_PERM_ABCD);
    default: return _mm512_permutexvar_epi32(vec_iota(4) ^ vec_splat(distance * width / 4, 4), v);
    }
}

INLINE void vec_transpose_pair(vec *a, vec *b, int bit, int width) {
    const vec x = *a, y = *b;
    switch (bit * width) {
    case 4:
        *a = _mm512_mask_shuffle_epi32(x, 0xaaaa, y, _MM_PERM_CDAB);
        *b = _mm512_mask_shuffle_epi32(y, 0x5555, x, _MM_PERM_CDAB);
        break;
    case 8:
        *a = _mm512_unpacklo_epi64(x, y);
        *b = _mm512_unpackhi_epi64(x, y);
        break;
    case 16:
        *a = _mm512_mask_permutex_epi64(x, 0xcc, y, _MM_SHUFFLE(1, 0, 3, 2));
        *b = _mm512_mask_permutex_epi64(y, 0x33, x, _MM_SHUFFLE(1, 0, 3, 2));
        break;
    default:
        *a = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(1, 0, 1, 0));
        *b = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(3, 2, 3, 2));
        break;
    }
}

INLINE void vec_interleave_pair(vec *a, vec *b, int width) {
    const vec x = *a, y = *b;
    const vec low = width == 8
                        ? (vec){0, 8, 1, 9, 2, 10, 3, 11}
                        : (vec)(i32_lanes){0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const vec high = vec_add(low, vec_splat(VEC_BYTES / 2 / width, width), width);
    *a = width == 8 ? _mm512_permutex2var_epi64(x, low, y) : _mm512_permutex2var_epi32(x, low, y);
    *b = width == 8 ? _mm512_permutex2var_epi64(x, high, y) : _mm512_permutex2var_epi32(x, high, y);
}

INLINE vec vec_load_blocks(const char *const *blocks) {
    vec v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)blocks[0]));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)blocks[1]), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)blocks[2]), 2);
    return _mm512_inserti32x4(v, _mm_loadu_si128((const void *)blocks[3]), 3);
}

INLINE vec vec_zip_low(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_unpacklo_epi8(a, b);
    case 2: return _mm512_unpacklo_epi16(a, b);
    case 4: return _mm512_unpacklo_epi32(a, b);
    default: return _mm512_unpacklo_epi64(a, b);
    }
}

INLINE vec vec_zip_high(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm512_unpackhi_epi8(a, b);
    case 2: return _mm512_unpackhi_epi16(a, b);
    case 4: return _mm512_unpackhi_epi32(a, b);
    default: return _mm512_unpackhi_epi64(a, b);
    }
}

#endif
