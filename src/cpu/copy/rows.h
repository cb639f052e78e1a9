/* Copies and fills of rows, which the other files here are built on. A run is a row whose
 * elements are contiguous. */
#ifndef OPSIFT_CPU_COPY_ROWS_H
#define OPSIFT_CPU_COPY_ROWS_H

#include "cpu/copy/geometry.h"
#include "cpu/simd/quad.h"
#include "cpu/simd/vector.h"
#include "cpu/tuning/copy.h"
#include "cpu/tuning/processor.h"

/* Copies by x86's REP MOVSB, which fills whole cache lines without reading them first. It
 * declines, and returns false, in two cases. Where the processor does not mark the instruction
 * as fast, as on Zen 2, it takes 3 times as long as a vector loop. And Zen 3 runs it very slowly
 * where the target's offset within its page is just past that of the source. */
INLINE bool copy_as_string(char *to, const char *from,
                           int64_t bytes) { // NOLINT(readability-non-const-parameter)
#if defined(__AVX2__) && !defined(__SANITIZE_ADDRESS__)
    enum { PAGE_BYTES = 4096 };
    if (processor.has_fast_string_copy &&
        ((uintptr_t)to - (uintptr_t)from - 1) % PAGE_BYTES >= CACHE_LINE - 1) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
        return true;
    }
#endif
    (void)to, (void)from, (void)bytes;
    return false;
}

/* Copies a run of any length. Source and target must not overlap. */
INLINE void copy_run(char *to, const char *from, int64_t bytes) {
    if (bytes == VEC_BYTES) {
        vec_store(to, vec_load(from));
        return;
    }
    if (bytes < VEC_BYTES) {
        copy_part(to, from, bytes);
        return;
    }
    if (bytes >= COPY_STRING_LEAST_BYTES && copy_as_string(to, from, bytes))
        return;
    /* The first and last vectors overlap the aligned ones between them. */
    vec_store(to, vec_load(from));
    int64_t done = VEC_BYTES - (int64_t)((uintptr_t)to % VEC_BYTES);
#pragma GCC unroll 2
    for (; done < bytes - VEC_BYTES; done += VEC_BYTES)
        vec_store(to + done, vec_load(from + done));
    vec_store(to + bytes - VEC_BYTES, vec_load(from + bytes - VEC_BYTES));
}

/* Copies `cols` elements, with steps in bytes. A contiguous target is stored a quad at a time. */
INLINE void copy_strided_row(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t cols, int width) {
    const int64_t lanes = QUAD_BYTES / width,
                  last = to_step == width && width <= 8 ? cols - lanes : -1;
    int64_t col = 0;
    for (; col <= last; col += lanes) {
        quad got = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; lane++)
            got = quad_with(got, lane, from + (col + lane) * from_step, width);
        quad_store(to + col * width, got);
    }
#pragma GCC unroll 4
    for (; col < cols; col++)
        copy_bytes(to + col * to_step, from + col * from_step, width);
}

/* `pattern` is a vector of copies of one element, as from vec_repeat(). */
INLINE void fill_run(char *to, vec pattern, int64_t bytes) {
    if (bytes < VEC_BYTES) {
        vec_store_part(to, pattern, bytes);
        return;
    }
    for (int64_t done = 0; done < bytes - VEC_BYTES; done += VEC_BYTES)
        vec_store(to + done, pattern);
    vec_store(to + bytes - VEC_BYTES, pattern);
}

/* Whether a run of this many bytes moves best as one element. */
INLINE bool is_element_width(int64_t bytes) {
    return bytes <= MAX_WIDTH && (bytes & (bytes - 1)) == 0;
}

/* Copies `rows` runs of `bytes` each. The planes' column strides are not used. */
void copy_rows(const struct plane *to, const struct plane *from, int64_t rows, int64_t bytes)
    PER_ISA(copy_rows);

/* Copies elements of `width` bytes row by row, whatever their strides. */
void copy_strided(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                  int64_t width) PER_ISA(copy_strided);

#endif
