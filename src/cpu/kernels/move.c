/* Elements move by scalar loads and stores: gather instructions are no faster on current
 * processors, and on some they are far slower. */
#include "cpu/kernels/move.h"

enum { ELEMENTS_AHEAD = 48, BYTES_AHEAD = 2048, LONGEST_PREFETCH = 512 };

INLINE bool owns(struct range owned, int64_t offset) {
    return (uint64_t)offset - (uint64_t)owned.begin < (uint64_t)owned.end - (uint64_t)owned.begin;
}

INLINE char *listed_item(const struct move *move, int64_t i) {
    return move->base.data + i * move->base.row_stride + move->offsets[i];
}

INLINE char *dense_item(const struct move *move, int64_t i) {
    return move->dense.data + i * move->dense.row_stride;
}

INLINE void gather_elements(const struct move *move, int64_t width) {
    int64_t i = 0;
    if (move->is_distant) {
#pragma GCC unroll 4
        for (; i < move->count - ELEMENTS_AHEAD; i++) {
            __builtin_prefetch(listed_item(move, i + ELEMENTS_AHEAD));
            copy_bytes(dense_item(move, i), listed_item(move, i), width);
        }
    }
    if (move->base.row_stride == 0 && move->dense.row_stride == width) {
#pragma GCC unroll 8
        for (; i < move->count; i++)
            copy_bytes(move->dense.data + i * width, move->base.data + move->offsets[i], width);
    }
#pragma GCC unroll 4
    for (; i < move->count; i++)
        copy_bytes(dense_item(move, i), listed_item(move, i), width);
}

/* An element that is not ours goes to a sink, since a branch on it would be mispredicted. */
INLINE void scatter_elements(const struct move *move, struct range owned, int64_t width) {
    if (!move->is_distant && owned.begin == INT64_MIN && owned.end == INT64_MAX) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < move->count; i++)
            copy_bytes(listed_item(move, i), dense_item(move, i), width);
        return;
    }
    char sink[MAX_WIDTH];
    for (int64_t i = 0; i < move->count; i++) {
        const int64_t ahead = min64(i + ELEMENTS_AHEAD, move->count - 1);
        char *const later[] = {sink, listed_item(move, ahead)};
        char *const now[] = {sink, listed_item(move, i)};
        __builtin_prefetch(later[owns(owned, move->offsets[ahead])], 1);
        copy_bytes(now[owns(owned, move->offsets[i])], dense_item(move, i), width);
    }
}

INLINE void move_elements(const struct move *move, bool scatters, struct range owned,
                          int64_t width) {
    if (scatters)
        scatter_elements(move, owned, width);
    else
        gather_elements(move, width);
}

INLINE void move_runs(const struct move *move, bool scatters, struct range owned, int width) {
    const int64_t bytes = move->cols * width;
    const int64_t distance = clamp64(BYTES_AHEAD / bytes, 2, ELEMENTS_AHEAD / 2);
    const bool is_contiguous = move->base.col_stride == width;
    for (int64_t i = 0; i < move->count; i++) {
        if (move->is_distant && is_contiguous && i + distance < move->count &&
            (!scatters || owns(owned, move->offsets[i + distance]))) {
            const char *const later = listed_item(move, i + distance);
            for (int64_t at = 0; at < min64(bytes, LONGEST_PREFETCH); at += CACHE_LINE)
                __builtin_prefetch(later + at);
            __builtin_prefetch(later + min64(bytes, LONGEST_PREFETCH) - 1);
        }
        if (scatters && !owns(owned, move->offsets[i]))
            continue;
        struct plane listed = move->base, dense = move->dense;
        listed.data = listed_item(move, i);
        dense.data = dense_item(move, i);
        if (is_contiguous && dense.col_stride == width)
            copy_run(scatters ? listed.data : dense.data, scatters ? dense.data : listed.data,
                     bytes);
        else if (is_contiguous && scatters && dense.col_stride == 0)
            fill_run(listed.data, vec_repeat(dense.data, width), bytes);
        else
            copy_strided(scatters ? &listed : &dense, scatters ? &dense : &listed, 1, move->cols,
                         width);
    }
}

/* The job is taken by value, so that the stores cannot alias it. */
INLINE void move_items(struct move move, bool scatters, struct range owned) {
    const int width = dtype_width(move.base.dtype);
    const bool is_contiguous =
        move.cols == 1 || (move.base.col_stride == width && move.dense.col_stride == width);
    switch (is_contiguous ? move.cols * width : 0) {
    case 1: move_elements(&move, scatters, owned, 1); break;
    case 2: move_elements(&move, scatters, owned, 2); break;
    case 4: move_elements(&move, scatters, owned, 4); break;
    case 8: move_elements(&move, scatters, owned, 8); break;
    case 12: move_elements(&move, scatters, owned, 12); break; /* points and colours */
    case 16: move_elements(&move, scatters, owned, 16); break;
    default: move_runs(&move, scatters, owned, width); break;
    }
}

void gather_items(const struct move *move) {
    move_items(*move, false, ALL_OFFSETS);
}

void scatter_items(const struct move *move, struct range owned) {
    move_items(*move, true, owned);
}
