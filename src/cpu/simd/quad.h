/* A software gather: a quad is a vector of 16 bytes, put together from elements that lie
 * anywhere and then stored at once.
 *
 * Gather instructions are no faster on most processors, and far slower on some. Storing several
 * elements at once takes fewer of the processor's slots for instructions in flight, so more
 * loads can wait for memory at the same time. */
#ifndef OPSIFT_CPU_SIMD_QUAD_H
#define OPSIFT_CPU_SIMD_QUAD_H

#include "core/base.h"

enum { QUAD_BYTES = 16 };

typedef int64_t quad __attribute__((vector_size(QUAD_BYTES)));

/* `q` with the element, of 1 to 8 bytes, loaded into `lane`. */
INLINE quad quad_with(quad q, int lane, const char *element, int width) {
    typedef int8_t bytes __attribute__((vector_size(QUAD_BYTES)));
    typedef int16_t halves __attribute__((vector_size(QUAD_BYTES)));
    typedef int32_t words __attribute__((vector_size(QUAD_BYTES)));
    bytes b = (bytes)q;
    halves h = (halves)q;
    words w = (words)q;
    switch (width) {
    case 1: b[lane] = (int8_t)load_signed(element, 1); return (quad)b;
    case 2: h[lane] = (int16_t)load_signed(element, 2); return (quad)h;
    case 4: w[lane] = (int32_t)load_signed(element, 4); return (quad)w;
    default: q[lane] = load_signed(element, 8); return q;
    }
}

INLINE void quad_store(char *to, quad q) {
    memcpy(to, &q, sizeof q);
}

#endif
