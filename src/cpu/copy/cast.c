/* Casts. A block is widened into one of three carriers, which loses nothing that the target could
 * hold, and then narrowed: a few dozen loops serve every pair of dtypes. */
#include "core/convert.h"
#include "cpu/copy/plane.h"

/* Carriers and transpositions take turns in one buffer. */
enum { BLOCK = LEAST_STAGING_BYTES / sizeof(int64_t) };
enum { TILE_BYTES = 4 << 10, TRANSPOSED_TILE_ROWS = 16, SHORTEST_UNTILED_ROW = 256 };

INLINE void convert_all(char *restrict to, opsift_dtype to_dtype, const char *restrict from,
                        opsift_dtype from_dtype, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        convert(to + i * dtype_width(to_dtype), to_dtype, from + i * dtype_width(from_dtype),
                from_dtype);
}

INLINE void widen_to(char *to, opsift_dtype carrier, const char *from, opsift_dtype dtype,
                     int64_t count) {
    switch (dtype) {
    case OPSIFT_BOOL: convert_all(to, carrier, from, OPSIFT_BOOL, count); break;
    case OPSIFT_UINT8: convert_all(to, carrier, from, OPSIFT_UINT8, count); break;
    case OPSIFT_UINT16: convert_all(to, carrier, from, OPSIFT_UINT16, count); break;
    case OPSIFT_UINT32: convert_all(to, carrier, from, OPSIFT_UINT32, count); break;
    case OPSIFT_UINT64: convert_all(to, carrier, from, OPSIFT_UINT64, count); break;
    case OPSIFT_INT8: convert_all(to, carrier, from, OPSIFT_INT8, count); break;
    case OPSIFT_INT16: convert_all(to, carrier, from, OPSIFT_INT16, count); break;
    case OPSIFT_INT32: convert_all(to, carrier, from, OPSIFT_INT32, count); break;
    case OPSIFT_INT64: convert_all(to, carrier, from, OPSIFT_INT64, count); break;
    case OPSIFT_FLOAT16: convert_all(to, carrier, from, OPSIFT_FLOAT16, count); break;
    case OPSIFT_BFLOAT16: convert_all(to, carrier, from, OPSIFT_BFLOAT16, count); break;
    case OPSIFT_FLOAT32: convert_all(to, carrier, from, OPSIFT_FLOAT32, count); break;
    default: convert_all(to, carrier, from, OPSIFT_FLOAT64, count); break;
    }
}

static void widen(char *to, opsift_dtype carrier, const char *from, opsift_dtype dtype,
                  int64_t count) {
    if (carrier == OPSIFT_FLOAT32)
        widen_to(to, OPSIFT_FLOAT32, from, dtype, count);
    else if (carrier == OPSIFT_FLOAT64)
        widen_to(to, OPSIFT_FLOAT64, from, dtype, count);
    else
        widen_to(to, OPSIFT_INT64, from, dtype, count);
}

static void wrap_integers(char *to, int width, const char *from, int64_t count) {
    switch (width) {
    case 1: convert_all(to, OPSIFT_INT8, from, OPSIFT_INT64, count); break;
    case 2: convert_all(to, OPSIFT_INT16, from, OPSIFT_INT64, count); break;
    case 4: convert_all(to, OPSIFT_INT32, from, OPSIFT_INT64, count); break;
    default: copy_run(to, from, count * 8); break;
    }
}

static void test_nonzero(char *to, const char *from, opsift_dtype dtype, int64_t count) {
    switch (dtype) {
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT16, count); break;
    case OPSIFT_FLOAT32: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT32, count); break;
    case OPSIFT_FLOAT64: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT64, count); break;
    case OPSIFT_UINT8:
    case OPSIFT_INT8: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT8, count); break;
    case OPSIFT_UINT16:
    case OPSIFT_INT16: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT16, count); break;
    case OPSIFT_UINT32:
    case OPSIFT_INT32: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT32, count); break;
    default: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT64, count); break;
    }
}

static opsift_dtype carrier_for(opsift_dtype to, opsift_dtype from) {
    if (dtype_kind(to) == KIND_FLOAT)
        return to == OPSIFT_FLOAT64 ? OPSIFT_FLOAT64 : OPSIFT_FLOAT32;
    return dtype_kind(from) == KIND_FLOAT ? OPSIFT_FLOAT64 : OPSIFT_INT64;
}

/* Up to BLOCK contiguous real numbers, whose target is not a carrier. */
static void cast_through(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
                         opsift_dtype from_dtype, int64_t count) {
    const opsift_dtype carrier = carrier_for(to_dtype, from_dtype);
    if (from_dtype != carrier) {
        widen((char *)buffer, carrier, from, from_dtype, count);
        from = (const char *)buffer;
    }
    if (to_dtype == OPSIFT_FLOAT16) {
        convert_all(to, OPSIFT_FLOAT16, from, OPSIFT_FLOAT32, count);
    } else if (to_dtype == OPSIFT_BFLOAT16) {
        convert_all(to, OPSIFT_BFLOAT16, from, OPSIFT_FLOAT32, count);
    } else if (carrier == OPSIFT_FLOAT64) {
        const uint64_t max = dtype_integer_max(to_dtype);
        for (int64_t i = 0; i < count; i++)
            buffer[i] = saturate(load_float64(from + i * 8), max, dtype_is_unsigned(to_dtype));
        wrap_integers(to, dtype_width(to_dtype), (const char *)buffer, count);
    } else {
        wrap_integers(to, dtype_width(to_dtype), from, count);
    }
}

static void cast_reals(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
                       opsift_dtype from_dtype, int64_t count) {
    if (to_dtype == carrier_for(to_dtype, from_dtype)) {
        widen(to, to_dtype, from, from_dtype, count);
        return;
    }
    for (int64_t done = 0; done < count; done += BLOCK)
        cast_through(buffer, to + done * dtype_width(to_dtype), to_dtype,
                     from + done * dtype_width(from_dtype), from_dtype, min64(BLOCK, count - done));
}

static void cast_run(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
                     opsift_dtype from_dtype, int64_t count) {
    const bool to_complex = dtype_kind(to_dtype) == KIND_COMPLEX;
    if (to_complex != (dtype_kind(from_dtype) == KIND_COMPLEX))
        convert_all(to, to_dtype, from, from_dtype, count);
    else if (to_dtype == OPSIFT_BOOL)
        test_nonzero(to, from, from_dtype, count);
    else
        cast_reals(buffer, to, dtype_real(to_dtype), from, dtype_real(from_dtype),
                   count << to_complex);
}

static bool is_dense(struct plane plane, int64_t rows, int64_t cols) {
    const int width = dtype_width(plane.dtype);
    return plane.col_stride == width && (rows == 1 || plane.row_stride == cols * width);
}

/* A tile is staged on each side where it is not dense. */
static void cast_tile(int64_t *buffer, struct plane to, struct plane from, int64_t rows,
                      int64_t cols) {
    _Alignas(CACHE_LINE) char tile[TILE_BYTES];
    char *const after = tile + TILE_BYTES - rows * cols * dtype_width(to.dtype);
    const struct plane in = is_dense(from, rows, cols) ? from : dense_plane(tile, cols, from.dtype);
    const struct plane out = is_dense(to, rows, cols) ? to : dense_plane(after, cols, to.dtype);
    const struct room staging = {(char *)buffer, LEAST_STAGING_BYTES};
    if (in.data != from.data)
        copy_plane_through(&in, &from, rows, cols, staging);
    cast_run(buffer, out.data, out.dtype, in.data, in.dtype, rows * cols);
    if (out.data != to.data)
        copy_plane_through(&to, &out, rows, cols, staging);
}

void cast_plane(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols) {
    _Alignas(CACHE_LINE) int64_t buffer[BLOCK];
    if (is_dense(*to, 1, cols) && is_dense(*from, 1, cols) &&
        (rows == 1 || cols >= SHORTEST_UNTILED_ROW)) {
        for (int64_t row = 0; row < rows; row++)
            cast_run(buffer, plane_at(*to, row, 0).data, to->dtype, plane_at(*from, row, 0).data,
                     from->dtype, cols);
        return;
    }
    /* The largest power of two for which both sides fit. */
    const int64_t tile_size =
        TILE_BYTES >> bit_length((uint64_t)(dtype_width(to->dtype) + dtype_width(from->dtype) - 1));
    const bool is_transposed = rows > 1 && from->row_stride == dtype_width(from->dtype);
    const int64_t tile_cols =
        min64(cols, is_transposed ? tile_size / min64(rows, TRANSPOSED_TILE_ROWS) : tile_size);
    const int64_t tile_rows = tile_size / tile_cols;
    for (int64_t row = 0; row < rows; row += tile_rows)
        for (int64_t col = 0; col < cols; col += tile_cols)
            cast_tile(buffer, plane_at(*to, row, col), plane_at(*from, row, col),
                      min64(tile_rows, rows - row), min64(tile_cols, cols - col));
}
