/* The vector layer. Kernels are written once over it, and compiled for each instruction set.
 *
 * A `vec` is VEC_BYTES of lanes. Each function takes the lanes' `width` (1, 2, 4 or 8 bytes) as a
 * constant, and treats them as signed integers. The operators & | ^ ~ work on a `vec` as they are.
 * A `vmask` is opaque, with one truth value per lane. Each target's header supplies:
 *
 *   vec_min, vec_max
 *   vec_less, vec_equal            -> vmask
 *   vec_select(mask, a, b)         a where the mask is true, and b elsewhere
 *   vec_count_up(counts, mask)     adds 1 where the mask is true
 *   mask_or(a, b)
 *   mask_bits(mask)                one bit per lane
 *   mask_from_bytes(bytes)         true where the lane's byte in memory is not 0
 *   vec_load_part, vec_store_part  touch only the first 0 to VEC_BYTES bytes; the rest loads as 0
 *   vec_store_bits(to, v, bits)    compress: packs the lanes whose bit is set at `to`, and
 *                                  returns their number; it may overwrite VEC_BYTES in all
 *   vec_store_split(left, right, v, bits)
 *                                  partition: packs those lanes at `left`, and the others so
 *                                  that they end at `right`; it may overwrite VEC_BYTES at each
 *   vec_load_blocks(blocks)        loads each 16 bytes from an address of its own
 *   vec_zip_low, vec_zip_high      interleave halves of each 16 bytes of two vectors
 *   vec_blend(a, b, bit)           b in the lanes i where i & bit is not 0, and a elsewhere
 *   vec_swap(v, distance)          lane i gets lane i ^ distance
 *   vec_transpose_pair(a, b, bit)  exchanges lane i + bit of `a` with lane i of `b`, for each i in
 *                                  which that bit is 0
 *   vec_interleave_pair(a, b)      a0 b0 a1 b1 ..., the first half in `a` and the rest in `b`
 *
 * vec_store_split and the last four take only widths 4 and 8. generic.h adds loads, stores and
 * arithmetic for all targets.
 */
#ifndef OPSIFT_CPU_SIMD_VECTOR_H
#define OPSIFT_CPU_SIMD_VECTOR_H

#include "core/base.h"

/* Follows a declaration, like PRIVATE: each instruction set's copy gets its own symbol. */
#define PER_ISA(name) SYMBOL(EXPANDED_TEXT_OF(ISA) "_" #name)

#if defined(ISA_avx512)
#include "cpu/simd/avx512.h"
#elif defined(ISA_avx2)
#include "cpu/simd/avx2.h"
#elif defined(ISA_neon)
#include "cpu/simd/neon.h"
#else
#include "cpu/simd/portable.h"
#endif

/* Copies up to VEC_BYTES bytes. */
INLINE void copy_part(void *to, const void *from, int64_t bytes) {
#if HAS_PARTIAL_ACCESS
    vec_store_part(to, vec_load_part(from, bytes), bytes);
#else
    copy_few_bytes(to, from, bytes);
#endif
}

/* Repeats an element of 1 to 16 bytes. */
INLINE vec vec_repeat(const char *element, int width) {
    const char *const blocks[] = {element, element, element, element};
    return width == 16 ? vec_load_blocks(blocks) : vec_splat(load_signed(element, width), width);
}

/* The value of the largest lane. */
INLINE int64_t vec_largest(vec v, int width) {
#pragma GCC unroll 4
    for (int distance = VEC_BYTES / 16; distance > 0; distance /= 2)
        v = vec_max(v, vec_swap(v, distance, 8), width);
#pragma GCC unroll 4
    for (int bits = 32; bits >= 8 * width; bits /= 2)
        v = vec_max(v, (vec)((u64_lanes)v >> bits), width);
    return load_signed(&v, width);
}

INLINE int64_t vec_smallest(vec v, int width) {
    return ~vec_largest(~v, width);
}

#endif
