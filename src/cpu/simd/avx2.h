/* AVX2. vector.h says what each function does. */
#ifndef OPSIFT_CPU_SIMD_AVX2_H
#define OPSIFT_CPU_SIMD_AVX2_H

#define VEC_BYTES 32

#include "cpu/simd/shuffle_tables.h"
#include "cpu/simd/unmasked.h"

#include <immintrin.h>

INLINE vec vec_min(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm256_min_epi8(a, b);
    case 2: return _mm256_min_epi16(a, b);
    case 4: return _mm256_min_epi32(a, b);
    default: return vec_select(vec_less(a, b, 8), a, b, 8);
    }
}

INLINE vec vec_max(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm256_max_epi8(a, b);
    case 2: return _mm256_max_epi16(a, b);
    case 4: return _mm256_max_epi32(a, b);
    default: return vec_select(vec_less(a, b, 8), b, a, 8);
    }
}

INLINE uint64_t mask_bits(vmask mask, int width) {
    switch (width) {
    case 1: return (uint32_t)_mm256_movemask_epi8(mask);
    case 2:
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(mask), _mm256_extracti128_si256(mask, 1)));
    case 4: return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(mask));
    default: return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(mask));
    }
}

INLINE vmask mask_from_bytes(const void *bytes, int width) {
    const vec zero = {0};
    switch (width) {
    case 1: return ~vec_equal(vec_load(bytes), zero, 1);
    case 2: return vec_less(zero, _mm256_cvtepu8_epi16(_mm_loadu_si128(bytes)), 2);
    case 4: return vec_less(zero, _mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)), 4);
    default:
        return vec_less(zero, _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)load_signed(bytes, 4))),
                        8);
    }
}

/* Packs the chosen ones of 8 narrow lanes, and returns the address after them. */
INLINE char *store_eight_lanes(char *to, __m128i lanes, uint64_t bits, int width) {
    const uint8_t eight = (uint8_t)bits;
    if (width == 1)
        _mm_storel_epi64((void *)to, _mm_shuffle_epi8(lanes, _mm_loadu_si64(lane_order[eight])));
    else
        _mm_storeu_si128((void *)to,
                         _mm_shuffle_epi8(lanes, _mm_loadu_si128((void *)pair_order[eight])));
    return to + (int64_t)__builtin_popcount(eight) * width;
}

/* The lanes that are set and then the others, for widths 4 and 8. */
INLINE vec chosen_lanes_first(vec v, uint64_t bits, int width) {
    if (width == 8)
        return _mm256_permutevar8x32_epi32(v, vec_load(half_order[bits]));
    return _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(_mm_loadu_si64(lane_order[bits])));
}

INLINE int vec_store_bits(void *to, vec v, uint64_t bits, int width) {
    const __m128i low = _mm256_castsi256_si128(v), high = _mm256_extracti128_si256(v, 1);
    if (width == 1) {
        char *next = store_eight_lanes(to, low, bits, 1);
        next = store_eight_lanes(next, _mm_srli_si128(low, 8), bits >> 8, 1);
        next = store_eight_lanes(next, high, bits >> 16, 1);
        store_eight_lanes(next, _mm_srli_si128(high, 8), bits >> 24, 1);
    } else if (width == 2) {
        store_eight_lanes(store_eight_lanes(to, low, bits, 2), high, bits >> 8, 2);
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

INLINE vec vec_blend(vec a, vec b, int bit, int width) {
    switch (bit * width) {
    case 4: return _mm256_blend_epi32(a, b, 0xaa);
    case 8: return _mm256_blend_epi32(a, b, 0xcc);
    default: return _mm256_blend_epi32(a, b, 0xf0);
    }
}

INLINE vec vec_swap(vec v, int distance, int width) {
    const int bytes = distance * width;
    if (bytes == 16)
        return _mm256_permute4x64_epi64(v, _MM_SHUFFLE(1, 0, 3, 2));
    if (bytes < 16)
        return _mm256_shuffle_epi8(v, vec_iota(1) ^ vec_splat(bytes, 1));
    return _mm256_permutevar8x32_epi32(v, vec_iota(4) ^ vec_splat(bytes / 4, 4));
}

INLINE vec vec_load_blocks(const char *const *blocks) {
    return _mm256_loadu2_m128i((const void *)blocks[1], (const void *)blocks[0]);
}

INLINE vec vec_zip_low(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm256_unpacklo_epi8(a, b);
    case 2: return _mm256_unpacklo_epi16(a, b);
    case 4: return _mm256_unpacklo_epi32(a, b);
    default: return _mm256_unpacklo_epi64(a, b);
    }
}

INLINE vec vec_zip_high(vec a, vec b, int width) {
    switch (width) {
    case 1: return _mm256_unpackhi_epi8(a, b);
    case 2: return _mm256_unpackhi_epi16(a, b);
    case 4: return _mm256_unpackhi_epi32(a, b);
    default: return _mm256_unpackhi_epi64(a, b);
    }
}

INLINE void vec_transpose_pair(vec *a, vec *b, int bit, int width) {
    const vec x = *a, y = *b;
    switch (bit * width) {
    case 4:
        *a = vec_blend(x, _mm256_slli_epi64(y, 32), 1, 4);
        *b = vec_blend(_mm256_srli_epi64(x, 32), y, 1, 4);
        break;
    case 8:
        *a = vec_zip_low(x, y, 8);
        *b = vec_zip_high(x, y, 8);
        break;
    default:
        *a = _mm256_permute2x128_si256(x, y, 0x20);
        *b = _mm256_permute2x128_si256(x, y, 0x31);
        break;
    }
}

INLINE void vec_interleave_pair(vec *a, vec *b, int width) {
    const vec low = vec_zip_low(*a, *b, width);
    *b = vec_zip_high(*a, *b, width);
    *a = low;
    vec_transpose_pair(a, b, 2, 8);
}

#endif
