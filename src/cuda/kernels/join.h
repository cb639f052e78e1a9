/* Copies hundreds of rectangles in one launch. */
#include "cuda/kernels/common.h"

INLINE const struct join_piece *piece_with_tile(const struct join_piece *pieces, int count,
                                                int64_t tile) {
    int first = 0;
    while (count > 1) {
        const int half = count / 2;
        first += pieces[first + half].first_tile <= tile ? half : 0;
        count -= half;
    }
    return &pieces[first];
}

/* Loads what is at a position of a piece, and finds where it goes. */
INLINE struct unit load_of_piece(const struct join_head *head, const struct join_piece *piece,
                                 int64_t position, char **to, int width) {
    int64_t row = position;
    const int64_t col = divide(&row, piece->cols);
    const bool is_widened = piece->dtype == head->dtype && width > dtype_width(head->dtype);
    *to = piece->to + row * head->row_stride + col * (is_widened ? width : head->col_stride);
    if (!piece->from)
        return head->padding;
    return load_unit(piece->from + row * piece->row_stride + col * piece->col_stride, width);
}

INLINE void copy_tile(const struct join_head *head, const struct join_piece *piece, int64_t first,
                      int width) {
    struct unit units[BATCH];
    char *targets[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        if (first + i * BLOCK < piece->count)
            units[i] = load_of_piece(head, piece, first + i * BLOCK, &targets[i], width);
    }
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        if (first + i * BLOCK < piece->count)
            store_unit(targets[i], units[i], width);
    }
}

INLINE void cast_tile(const struct join_head *head, const struct join_piece *piece, int64_t first) {
    ROLLED
    for (int64_t at = first; at < min64(first + TILE, piece->count); at += BLOCK) {
        char *to;
        const struct unit value = load_of_piece(head, piece, at, &to, piece->width);
        store_unit(to, cast_by_parts(value, head->dtype, piece->dtype), dtype_width(head->dtype));
    }
}

INLINE void join_pieces(const struct join_head *head, const struct join_piece *pieces) {
    FOR_EACH_OF_BLOCK (tile, head->tiles) {
        const struct join_piece *const piece = piece_with_tile(pieces, head->piece_count, tile);
        const int64_t first = (tile - piece->first_tile) * TILE + THREAD;
        if (piece->dtype != head->dtype) {
            cast_tile(head, piece, first);
        } else {
            WITH_CONSTANT_WIDTH(piece->width, copy_tile, head, piece, first)
        }
    }
}

KERNEL(join_few, short_join_job, BLOCK) {
    join_pieces(&job->head, job->pieces);
}

KERNEL(join_many, long_join_job, BLOCK) {
    join_pieces(&job->head, job->pieces);
}
