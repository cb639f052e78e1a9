/* The hash function of dictionary.h. It stands alone so that tests can build keys that collide. */
#ifndef OPSIFT_CPU_ORDER_KEYS_HASH_H
#define OPSIFT_CPU_ORDER_KEYS_HASH_H

#include <stdint.h>

/* 2^32 times the fractional parts of the golden ratio and of the square roots of 3 and 11. Any odd
 * numbers with well mixed bits would do. */
#define HASH_FOLDING_FACTOR 0x9e3779b9U
#define HASH_FIRST_FACTOR 0xbb67ae85U
#define HASH_SECOND_FACTOR 0x510e527fU

/* Folds the halves into one, and mixes that by multiply-xorshift-multiply. The high bits of the
 * result are the best. One multiplication alone would crowd the multiples of some strides together.
 * All arithmetic has 32 bits, which every instruction set can multiply in vectors. */
static inline uint32_t hash_of(uint64_t bits) {
    const uint32_t high = (uint32_t)(bits >> 32) * HASH_FOLDING_FACTOR;
    const uint32_t mixed = ((uint32_t)bits ^ high) * HASH_FIRST_FACTOR;
    return (mixed ^ mixed >> 16) * HASH_SECOND_FACTOR;
}

#endif
