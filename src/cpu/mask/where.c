/* where: out[i] = condition[i] ? a[i] : b[i], by a vector blend with no branches.
 *
 * The blend takes rows that are contiguous or a single value. An operand of any other layout or
 * dtype is staged, which means copied and cast into a contiguous buffer, a tile at a time. */
#include "cpu/copy/plane.h"
#include "cpu/mask/kernels.h"
#include "cpu/tuning/mask.h"

enum { OPERANDS = 4, SHORT_ROW_BYTES = WHERE_SHORT_ROW_VECTORS * VEC_BYTES };

_Static_assert(LEAST_WORKSPACE_BYTES >= WHERE_TILE_UNIT_ELEMENTS * OPERANDS * MAX_WIDTH,
               "a tile always fits");

/* Reads a row that is contiguous or one repeated value, with no branch between the two. Each
 * offset is ANDed with `offset_mask`, so a single value is always read from the start of a
 * vector of its copies. */
struct row_reader {
    const char *data;
    int64_t offset_mask; /* all ones, or 0 for a single value */
};

INLINE struct row_reader read_row(struct plane plane, int64_t row, vec *copies, int width) {
    const char *const data = plane.data + row * plane.row_stride;
    if (plane.col_stride != 0)
        return (struct row_reader){data, -1};
    *copies = vec_repeat(data, width);
    return (struct row_reader){(const char *)copies, 0};
}

INLINE vec blend_at(const char *condition, struct row_reader a, struct row_reader b, int64_t col,
                    int width) {
    return vec_select(mask_from_bytes(condition + col, width),
                      vec_load(a.data + (col * width & a.offset_mask)),
                      vec_load(b.data + (col * width & b.offset_mask)), width);
}

INLINE void blend_row(char *out, const char *condition, struct row_reader a, struct row_reader b,
                      int64_t cols, int width) {
    const int64_t last = cols - VEC_BYTES / width, bytes = cols * width;
    if (last < 0) {
        const vec flags = vec_load_part(condition, cols);
        vec_store_part(out,
                       vec_select(mask_from_bytes(&flags, width), vec_load_part(a.data, bytes),
                                  vec_load_part(b.data, bytes), width),
                       bytes);
        return;
    }
    /* The last vector overlaps the others, and the output may be an input, so it is read first. */
    const vec end = blend_at(condition, a, b, last, width);
#pragma GCC unroll 2
    for (int64_t col = 0; col < last; col += VEC_BYTES / width)
        vec_store(out + col * width, blend_at(condition, a, b, col, width));
    vec_store(out + last * width, end);
}

INLINE void blend_rows(const struct plane *planes, int64_t rows, int64_t cols, int width) {
    const struct plane to = planes[WHERE_OUT], conditions = planes[WHERE_CONDITION];
    const struct plane if_true = planes[WHERE_TRUE], if_false = planes[WHERE_FALSE];
    for (int64_t row = 0; row < rows; row++) {
        char *const out = to.data + row * to.row_stride;
        const char *const condition = conditions.data + row * conditions.row_stride;
        vec copies[2];
        const struct row_reader a = read_row(if_true, row, &copies[0], width);
        const struct row_reader b = read_row(if_false, row, &copies[1], width);
        if (conditions.col_stride == 0) {
            const struct row_reader chosen = *condition ? a : b;
            if (!chosen.offset_mask)
                fill_run(out, vec_load(chosen.data), cols * width);
            else if (chosen.data != out)
                copy_run(out, chosen.data, cols * width);
        } else if (width == MAX_WIDTH) {
            for (int64_t at = 0; at < cols * width; at += width) {
                const struct row_reader chosen = condition[at / width] ? a : b;
                memmove(out + at, chosen.data + (at & chosen.offset_mask), MAX_WIDTH);
            }
        } else {
            blend_row(out, condition, a, b, cols, width);
        }
    }
}

static void blend(const struct plane *planes, int64_t rows, int64_t cols) {
    switch (dtype_width(planes[WHERE_OUT].dtype)) {
    case 1: blend_rows(planes, rows, cols, 1); break;
    case 2: blend_rows(planes, rows, cols, 2); break;
    case 4: blend_rows(planes, rows, cols, 4); break;
    case 8: blend_rows(planes, rows, cols, 8); break;
    default: blend_rows(planes, rows, cols, 16); break;
    }
}

/* How each plane of the loop is cut into tiles, and which operands are staged. */
struct where_tiling {
    bool is_staged[OPERANDS];
    bool is_flat; /* rows are too short to blend singly, so a tile is one long row */
    opsift_dtype dtypes[OPERANDS];
    int64_t rows, cols;
    /* What each buffer holds. A broadcast operand is the same in many tiles, and is staged once. */
    struct staged {
        const char *source;
        int64_t rows, cols;
        char *buffer;
    } staged[OPERANDS];
    struct room spare; /* what the tiles leave, for transpositions */
};

INLINE opsift_dtype blended_dtype(const struct loop *loop, int operand) {
    return loop->dtypes[operand == WHERE_CONDITION ? operand : WHERE_OUT];
}

INLINE bool needs_staging(const struct loop *loop, int operand) {
    const int64_t across = loop->dims[0].strides[operand];
    return loop->dtypes[operand] != blended_dtype(loop, operand) ||
           (across != dtype_width(loop->dtypes[operand]) && (across != 0 || operand == WHERE_OUT));
}

/* Whether to join the rows of a tile into one. That stages every operand whose rows do not
 * already follow each other. It always pays for rows below one vector. For rows of a few
 * vectors, it pays only if those operands are the same in every row, and so are staged just
 * once. */
static bool has_short_rows(const struct loop *loop, int64_t width) {
    const struct loop_dim *const across = &loop->dims[0], *const down = across + 1;
    bool are_cheap_to_join =
        across->size * width < SHORT_ROW_BYTES && down->size >= WHERE_JOINED_LEAST_ROWS;
    for (int i = 0; are_cheap_to_join && i < OPERANDS; i++)
        are_cheap_to_join = !down->strides[i] || loop_rows_continue(loop, i);
    return are_cheap_to_join || (down->size > 1 && across->size * width < VEC_BYTES);
}

/* Enough for whole tiles, however the loop is cut and whichever dimension becomes its second. */
static int64_t room_for_tiles(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[WHERE_OUT]);
    const bool may_be_flat = loop->dims[0].size * width < SHORT_ROW_BYTES;
    int64_t position_bytes = 0;
    for (int i = 0; i < OPERANDS; i++)
        if (may_be_flat || needs_staging(loop, i))
            position_bytes += dtype_width(blended_dtype(loop, i));
    const int64_t positions =
        min64(round_up(loop->count, WHERE_TILE_UNIT_ELEMENTS), WHERE_TILE_BYTES / width);
    return max64(positions * position_bytes + staging_bytes_for(loop->count * position_bytes),
                 LEAST_WORKSPACE_BYTES);
}

static void plan_tiles(struct where_tiling *tiling, const struct loop *loop, struct room room) {
    const int64_t cols = loop->dims[0].size, width = dtype_width(loop->dtypes[WHERE_OUT]);
    int64_t position_bytes = 0;
    bool any_transposed = false;
    tiling->is_flat = has_short_rows(loop, width);
    for (int i = 0; i < OPERANDS; i++) {
        const int64_t across = loop->dims[0].strides[i], down = loop->dims[1].strides[i];
        tiling->dtypes[i] = blended_dtype(loop, i);
        tiling->is_staged[i] =
            needs_staging(loop, i) || (tiling->is_flat && !loop_rows_continue(loop, i));
        tiling->staged[i].source = NULL;
        position_bytes += tiling->is_staged[i] ? dtype_width(tiling->dtypes[i]) : 0;
        any_transposed |= across != 0 && down == dtype_width(loop->dtypes[i]);
    }
    tiling->rows = loop->dims[1].size;
    tiling->cols = cols;
    if (position_bytes > 0) {
        const int64_t positions =
            min64(room.bytes / position_bytes / WHERE_TILE_UNIT_ELEMENTS * WHERE_TILE_UNIT_ELEMENTS,
                  WHERE_TILE_BYTES / width);
        tiling->cols =
            min64(min64(cols, positions), any_transposed ? WHERE_TRANSPOSED_TILE_COLS : cols);
        tiling->rows = positions / tiling->cols;
        for (int i = 0; i < OPERANDS; i++)
            if (tiling->is_staged[i])
                tiling->staged[i].buffer =
                    take_room(&room, positions * dtype_width(tiling->dtypes[i]));
    }
    tiling->spare = room;
}

static struct plane stage(struct where_tiling *tiling, int operand, const struct plane *from,
                          int64_t rows, int64_t cols) {
    struct staged *const staged = &tiling->staged[operand];
    const struct plane to = dense_plane(staged->buffer, cols, tiling->dtypes[operand]);
    if (from->data != staged->source || rows > staged->rows || cols != staged->cols) {
        copy_plane_through(&to, from, rows, cols, tiling->spare);
        staged->source = from->data;
        staged->rows = rows;
        staged->cols = cols;
    }
    return to;
}

static void blend_tile(struct where_tiling *tiling, const struct plane *planes, int64_t rows,
                       int64_t cols) {
    struct plane direct[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        if (!tiling->is_staged[i])
            direct[i] = planes[i];
        else if (i == WHERE_OUT)
            direct[i] = dense_plane(tiling->staged[i].buffer, cols, tiling->dtypes[i]);
        else
            direct[i] = stage(tiling, i, &planes[i], rows, cols);
    }
    blend(direct, tiling->is_flat ? 1 : rows, tiling->is_flat ? rows * cols : cols);
    if (tiling->is_staged[WHERE_OUT])
        copy_plane_through(&planes[WHERE_OUT], &direct[WHERE_OUT], rows, cols, tiling->spare);
}

static void where_part(struct loop *loop, void *unused, struct room room) {
    (void)unused;
    struct where_tiling tiling;
    plan_tiles(&tiling, loop, room);
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row += tiling.rows) {
            for (int64_t col = 0; col < walk.cols; col += tiling.cols) {
                struct plane planes[OPERANDS];
                for (int i = 0; i < OPERANDS; i++)
                    planes[i] = plane_at(walk_plane(&walk, i), row, col);
                blend_tile(&tiling, planes, min64(tiling.rows, walk.rows - row),
                           min64(tiling.cols, walk.cols - col));
            }
        }
    }
}

/* Most small calls are one row that needs no staging, and so no plan. Returns false for any
 * other. */
static bool blend_as_one_row(const struct loop *loop) {
    struct plane planes[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        planes[i] = loop_plane(loop, i);
        if (needs_staging(loop, i))
            return false;
    }
    blend(planes, 1, loop->count);
    return true;
}

opsift_status cpu_where(struct call *call, struct loop *loop) {
    if (loop->count == loop->dims[0].size && loop->count <= WHERE_UNPLANNED_MOST_ELEMENTS &&
        blend_as_one_row(loop))
        return OPSIFT_OK;
    for (int i = WHERE_CONDITION; loop->ndim > 2 && i < OPERANDS; i++)
        expose_transposition(loop, i);
    run_on_loop(call, loop,
                (int64_t)WHERE_ELEMENT_COST_FACTOR * dtype_width(loop->dtypes[WHERE_OUT]),
                &(struct loop_work){where_part, NULL, room_for_tiles(loop)});
    return OPSIFT_OK;
}
