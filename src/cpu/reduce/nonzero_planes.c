/* Counts the nonzero elements of many lines at once. How depends on which way memory runs:
 *
 *     along long lines     each vector is compared with zero, and a population count sums the bits
 *     along short lines    many lines become one bitmap, and each counts its own stretch of bits
 *     across the lines     one line in each lane, with a counter as wide as an element
 *     neither way          pieces are first copied so that it does */
#include "cpu/reduce/nonzero_planes.h"

#include "cpu/mask/bitmap.h"
#include "cpu/tuning/count.h"

enum { ROW_BLOCK_WORDS = COUNT_ROW_BLOCK_ELEMENTS / WORD_BITS };

_Static_assert(COUNT_COLUMN_STRETCH_ELEMENTS <= UINT8_MAX, "a counter may be a byte");

INLINE uint32_t hits_among(int64_t count, int64_t nonzero, enum nonzero_question question) {
    return (uint32_t)(question == ALL_NONZERO ? count - nonzero : nonzero);
}

/* ---- Along lines ----------------------------------------------------------------------------- */

OWN_FRAME void count_long_lines(uint32_t *hits, enum nonzero_question question, struct plane plane,
                                int64_t lines, int64_t length) {
    uint64_t discarded[ROW_BLOCK_WORDS];
    const bool may_stop = question != COUNT_NONZERO;
    const int64_t first_block = may_stop && length > COUNT_ROW_BLOCK_ELEMENTS / 2
                                    ? COUNT_FIRST_BLOCK_ELEMENTS
                                    : COUNT_ROW_BLOCK_ELEMENTS;
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t done = 0, count; done < length && !(may_stop && hits[line]); done += count) {
            count = min64(done == 0 ? first_block : COUNT_ROW_BLOCK_ELEMENTS, length - done);
            const int64_t nonzero =
                pack_nonzero(discarded, plane_at(plane, line, done).data, count, plane.dtype);
            hits[line] += hits_among(count, nonzero, question);
        }
    }
}

/* Each line begins where the last one ended. So its count is the difference of two ranks, where a
 * rank is the number of set bits before a position. */
OWN_FRAME void count_short_lines(uint32_t *restrict hits, enum nonzero_question question,
                                 struct plane plane, int64_t lines, int64_t length) {
    uint64_t words[ROW_BLOCK_WORDS + 1];
    int64_t word_ranks[ROW_BLOCK_WORDS + 1];
    const int64_t block_lines = COUNT_ROW_BLOCK_ELEMENTS / length;
    for (int64_t first = 0; first < lines; first += block_lines) {
        const int64_t count = min64(block_lines, lines - first);
        const int64_t last_word = count * length / WORD_BITS;
        words[last_word] = 0; /* in case the lines end just before it */
        pack_nonzero(words, plane_at(plane, first, 0).data, count * length, plane.dtype);
        for (int64_t word = 0, rank = 0; word <= last_word; word++) {
            word_ranks[word] = rank;
            rank += __builtin_popcountll(words[word]);
        }
        int64_t start_rank = 0;
#pragma GCC unroll 4
        for (int64_t line = 0; line < count; line++) {
            const uint64_t end = (uint64_t)((line + 1) * length);
            const uint64_t bits = words[end / WORD_BITS] & low_bits((int64_t)(end % WORD_BITS));
            const int64_t end_rank = word_ranks[end / WORD_BITS] + __builtin_popcountll(bits);
            hits[first + line] += hits_among(length, end_rank - start_rank, question);
            start_rank = end_rank;
        }
    }
}

/* ---- Across lines: a row here is the elements at one position of all lines ------------------- */

/* Adds the zeros in `rows` rows to the counters of their columns. */
INLINE void count_zeros(char *restrict counters, const char *restrict data, int64_t stride,
                        int rows, int64_t bytes, vec magnitude, int width) {
    int64_t at = 0;
    for (; at + VEC_BYTES <= bytes; at += VEC_BYTES) {
        vec counts = vec_load(counters + at);
#pragma GCC unroll 4
        for (int row = 0; row < rows; row++) {
            const vec elements = vec_load(data + row * stride + at);
            counts = vec_count_up(counts, vec_equal(elements & magnitude, (vec){0}, width), width);
        }
        vec_store(counters + at, counts);
    }
    if (at == bytes)
        return;
    vec counts = vec_load(counters + at);
    for (int row = 0; row < rows; row++) {
        const vec elements = vec_load_part(data + row * stride + at, bytes - at);
        counts = vec_count_up(counts, vec_equal(elements & magnitude, (vec){0}, width), width);
    }
    vec_store(counters + at, counts);
}

/* `fold` adjacent rows are read as one, so that narrow ones fill the vectors. There are `rows` of
 * those wide rows. */
INLINE void count_rows(uint32_t *restrict hits, enum nonzero_question question, struct plane plane,
                       int64_t lines, int64_t rows, int64_t fold, char *restrict counters,
                       int width) {
    const vec magnitude = vec_splat((int64_t)dtype_magnitude_bits(plane.dtype), width);
    const int64_t bytes = fold * lines * width, stride = fold * plane.col_stride;
    for (int64_t first = 0; first < rows; first += COUNT_COLUMN_STRETCH_ELEMENTS) {
        const int64_t end = min64(first + COUNT_COLUMN_STRETCH_ELEMENTS, rows);
        memset(counters, 0, (size_t)round_up(bytes, VEC_BYTES));
        int64_t row = first;
        for (; row + COUNT_ROWS_AT_ONCE <= end; row += COUNT_ROWS_AT_ONCE)
            count_zeros(counters, plane.data + row * stride, stride, COUNT_ROWS_AT_ONCE, bytes,
                        magnitude, width);
        for (; row < end; row++)
            count_zeros(counters, plane.data + row * stride, stride, 1, bytes, magnitude, width);
        const uint32_t counted = (uint32_t)(end - first);
        for (const char *part = counters; part < counters + bytes; part += lines * width) {
            for (int64_t line = 0; line < lines; line++) {
                const uint32_t zeros = (uint32_t)load_unsigned(part + line * width, width);
                hits[line] += question == ALL_NONZERO ? zeros : counted - zeros;
            }
        }
    }
}

OWN_FRAME void count_folded_rows(uint32_t *hits, enum nonzero_question question, struct plane plane,
                                 int64_t lines, int64_t rows, int64_t fold) {
    _Alignas(CACHE_LINE) char counters[COUNT_TILE_BYTES];
    switch (dtype_width(plane.dtype)) {
    case 1: count_rows(hits, question, plane, lines, rows, fold, counters, 1); break;
    case 2: count_rows(hits, question, plane, lines, rows, fold, counters, 2); break;
    case 4: count_rows(hits, question, plane, lines, rows, fold, counters, 4); break;
    default: count_rows(hits, question, plane, lines, rows, fold, counters, 8); break;
    }
}

static void count_across_lines(uint32_t *hits, enum nonzero_question question, struct plane plane,
                               int64_t lines, int64_t length) {
    const int64_t bytes = lines * plane.row_stride;
    const int64_t fold = min64(COUNT_FOLDED_ROW_BYTES / bytes, length / COUNT_LEAST_FOLDED_ROWS);
    int64_t done = 0;
    if (plane.col_stride == bytes && fold > 1) {
        count_folded_rows(hits, question, plane, lines, length / fold, fold);
        done = length - length % fold;
    }
    if (done < length)
        count_folded_rows(hits, question, plane_at(plane, 0, done), lines, length - done, 1);
}

/* ---- Choosing -------------------------------------------------------------------------------- */

/* Returns false, having done nothing, if the plane cannot be read where it lies. */
static bool count_in_place(uint32_t *hits, enum nonzero_question question, struct plane plane,
                           int64_t lines, int64_t length) {
    const int width = dtype_width(plane.dtype);
    const bool runs_along = plane.col_stride == width || length == 1;
    const bool is_dense = plane.row_stride == length * width;
    if (dtype_as_tested(plane.dtype) != plane.dtype)
        return false;
    if (plane.row_stride == width && lines > 1)
        count_across_lines(hits, question, plane, lines, length);
    else if (runs_along && is_dense && lines > 1 && length <= COUNT_SHORT_LINE_ELEMENTS)
        count_short_lines(hits, question, plane, lines, length);
    else if (runs_along && (length >= COUNT_SHORT_SIDE_ELEMENTS || lines == 1))
        count_long_lines(hits, question, plane, lines, length);
    else
        return false;
    return true;
}

static bool is_staged_along_lines(struct plane plane, int64_t lines, int64_t length) {
    if (min64(lines, length) >= COUNT_SHORT_SIDE_ELEMENTS)
        return abs64(plane.col_stride) <= abs64(plane.row_stride);
    return lines <= length || plane.col_stride == dtype_width(plane.dtype);
}

void count_hits(uint32_t *hits, enum nonzero_question question, const struct plane *plane,
                int64_t lines, int64_t length, struct room staging) {
    if (count_in_place(hits, question, load_plane(plane), lines, length))
        return;
    const opsift_dtype dtype = dtype_as_tested(plane->dtype);
    const int64_t capacity = staging.bytes / dtype_width(dtype);
    const bool is_along = is_staged_along_lines(*plane, lines, length);
    const int64_t piece_length = min64(length, is_along ? capacity : capacity / lines);
    const int64_t piece_lines = min64(lines, capacity / piece_length);
    for (int64_t line = 0; line < lines; line += piece_lines) {
        for (int64_t done = 0; done < length; done += piece_length) {
            const int64_t rows = min64(piece_lines, lines - line);
            const int64_t cols = min64(piece_length, length - done);
            const struct plane from = plane_at(*plane, line, done);
            const struct plane to =
                is_along ? dense_plane(staging.memory, cols, dtype)
                         : plane_transposed(dense_plane(staging.memory, rows, dtype));
            copy_plane(&to, &from, rows, cols);
            count_in_place(hits + line, question, to, rows, cols);
        }
    }
}
