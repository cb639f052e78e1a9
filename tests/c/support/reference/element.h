/* The reference's arithmetic on single elements. It is done with numbers, where the library works
 * on bits, so that the two are unlikely to share a mistake. */
#ifndef TESTS_ELEMENT_H
#define TESTS_ELEMENT_H

#include "support/reference/dtypes.h"

#include <string.h>

enum { WIDEST_ELEMENT_BYTES = 16 };

/* A long double holds every real dtype exactly, the 64-bit integers too. */
typedef struct number {
    long double real, imaginary;
    bool is_integer; /* integers wrap where floats saturate */
} number;

/* Neither supports the 8-bit floats. Storing casts the number, as opsift_copy() does. */
number load_number(opsift_dtype dtype, const void *element);
void store_number(opsift_dtype dtype, void *element, number value);

bool is_nonzero(opsift_dtype dtype, const void *element);
bool has_nan(opsift_dtype dtype, const void *element);

/* Equal, except for what a cast leaves unspecified: the bits of a NaN, and which nonzero byte
 * stands for true. */
bool same_value(opsift_dtype dtype, const void *a, const void *b);

/* The sorting order: NaN last. */
bool ranks_below(long double a, long double b);

/* Constant sizes keep these copies out of the sanitizers' slow memcpy. */
static inline void copy_element(void *to, const void *from, size_t width) {
    switch (width) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, WIDEST_ELEMENT_BYTES); break;
    }
}

/* Up to 8 bytes, little-endian. */
static inline uint64_t load_bits(const void *element, size_t width) {
    uint64_t bits[2] = {0};
    copy_element(bits, element, width);
    return bits[0];
}

static inline void store_bits(void *element, size_t width, uint64_t bits) {
    copy_element(element, (uint64_t[2]){bits}, width);
}

#endif
