/* Small things that every layer uses. */
#ifndef OPSIFT_CORE_BASE_H
#define OPSIFT_CORE_BASE_H

#include <opsift.h>

#include <string.h>

/* For bodies that are generic in a width or a dtype: a constant argument specialises them. */
#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__ __attribute__((unused))
#else
#define INLINE static inline __attribute__((always_inline))
#endif
/* For a function with large locals. Inlined, they would take up stack during everything else that
 * its caller calls. */
#define OWN_FRAME static __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define TEXT_OF(tokens) #tokens
#define EXPANDED_TEXT_OF(tokens) TEXT_OF(tokens)
#define SYMBOL(text) __asm__(EXPANDED_TEXT_OF(__USER_LABEL_PREFIX__) "opsift_" text)

/* Follows a declaration. The code keeps the short name, and the linker sees one that cannot clash
 * with a program that links the static library. */
#define PRIVATE(name) SYMBOL("private_" #name)

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const opsift_status tried = (expression);                                                  \
        if (UNLIKELY(tried != OPSIFT_OK))                                                          \
            return tried;                                                                          \
    } while (0)

enum { CACHE_LINE = 64, MAX_WIDTH = 16 };

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

struct range {
    int64_t begin, end;
};

INLINE int64_t length_of(struct range range) {
    return range.end - range.begin;
}

INLINE int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

INLINE int64_t clamp64(int64_t value, int64_t low, int64_t high) {
    return max64(low, min64(value, high));
}

INLINE int64_t abs64(int64_t value) {
    return value < 0 ? -value : value;
}

INLINE int64_t ceil_div(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

INLINE int64_t round_up(int64_t value, int64_t multiple) {
    return ceil_div(value, multiple) * multiple;
}

/* The number of bits that `value` needs. */
INLINE int bit_length(uint64_t value) {
#ifdef __CUDACC__
    return 64 - __clzll((long long)value);
#else
    return value ? 64 - __builtin_clzll(value) : 0;
#endif
}

/* A word with its `count` lowest bits set, for 0 <= count <= 64. */
INLINE uint64_t low_bits(int64_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

INLINE void copy_bytes(void *to, const void *from, int64_t bytes) {
    memcpy(to, from, (size_t)bytes);
}

/* Copies `end` to twice `end` bytes by two moves of a constant size, which may overlap. */
INLINE void copy_both_ends(char *to, const char *from, int64_t bytes, int64_t end) {
    copy_bytes(to, from, end);
    copy_bytes(to + (bytes - end), from + (bytes - end), end);
}

/* Reads a signed integer of 1, 2, 4 or 8 bytes at any alignment. */
INLINE int64_t load_signed(const void *from, int width) {
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } value;
    switch (width) {
    case 1: memcpy(&value.i8, from, 1); return value.i8;
    case 2: memcpy(&value.i16, from, 2); return value.i16;
    case 4: memcpy(&value.i32, from, 4); return value.i32;
    default: memcpy(&value.i64, from, 8); return value.i64;
    }
}

INLINE uint64_t load_unsigned(const void *from, int width) {
    return (uint64_t)load_signed(from, width) & low_bits(8L * width);
}

/* Writes the low 1, 2, 4 or 8 bytes of `value` at any alignment. */
INLINE void store_integer(void *to, int64_t value, int width) {
    const uint8_t u8 = (uint8_t)value;
    const uint16_t u16 = (uint16_t)value;
    const uint32_t u32 = (uint32_t)value;
    switch (width) {
    case 1: memcpy(to, &u8, 1); break;
    case 2: memcpy(to, &u16, 2); break;
    case 4: memcpy(to, &u32, 4); break;
    default: memcpy(to, &value, 8); break;
    }
}

#endif
