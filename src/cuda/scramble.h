/* The hash that chooses the positions of a sample. A test uses it too, without core/base.h, so
 * whoever includes this file must define INLINE. */
#ifndef OPSIFT_CUDA_SCRAMBLE_H
#define OPSIFT_CUDA_SCRAMBLE_H

#include <stdint.h>

/* The finaliser of SplitMix64. */
INLINE uint64_t scramble(uint64_t bits) {
    bits = (bits + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

#endif
