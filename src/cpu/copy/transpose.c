/* Blocked transposition, with perfect shuffles in registers.
 *
 * A tile loads 16 bytes from each of as many columns as a vector has lanes. Then it zips vector
 * i with vector i + n / 2, for log2(n) rounds, where n elements make 16 bytes. For columns a to
 * d of 4-byte elements, in vectors of 16 bytes:
 *
 *     a0 a1 a2 a3      a0 c0 a1 c1      a0 b0 c0 d0
 *     b0 b1 b2 b3  ->  a2 c2 a3 c3  ->  a1 b1 c1 d1
 *     c0 c1 c2 c3      b0 d0 b1 d1      a2 b2 c2 d2
 *     d0 d1 d2 d3      b2 d2 b3 d3      a3 b3 c3 d3
 *
 * A wider vector does the same for further columns in each further 16 bytes. So no shuffle
 * crosses 16 bytes, and few registers are needed. */
#include "cpu/copy/transpose.h"

#include "cpu/copy/rows.h"

/* Whether cache lines at this stride fall into a few sets of the cache, and evict each other. */
INLINE bool causes_conflict_misses(int64_t stride) {
    return stride != 0 && stride % TRANSPOSE_CONFLICT_STRIDE_BYTES == 0;
}

/* A prefetch cannot fault, so its address may lie outside the plane. */
INLINE void prefetch_to_l2(const char *start, int64_t offset) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, it might not be valid
    __builtin_prefetch((const void *)((uintptr_t)start + (uintptr_t)offset), 0, 2);
}

/* Transposes the 16 bytes at `offset` in each column. `columns` has an entry for every lane of a
 * vector, but only the first `rows` rows are stored, and only `bytes` of each. */
INLINE void transpose_tile(char *to, int64_t row_stride, const char *const *columns, int64_t offset,
                           int64_t rows, int64_t bytes, int width) {
    const int size = QUAD_BYTES / width;
    vec v[QUAD_BYTES], zipped[QUAD_BYTES];
#pragma GCC unroll 16
    for (int i = 0; i < size; i++) {
        const char *blocks[VEC_BYTES / QUAD_BYTES];
#pragma GCC unroll 4
        for (int block = 0; block < VEC_BYTES / QUAD_BYTES; block++)
            blocks[block] = columns[block * size + i] + offset;
        v[i] = vec_load_blocks(blocks);
    }
#pragma GCC unroll 4
    for (int stage = size; stage > 1; stage /= 2) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < size / 2; i++) {
            zipped[2 * i] = vec_zip_low(v[i], v[i + size / 2], width);
            zipped[2 * i + 1] = vec_zip_high(v[i], v[i + size / 2], width);
        }
#pragma GCC unroll 16
        for (int i = 0; i < size; i++)
            v[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < size; i++) {
        if (i == rows)
            break;
        if (bytes == VEC_BYTES)
            vec_store(to + i * row_stride, v[i]);
        else
            vec_store_part(to + i * row_stride, v[i], bytes);
    }
}

/* The last tile in each direction is moved back to overlap the one before it. */
INLINE void transpose_tiles(struct plane to, const char *const *columns, int64_t rows, int64_t cols,
                            int width) {
    const int64_t lanes = VEC_BYTES / width, size = QUAD_BYTES / width;
    const int64_t bytes = min64(cols, lanes) * width, last_row = max64(rows - size, 0);
    const char *padded[VEC_BYTES];
    if (cols < lanes) {
        for (int64_t col = 0; col < lanes; col++)
            padded[col] = columns[min64(col, cols - 1)];
        columns = padded;
    }
    const int64_t height =
        causes_conflict_misses(to.row_stride) ? size : TRANSPOSE_PANEL_COLUMN_BYTES / width;
    for (int64_t top = 0; top < rows; top += height) {
        const int64_t bottom = min64(top + height, rows);
        for (int64_t next_col = 0; next_col < cols; next_col += lanes) {
            const int64_t col = max64(min64(next_col, cols - lanes), 0);
            for (int64_t next_row = top; next_row < bottom; next_row += size) {
                const int64_t row = min64(next_row, last_row);
                transpose_tile(to.data + row * to.row_stride + col * width, to.row_stride,
                               columns + col, row * width, rows, bytes, width);
            }
        }
    }
}

/* With a constant number of channels, the compiler turns these loops into shuffles. */
INLINE void interleave(char *restrict to, const char *const *columns, int64_t rows, int channels,
                       int width) {
    const char *sources[MOST_CHANNELS];
    for (int channel = 0; channel < channels; channel++)
        sources[channel] = columns[channel];
    for (int64_t row = 0; row < rows; row++)
#pragma GCC unroll 4
        for (int channel = 0; channel < channels; channel++)
            store_integer(to + (row * channels + channel) * width,
                          load_signed(sources[channel] + row * width, width), width);
}

INLINE void deinterleave(char *to, int64_t row_stride, const char *restrict from, int64_t cols,
                         int channels, int width) {
    for (int64_t col = 0; col < cols; col++)
#pragma GCC unroll 4
        for (int channel = 0; channel < channels; channel++)
            store_integer(to + channel * row_stride + col * width,
                          load_signed(from + (col * channels + channel) * width, width), width);
}

/* `may_overread` says that 16 bytes can be read from each column, even if it is shorter. */
INLINE void gather_columns_of(struct plane to, const char *const *columns, int64_t rows,
                              int64_t cols, bool may_overread, int width) {
    const bool is_dense = to.row_stride == cols * width && width < MAX_WIDTH;
    if (is_dense && cols == 2) {
        interleave(to.data, columns, rows, 2, width);
    } else if (is_dense && cols == 3) {
        interleave(to.data, columns, rows, 3, width);
    } else if (is_dense && cols == 4) {
        interleave(to.data, columns, rows, 4, width);
    } else if (rows * width >= QUAD_BYTES || may_overread) {
        transpose_tiles(to, columns, rows, cols, width);
    } else {
        for (int64_t row = 0; row < rows; row++)
#pragma GCC unroll 4
            for (int64_t col = 0; col < cols; col++)
                copy_bytes(to.data + row * to.row_stride + col * width, columns[col] + row * width,
                           width);
    }
}

static void gather_any_columns(const struct plane *to, const char *const *columns, int64_t rows,
                               int64_t cols, bool may_overread, int width) {
    switch (width) {
    case 1: gather_columns_of(*to, columns, rows, cols, may_overread, 1); break;
    case 2: gather_columns_of(*to, columns, rows, cols, may_overread, 2); break;
    case 4: gather_columns_of(*to, columns, rows, cols, may_overread, 4); break;
    case 8: gather_columns_of(*to, columns, rows, cols, may_overread, 8); break;
    default: gather_columns_of(*to, columns, rows, cols, may_overread, 16); break;
    }
}

void gather_columns(const struct plane *to, const char *const *columns, int64_t rows, int64_t cols,
                    int width) {
    gather_any_columns(to, columns, rows, cols, false, width);
}

INLINE void split_channels(const struct plane *to, const char *from, int64_t channels, int64_t cols,
                           int width) {
    if (channels == 2)
        deinterleave(to->data, to->row_stride, from, cols, 2, width);
    else if (channels == 3)
        deinterleave(to->data, to->row_stride, from, cols, 3, width);
    else
        deinterleave(to->data, to->row_stride, from, cols, 4, width);
}

/* A panel is a group of neighbouring columns, whose addresses are listed together. */
static void transpose_panels(const struct plane *to, const struct plane *from, int64_t rows,
                             int64_t cols, int width) {
    /* The processor does not foresee short columns that lie far apart. */
    const bool prefetches = cols > TRANSPOSE_UNPREFETCHED_MOST_COLS &&
                            rows * width <= TRANSPOSE_PREFETCHED_COLUMN_MOST_BYTES &&
                            abs64(from->col_stride) > TRANSPOSE_FAR_STRIDE_BYTES;
    const char *columns[TRANSPOSE_PANEL_COLS];
    /* Where short columns follow each other with no gap, reading 16 bytes from one only runs
     * into the next ones. That is safe for all but the last 8, since a column has at least 2
     * bytes. */
    const bool are_packed =
        rows > 1 && rows * width < QUAD_BYTES && from->col_stride == rows * width;
    const int64_t overread_cols =
        are_packed && cols >= TRANSPOSE_SHORT_COLUMNS_LEAST_COLS ? cols - QUAD_BYTES / 2 : 0;
    for (int64_t first = 0, count; first < cols; first += count) {
        count = min64(TRANSPOSE_PANEL_COLS, (first < overread_cols ? overread_cols : cols) - first);
        for (int64_t col = 0; col < count; col++)
            columns[col] = from->data + (first + col) * from->col_stride;
        for (int64_t col = 0; prefetches && col < count; col++) {
            __builtin_prefetch(columns[col] + TRANSPOSE_PANEL_COLS * from->col_stride, 0, 2);
            __builtin_prefetch(
                columns[col] + TRANSPOSE_PANEL_COLS * from->col_stride + rows * width - 1, 0, 2);
        }
        const struct plane panel = plane_at(*to, 0, first);
        gather_any_columns(&panel, columns, rows, count, first < overread_cols, width);
    }
}

/* A plane may be one worker's part of a tensor, whose size one of the strides still tells. */
static bool is_worth_prefetching(const struct plane *to, const struct plane *from, int64_t rows,
                                 int64_t cols) {
    return min64(rows, cols) * dtype_width(to->dtype) >= TRANSPOSE_PREFETCHED_SIDE_LEAST_BYTES &&
           max64(rows * abs64(to->row_stride), cols * abs64(from->col_stride)) >=
               TRANSPOSE_PREFETCHED_TENSOR_LEAST_BYTES;
}

/* Transposes a block of at least one tile. With each tile it prefetches as much of the next block,
 * which lies `to_ahead` and `from_ahead` bytes further on. A tile reads only a quarter of a cache
 * line from each column, so four tiles in a row share those prefetches. */
INLINE void transpose_block(struct plane to, struct plane from, int64_t rows, int64_t cols,
                            int64_t to_ahead, int64_t from_ahead, int width) {
    enum { TILES_PER_LINE = CACHE_LINE / QUAD_BYTES };
    const int64_t lanes = VEC_BYTES / width, size = QUAD_BYTES / width;
    const int64_t prefetched = ceil_div(lanes, TILES_PER_LINE);
    const char *columns[VEC_BYTES];
    for (int64_t next_col = 0; next_col < cols; next_col += lanes) {
        const int64_t col = min64(next_col, cols - lanes);
        for (int64_t lane = 0; lane < lanes; lane++)
            columns[lane] = from.data + (col + lane) * from.col_stride;
        for (int64_t tile = 0; tile * size < rows; tile++) {
            const int64_t row = min64(tile * size, rows - size);
            char *const target = to.data + row * to.row_stride + col * width;
#pragma GCC unroll 16
            for (int64_t i = 0; i < prefetched; i++)
                prefetch_to_l2(columns[(tile * prefetched + i) & (lanes - 1)],
                               row * width + from_ahead);
#pragma GCC unroll 16
            for (int64_t i = 0; i < size; i++)
                prefetch_to_l2(target, i * to.row_stride + to_ahead);
            transpose_tile(target, to.row_stride, columns, row * width, size, VEC_BYTES, width);
        }
    }
}

static void store_staged_rows(struct plane to, struct plane staged, int64_t rows, int64_t bytes) {
    for (int64_t row = 0; row < rows; row++) {
        char *const target = plane_at(to, row, 0).data;
        for (int64_t at = 0; at < bytes; at += CACHE_LINE)
            prefetch_to_l2(target, TRANSPOSE_STORE_AHEAD_ROWS * to.row_stride + at);
        copy_run(target, plane_at(staged, row, 0).data, bytes);
    }
}

/* For planes that outgrow the cache. The processor cannot follow hundreds of rows and columns at
 * once, so each block prefetches the next: the one below it, or else the top of the next panel.
 *
 * Where the target's rows would evict each other, a block is transposed into `staging`, and then
 * stored one row after another. Otherwise `staging` is NULL. */
INLINE void transpose_blocks(struct plane to, struct plane from, int64_t rows, int64_t cols,
                             char *staging, int width) {
    const int64_t column_bytes =
        width <= 2 ? TRANSPOSE_BLOCK_NARROW_COLUMN_BYTES : TRANSPOSE_BLOCK_COLUMN_BYTES;
    const int64_t height = staging ? TRANSPOSE_STAGED_ROWS : column_bytes / width;
    const int64_t breadth = TRANSPOSE_BLOCK_ROW_BYTES / width;
    const struct plane staged = dense_plane(staging, breadth, to.dtype);
    for (int64_t next_left = 0; next_left < cols; next_left += breadth) {
        const int64_t left = min64(next_left, cols - VEC_BYTES / width);
        for (int64_t next_top = 0; next_top < rows; next_top += height) {
            const int64_t top = min64(next_top, rows - QUAD_BYTES / width);
            const int64_t block_rows = min64(height, rows - top);
            const int64_t block_cols = min64(breadth, cols - left);
            const bool is_lowest = next_top + height >= rows;
            const int64_t down = is_lowest ? -top : height, across = is_lowest ? breadth : 0;
            const struct plane target = plane_at(to, top, left);
            transpose_block(staging ? staged : target, plane_at(from, top, left), block_rows,
                            block_cols, staging ? 0 : down * to.row_stride + across * width,
                            down * width + across * from.col_stride, width);
            if (staging)
                store_staged_rows(target, staged, block_rows, block_cols * width);
        }
    }
}

OWN_FRAME void transpose_large(const struct plane *to, const struct plane *from, int64_t rows,
                               int64_t cols, char *staging) {
    switch (dtype_width(to->dtype)) {
    case 1: transpose_blocks(*to, *from, rows, cols, staging, 1); break;
    case 2: transpose_blocks(*to, *from, rows, cols, staging, 2); break;
    case 4: transpose_blocks(*to, *from, rows, cols, staging, 4); break;
    case 8: transpose_blocks(*to, *from, rows, cols, staging, 8); break;
    default: transpose_blocks(*to, *from, rows, cols, staging, 16); break;
    }
}

/* For columns whose cache lines would evict each other before all of their elements are used.
 * Whole lines are copied to a buffer first, so that each is fetched just once. */
static void transpose_staged(const struct plane *to, const struct plane *from, int64_t rows,
                             int64_t cols, struct room staging) {
    const int width = dtype_width(to->dtype);
    const int64_t most_rows = min64(TRANSPOSE_STAGED_ROWS, round_up(rows, CACHE_LINE / width));
    const int64_t row_lines =
        min64(TRANSPOSE_STAGING_MOST_BYTES / TRANSPOSE_STAGED_ROWS, staging.bytes / most_rows) /
        CACHE_LINE;
    const int64_t most_cols = row_lines * CACHE_LINE / width;
    const struct plane staged = dense_plane(staging.memory, most_rows, from->dtype);
    const struct plane staged_columns = plane_transposed(staged);
    for (int64_t row = 0; row < rows; row += most_rows) {
        for (int64_t col = 0; col < cols; col += most_cols) {
            const int64_t height = min64(most_rows, rows - row),
                          count = min64(most_cols, cols - col);
            const struct plane source = plane_transposed(plane_at(*from, row, col));
            const struct plane target = plane_at(*to, row, col);
            copy_rows(&staged, &source, count, height * width);
            transpose_panels(&target, &staged_columns, height, count, width);
        }
    }
}

OWN_FRAME void transpose_on_stack(const struct plane *to, const struct plane *from, int64_t rows,
                                  int64_t cols) {
    _Alignas(CACHE_LINE) char buffer[TRANSPOSE_STAGING_STACK_BYTES];
    transpose_staged(to, from, rows, cols, (struct room){buffer, sizeof buffer});
}

void transpose_plane(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                     struct room staging) {
    const int width = dtype_width(to->dtype);
    if (rows <= MOST_CHANNELS && from->col_stride == rows * width && width < MAX_WIDTH) {
        switch (width) {
        case 1: split_channels(to, from->data, rows, cols, 1); break;
        case 2: split_channels(to, from->data, rows, cols, 2); break;
        case 4: split_channels(to, from->data, rows, cols, 4); break;
        default: split_channels(to, from->data, rows, cols, 8); break;
        }
        return;
    }
    const bool rows_conflict = causes_conflict_misses(to->row_stride);
    if (is_worth_prefetching(to, from, rows, cols) &&
        (!rows_conflict || staging.bytes >= TRANSPOSE_STAGED_BLOCK_BYTES))
        transpose_large(to, from, rows, cols, rows_conflict ? staging.memory : NULL);
    else if (!causes_conflict_misses(from->col_stride) || rows * width < CACHE_LINE ||
             cols <= TRANSPOSE_UNSTAGED_MOST_COLS)
        transpose_panels(to, from, rows, cols, width);
    else if (staging.bytes >= TRANSPOSE_STAGING_LEAST_BYTES)
        transpose_staged(to, from, rows, cols, staging);
    else
        transpose_on_stack(to, from, rows, cols);
}
