/* Moving a matrix of elements on one thread: what every other kernel stages its data with. */
#ifndef OPSIFT_CPU_COPY_PLANE_H
#define OPSIFT_CPU_COPY_PLANE_H

#include "cpu/runtime/parallel.h"
#include "cpu/runtime/processor.h"
#include "cpu/simd/quad.h"
#include "cpu/simd/vector.h"
#include "device.h"

/* Transpositions with up to this many rows or columns have loops of their own. */
enum { MOST_CHANNELS = 4 };

/* Some transpositions are staged in tiles, which gain from size once the copy outgrows the cache.
 */
enum { LEAST_STAGING_BYTES = 4 << 10, MOST_STAGING_BYTES = 16 << 10 };

/* The room that is worth asking for, in a job that copies `bytes` in all. */
INLINE int64_t staging_bytes_for(int64_t bytes) {
    return bytes >= MIB ? MOST_STAGING_BYTES : 0;
}

/* Copies, casts, fills or transposes, as the strides and dtypes ask. It stages on the stack unless
 * `staging` has at least LEAST_STAGING_BYTES. */
void copy_plane_through(const struct plane *to, const struct plane *from, int64_t rows,
                        int64_t cols, struct room staging) PER_ISA(copy_plane_through);

INLINE void copy_plane(const struct plane *to, const struct plane *from, int64_t rows,
                       int64_t cols) {
    copy_plane_through(to, from, rows, cols, (struct room){NULL, 0});
}

void cast_plane(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols)
    PER_ISA(cast_plane);

/* Rows of `bytes` that are contiguous in both. */
void copy_rows(const struct plane *to, const struct plane *from, int64_t rows, int64_t bytes)
    PER_ISA(copy_rows);

/* One element at a time, for any strides. */
void copy_strided(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                  int64_t width) PER_ISA(copy_strided);

/* Column c of `to`, whose rows are contiguous, gets `rows` contiguous elements from columns[c]. */
void gather_columns(const struct plane *to, const char *const *columns, int64_t rows, int64_t cols,
                    int width) PER_ISA(gather_columns);

/* The same where the columns are those of a plane. */
void transpose_plane(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                     struct room staging) PER_ISA(transpose_plane);

/* Copies an operand's elements at a range of a loop's positions to a contiguous buffer. */
void read_positions(char *buffer, opsift_dtype dtype, const struct loop *loop, int operand,
                    struct range range) PER_ISA(read_positions);

INLINE struct plane plane_at(struct plane plane, int64_t row, int64_t col) {
    plane.data += row * plane.row_stride + col * plane.col_stride;
    return plane;
}

/* Field by field, as it was stored: a wider load would wait for those stores to finish. */
INLINE struct plane plane_from(const struct plane *plane) {
    return (struct plane){plane->data, plane->row_stride, plane->col_stride, plane->dtype};
}

INLINE struct plane plane_transposed(struct plane plane) {
    return (struct plane){plane.data, plane.col_stride, plane.row_stride, plane.dtype};
}

INLINE struct plane dense_plane(void *data, int64_t cols, opsift_dtype dtype) {
    return (struct plane){data, cols * dtype_width(dtype), dtype_width(dtype), dtype};
}

/* An operand within the two inner dimensions of a loop. */
INLINE struct plane loop_plane(const struct loop *loop, int operand) {
    return (struct plane){loop->data[operand], loop->dims[1].strides[operand],
                          loop->dims[0].strides[operand], loop->dtypes[operand]};
}

/* The same within the rectangle that a walk has reached. */
INLINE struct plane walk_plane(const struct walk *walk, int operand) {
    struct plane plane = loop_plane(walk->loop, operand);
    plane.data = walk->data[operand];
    return plane;
}

/* Pairs the inner dimension with one along which `operand` is contiguous, if it is not along the
 * inner one, so that the walk's rectangles can be transposed. */
void expose_transposition(struct loop *loop, int operand) PER_ISA(expose_transposition);

/* The string instruction fills whole cache lines without reading them first. Where it is not
 * marked as fast, as on Zen 2, it takes 3 times as long as a vector loop. Zen 3 runs it very slowly
 * where the target is just past the source within a page. */
INLINE bool copy_as_string(char *to, const char *from,
                           int64_t bytes) { // NOLINT(readability-non-const-parameter)
#if defined(__AVX2__) && !defined(__SANITIZE_ADDRESS__)
    if (processor.has_fast_string_copy &&
        ((uintptr_t)to - (uintptr_t)from - 1) % (4 * KIB) >= CACHE_LINE - 1) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
        return true;
    }
#endif
    (void)to, (void)from, (void)bytes;
    return false;
}

/* A contiguous run of any length. */
INLINE void copy_run(char *to, const char *from, int64_t bytes) {
    if (bytes == VEC_BYTES) {
        vec_store(to, vec_load(from));
        return;
    }
    if (bytes < VEC_BYTES) {
        copy_part(to, from, bytes);
        return;
    }
    if (bytes >= 4 * KIB && copy_as_string(to, from, bytes))
        return;
    /* The first and last vectors overlap the aligned ones between them. */
    vec_store(to, vec_load(from));
    int64_t done = VEC_BYTES - (int64_t)((uintptr_t)to % VEC_BYTES);
#pragma GCC unroll 2
    for (; done < bytes - VEC_BYTES; done += VEC_BYTES)
        vec_store(to + done, vec_load(from + done));
    vec_store(to + bytes - VEC_BYTES, vec_load(from + bytes - VEC_BYTES));
}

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

#endif
