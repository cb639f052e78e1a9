/* Copies one plane, by choosing the kernel that suits its strides and dtypes:
 *
 *     both contiguous along rows         copy_rows()
 *     one value for each row             fill_rows()
 *     contiguous in opposite directions  transpose_plane()
 *     any other strides                  copy_strided(), by columns if the rows are short
 *     different dtypes                   cast_run(), on tiles that the above make contiguous */
#include "cpu/copy/plane.h"

#include "cpu/copy/cast.h"

/* Transposes both planes if they are one column, or if only the columns of the target are
 * contiguous. Then joins the rows into one, if they follow each other in both planes. */
INLINE void simplify_planes(struct plane *to, struct plane *from, int64_t *rows, int64_t *cols) {
    const int width = dtype_width(to->dtype);
    if (*cols == 1 || (*rows > 1 && to->row_stride == width && to->col_stride != width)) {
        const int64_t old_rows = *rows;
        *to = plane_transposed(*to);
        *from = plane_transposed(*from);
        *rows = *cols;
        *cols = old_rows;
    }
    if (to->row_stride == *cols * to->col_stride && from->row_stride == *cols * from->col_stride) {
        *cols *= *rows;
        *rows = 1;
    }
}

/* Each row of `from` is one value. */
INLINE void fill_rows(struct plane to, struct plane from, int64_t rows, int64_t cols, int width) {
    for (int64_t row = 0; row < rows; row++)
        fill_run(to.data + row * to.row_stride,
                 vec_repeat(from.data + row * from.row_stride, width), cols * width);
}

/* For many short rows, where a loop along each would be mostly overhead. The inner loop runs down
 * the columns instead, in bands of rows that stay cached until their last column. */
static void copy_by_columns(struct plane to, struct plane from, int64_t rows, int64_t cols,
                            int width) {
    for (int64_t row = 0; row < rows; row += COPY_BY_COLUMNS_ROWS) {
        const struct plane out = plane_transposed(plane_at(to, row, 0));
        const struct plane in = plane_transposed(plane_at(from, row, 0));
        copy_strided(&out, &in, cols, min64(COPY_BY_COLUMNS_ROWS, rows - row), width);
    }
}

static void copy_without_cast(const struct plane *to_plane, const struct plane *from_plane,
                              int64_t rows, int64_t cols, struct room staging) {
    struct plane to = load_plane(to_plane), from = load_plane(from_plane);
    const int width = dtype_width(to.dtype);
    simplify_planes(&to, &from, &rows, &cols);
    const bool transposes = to.col_stride == width && from.row_stride == width && rows > 1;
    if (to.col_stride == width && from.col_stride == width)
        copy_rows(&to, &from, rows, cols * width);
    else if (to.col_stride == width && from.col_stride == 0 &&
             !(transposes && cols <= MOST_CHANNELS))
        fill_rows(to, from, rows, cols, width);
    else if (transposes && rows * cols > COPY_SCALAR_TRANSPOSE_MOST_ELEMENTS)
        transpose_plane(&to, &from, rows, cols, staging);
    else if (cols < COPY_SHORT_ROW_ELEMENTS && rows > cols)
        copy_by_columns(to, from, rows, cols, width);
    else
        copy_strided(&to, &from, rows, cols, width);
}

static bool is_dense(struct plane plane, int64_t rows, int64_t cols) {
    const int width = dtype_width(plane.dtype);
    return plane.col_stride == width && (rows == 1 || plane.row_stride == cols * width);
}

/* cast_run() takes one contiguous run. So a source that is not dense is first copied to the start
 * of `tile`, and for a target that is not dense the cast writes to the end of `tile`, which is then
 * copied out. Those copies and the cast take turns to use `buffer`. */
static void cast_tile(int64_t *buffer, struct plane to, struct plane from, int64_t rows,
                      int64_t cols) {
    _Alignas(CACHE_LINE) char tile[CAST_TILE_BYTES];
    char *const after = tile + CAST_TILE_BYTES - rows * cols * dtype_width(to.dtype);
    const struct plane in = is_dense(from, rows, cols) ? from : dense_plane(tile, cols, from.dtype);
    const struct plane out = is_dense(to, rows, cols) ? to : dense_plane(after, cols, to.dtype);
    const struct room staging = {(char *)buffer, CAST_BUFFER_BYTES};
    if (in.data != from.data)
        copy_without_cast(&in, &from, rows, cols, staging);
    cast_run(buffer, out.data, out.dtype, in.data, in.dtype, rows * cols);
    if (out.data != to.data)
        copy_without_cast(&to, &out, rows, cols, staging);
}

OWN_FRAME void cast_plane(const struct plane *to_plane, const struct plane *from_plane,
                          int64_t rows, int64_t cols) {
    _Alignas(CACHE_LINE) int64_t buffer[CAST_BUFFER_BYTES / sizeof(int64_t)];
    struct plane to = load_plane(to_plane), from = load_plane(from_plane);
    simplify_planes(&to, &from, &rows, &cols);
    if (is_dense(to, 1, cols) && is_dense(from, 1, cols) &&
        (rows == 1 || cols >= CAST_UNTILED_ROW_LEAST_ELEMENTS)) {
        for (int64_t row = 0; row < rows; row++)
            cast_run(buffer, plane_at(to, row, 0).data, to.dtype, plane_at(from, row, 0).data,
                     from.dtype, cols);
        return;
    }
    /* In elements: the largest power of two for which source and target both fit the tile. */
    const int64_t tile_size =
        CAST_TILE_BYTES >>
        bit_length((uint64_t)(dtype_width(to.dtype) + dtype_width(from.dtype) - 1));
    const bool is_transposed = rows > 1 && from.row_stride == dtype_width(from.dtype);
    const int64_t tile_cols =
        min64(cols, is_transposed ? tile_size / min64(rows, CAST_TRANSPOSED_TILE_ROWS) : tile_size);
    const int64_t tile_rows = tile_size / tile_cols;
    for (int64_t row = 0; row < rows; row += tile_rows)
        for (int64_t col = 0; col < cols; col += tile_cols)
            cast_tile(buffer, plane_at(to, row, col), plane_at(from, row, col),
                      min64(tile_rows, rows - row), min64(tile_cols, cols - col));
}

void copy_plane_through(const struct plane *to, const struct plane *from, int64_t rows,
                        int64_t cols, struct room staging) {
    if (to->dtype == from->dtype)
        copy_without_cast(to, from, rows, cols, staging);
    else
        cast_plane(to, from, rows, cols);
}

void read_positions(char *buffer, opsift_dtype dtype, const struct loop *loop, int operand,
                    struct range range) {
    struct walk walk;
    for (walk_start(&walk, loop, range); walk_next(&walk);) {
        const struct plane to = dense_plane(buffer, walk.cols, dtype);
        const struct plane from = walk_plane(&walk, operand);
        copy_plane(&to, &from, walk.rows, walk.cols);
        buffer += walk.rows * to.row_stride;
    }
}

void expose_transposition(struct loop *loop, int operand) {
    const int width = dtype_width(loop->dtypes[operand]);
    if (abs64(loop->dims[0].strides[operand]) <= width)
        return;
    for (int dim = 2; dim < loop->ndim; dim++)
        if (loop->dims[dim].strides[operand] == width)
            loop_move_dim(loop, dim, 1);
}
