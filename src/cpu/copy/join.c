/* Joins, as for cat, stack and the padding of sequences. All pieces are copied in one parallel
 * step, which is divided evenly among threads whatever their sizes. The way depends on how the
 * pieces A, B and C lie in the output:
 *
 *     A A A A    By elements, for any pieces: each worker takes a range of all their elements.
 *     B B B B
 *
 *     A A B C    By bands, for pieces side by side: each worker takes some rows of the output,
 *     A A B C    across all pieces.
 *
 *     A B C      By columns, for pieces of one column each: they are transposed together.
 *     A B C */
#include "cpu/copy/kernels.h"
#include "cpu/copy/plane.h"
#include "cpu/tuning/copy.h"

struct join_plan {
    const struct join *join;
    struct workspace workspace;
    int64_t column_width; /* if each piece is one narrow, contiguous column of the output; else 0 */
    bool has_tallies;     /* each worker's room begins with the result of tally_pieces() */
};

/* Copies a rectangle of a piece to the output. `row` and `col` count from the piece's first
 * element. */
INLINE void copy_within_piece(const struct join *join, const struct piece *piece, int64_t row,
                              int64_t rows, int64_t col, int64_t cols, struct room room) {
    struct plane to = plane_at(join->to, piece->first_row + row, col);
    to.data += piece->offset;
    const struct plane from = piece->from.data
                                  ? plane_at(piece->from, row, col)
                                  : (struct plane){(char *)join->padding, 0, 0, to.dtype};
    const int64_t width = dtype_width(to.dtype);
    if (from.dtype == to.dtype && from.col_stride == width && to.col_stride == width &&
        (rows == 1 || (from.row_stride == cols * width && to.row_stride == cols * width)))
        copy_run(to.data, from.data, rows * cols * width);
    else
        copy_plane_through(&to, &from, rows, cols, room);
}

/* A range of a piece's elements is the end of a row, whole rows, and the start of a row. */
static void copy_elements_of_piece(const struct join *join, const struct piece *piece,
                                   struct range range, struct room room) {
    while (range.begin < range.end) {
        const int64_t row = range.begin / piece->cols, col = range.begin % piece->cols;
        const int64_t cols = min64(piece->cols - col, range.end - range.begin);
        const int64_t rows = cols == piece->cols ? (range.end - range.begin) / cols : 1;
        copy_within_piece(join, piece, row, rows, col, cols, room);
        range.begin += rows * cols;
    }
}

INLINE int64_t *tally_of(const struct join_plan *plan, int worker) {
    return (int64_t *)(void *)room_of(&plan->workspace, worker).memory;
}

/* Counts the elements in an even share of the pieces. A worker can then skip whole shares on the
 * way to its first element, and need not read every piece before it. */
static void tally_pieces(void *argument, int worker) {
    const struct join_plan *const plan = argument;
    const struct range share = share_of(plan->join->piece_count, worker, plan->workspace.workers);
    int64_t count = 0;
    for (int64_t i = share.begin; i < share.end; i++)
        count += plan->join->pieces[i].rows * plan->join->pieces[i].cols;
    *tally_of(plan, worker) = count;
}

static void copy_share_of_elements(void *argument, int worker) {
    const struct join_plan *const plan = argument;
    const int workers = plan->workspace.workers;
    struct room room = room_of(&plan->workspace, worker);
    struct range range = share_of(plan->join->count, worker, workers);
    const struct piece *piece = plan->join->pieces;
    if (plan->has_tallies) {
        take_room(&room, CACHE_LINE);
        for (int share = 0; share < workers && *tally_of(plan, share) <= range.begin; share++) {
            piece += length_of(share_of(plan->join->piece_count, share, workers));
            range.begin -= *tally_of(plan, share);
            range.end -= *tally_of(plan, share);
        }
    }
    for (; range.end > 0; piece++) {
        const int64_t count = piece->rows * piece->cols;
        if (range.begin <= 0 && range.end >= count)
            copy_within_piece(plan->join, piece, 0, piece->rows, 0, piece->cols, room);
        else
            copy_elements_of_piece(plan->join, piece,
                                   (struct range){max64(range.begin, 0), min64(range.end, count)},
                                   room);
        range.begin -= count;
        range.end -= count;
    }
}

/* Pieces that lie side by side fill a band of rows together, while it is in the cache. */
static void copy_share_of_bands(void *argument, int worker) {
    const struct join_plan *const plan = argument;
    const struct join *const join = plan->join;
    const struct range share = share_of(join->shared_rows, worker, plan->workspace.workers);
    const struct room room = room_of(&plan->workspace, worker);
    const bool is_wide =
        join->pieces[0].cols * dtype_width(join->to.dtype) >= JOIN_WIDE_PIECE_LEAST_BYTES;
    const int64_t height = max64(JOIN_BAND_BYTES / max64(abs64(join->to.row_stride), 1),
                                 is_wide ? JOIN_WIDE_BAND_LEAST_ROWS : JOIN_NARROW_BAND_LEAST_ROWS);
    for (int64_t top = share.begin; top < share.end; top += height) {
        const int64_t bottom = min64(top + height, share.end);
        for (const struct piece *piece = join->pieces; piece < join->pieces + join->piece_count;
             piece++) {
            const int64_t first = max64(top - piece->first_row, 0);
            const int64_t last = min64(bottom - piece->first_row, piece->rows);
            if (first < last)
                copy_within_piece(join, piece, first, last - first, 0, piece->cols, room);
        }
    }
}

/* A worker's part of a join by columns: some rows or some pieces, whichever are more in all. */
struct column_share {
    struct range rows, pieces;
};

static struct column_share share_of_columns(const struct join_plan *plan, int worker) {
    struct column_share share = {{0, plan->join->shared_rows}, {0, plan->join->piece_count}};
    struct range *const cut = share.rows.end >= share.pieces.end ? &share.rows : &share.pieces;
    *cut = share_of(cut->end, worker, plan->workspace.workers);
    return share;
}

static void copy_share_of_columns(void *argument, int worker) {
    const struct join_plan *const plan = argument;
    const struct join *const join = plan->join;
    const struct column_share share = share_of_columns(plan, worker);
    const struct range rows = share.rows, pieces = share.pieces;
    const char *columns[JOIN_PANEL_PIECES];
    for (int64_t first = pieces.begin; first < pieces.end; first += JOIN_PANEL_PIECES) {
        const int64_t count = min64(JOIN_PANEL_PIECES, pieces.end - first);
        for (int64_t i = 0; i < count; i++)
            columns[i] = join->pieces[first + i].from.data + rows.begin * plan->column_width;
        struct plane to = plane_at(join->to, rows.begin, 0);
        to.data += first * plan->column_width;
        gather_columns(&to, columns, rows.end - rows.begin, count, (int)plan->column_width);
    }
}

/* The elements of a one-column piece in the rows of `band`. That is the piece itself if it
 * covers the band, and `padding` if it lies outside. Otherwise the two are put together in
 * `staged`. */
INLINE const char *padded_column(const struct piece *piece, struct range band, int64_t width,
                                 const char *padding, char *staged) {
    const int64_t begin = max64(band.begin, piece->first_row);
    const int64_t end = min64(band.end, piece->first_row + piece->rows);
    if (begin >= end)
        return padding;
    const char *const from = piece->from.data + (begin - piece->first_row) * width;
    if (end - begin == length_of(band))
        return from;
    copy_run(staged, padding, length_of(band) * width);
    copy_run(staged + (begin - band.begin) * width, from, (end - begin) * width);
    return staged;
}

/* How many columns a worker has buffers for: those of a panel, and one of padding. */
INLINE int64_t ragged_columns(const struct join *join) {
    return min64(join->piece_count, JOIN_RAGGED_PANEL_PIECES) + 1;
}

_Static_assert((JOIN_RAGGED_PANEL_PIECES + 1) * MAX_WIDTH <= LEAST_WORKSPACE_BYTES,
               "a row always fits");

/* For columns that begin or end in different rows, as when sequences are padded to one length. */
static void copy_share_of_ragged_columns(void *argument, int worker) {
    const struct join_plan *const plan = argument;
    const struct join *const join = plan->join;
    struct room room = room_of(&plan->workspace, worker);
    const int64_t column_bytes = room.bytes / ragged_columns(join) / MAX_WIDTH * MAX_WIDTH;
    const int64_t width = plan->column_width, height = column_bytes / width;
    const struct column_share share = share_of_columns(plan, worker);
    const struct range rows = share.rows, pieces = share.pieces;
    char *const padding = take_room(&room, column_bytes);
    fill_run(padding, vec_repeat(join->padding, dtype_width(join->to.dtype)), column_bytes);
    for (int64_t top = rows.begin; top < rows.end; top += height) {
        const struct range band = {top, min64(top + height, rows.end)};
        for (int64_t first = pieces.begin; first < pieces.end; first += JOIN_RAGGED_PANEL_PIECES) {
            const int64_t count = min64(JOIN_RAGGED_PANEL_PIECES, pieces.end - first);
            const char *columns[JOIN_RAGGED_PANEL_PIECES];
            for (int64_t i = 0; i < count; i++)
                columns[i] = padded_column(&join->pieces[first + i], band, width, padding,
                                           room.memory + i * column_bytes);
            struct plane to = plane_at(join->to, top, 0);
            to.data += first * width;
            gather_columns(&to, columns, length_of(band), count, (int)width);
        }
    }
}

/* The bytes in a row of each piece, if the pieces are equal, contiguous columns no wider than an
 * element can be; otherwise 0. Such a join, as in stacking along the last dimension, is a
 * transposition. */
static int64_t column_width(const struct join *join) {
    const int width = dtype_width(join->to.dtype);
    const int64_t cols = join->pieces[0].cols, bytes = cols * width;
    if (join->shared_rows <= 1 || !is_element_width(bytes) || join->to.col_stride != width)
        return 0;
    for (int64_t i = 0; i < join->piece_count; i++) {
        const struct piece *const piece = &join->pieces[i];
        if (piece->from.dtype != join->to.dtype ||
            (piece->rows != join->shared_rows && !join->padding) || piece->cols != cols ||
            piece->offset != i * bytes || piece->from.row_stride != bytes ||
            piece->from.col_stride != width)
            return 0;
    }
    return bytes;
}

static int64_t room_for_join(const struct join *join, int64_t column_width) {
    if (!column_width)
        return CACHE_LINE + staging_bytes_for(join->count * dtype_width(join->to.dtype));
    const int64_t column_bytes = round_up(join->shared_rows * column_width, CACHE_LINE);
    return join->padding ? ragged_columns(join) * min64(column_bytes, JOIN_RAGGED_COLUMN_BYTES) : 0;
}

opsift_status cpu_join(struct call *call, const struct join *join) {
    const int64_t bytes = join->count * dtype_width(join->to.dtype) *
                          (join->shared_rows > 1 ? JOIN_SIDE_BY_SIDE_COST_FACTOR : 1);
    const int64_t width = column_width(join);
    struct join_plan plan = {
        join,
        call_workspace(call, workers_for(call, bytes + join->piece_count * JOIN_PIECE_COST_BYTES),
                       room_for_join(join, width)),
        width, false};
    const int workers = plan.workspace.workers;
    if (plan.column_width) {
        run_workers(call, workers,
                    join->padding ? copy_share_of_ragged_columns : copy_share_of_columns, &plan);
    } else if (join->shared_rows > 1 && divides_well(join->shared_rows, workers)) {
        run_workers(call, workers, copy_share_of_bands, &plan);
    } else {
        plan.has_tallies = workers > 2 && join->piece_count >= JOIN_TALLIED_LEAST_PIECES;
        if (plan.has_tallies)
            run_workers(call, workers, tally_pieces, &plan);
        run_workers(call, workers, copy_share_of_elements, &plan);
    }
    return OPSIFT_OK;
}
