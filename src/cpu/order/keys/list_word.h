/* The positions of one word's set bits, for lists too short to need bitmap.h's `positions`. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LIST_WORD_H
#define OPSIFT_CPU_ORDER_KEYS_LIST_WORD_H

#include "cpu/mask/bitmap.h"

/* Stores `first` plus the position of each set bit, and returns their number. It may overwrite
 * WORD_BITS positions in all. */
INLINE int64_t list_word(uint16_t *positions, uint64_t word, int64_t first) {
    enum { STEP = VEC_BYTES / 2 };
    int64_t count = 0;
    if (word == 0)
        return 0;
#pragma GCC unroll 8
    for (int bit = 0; bit < WORD_BITS; bit += STEP)
        count +=
            vec_store_bits(positions + count, vec_add(vec_iota(2), vec_splat(first + bit, 2), 2),
                           word >> bit & low_bits(STEP), 2);
    return count;
}

#endif
