#include "cpu/kernels/move.h"

enum { BYTES_AHEAD = 2048, RUNS_AHEAD = 24, LONGEST_PREFETCH = 512, OWNED_BATCH = 2048 };

INLINE bool owns(struct range owned, int64_t offset) {
    return (uint64_t)offset - (uint64_t)owned.begin < (uint64_t)owned.end - (uint64_t)owned.begin;
}

INLINE char *listed_item(const struct move *move, int64_t i) {
    return move->base.data + move->offsets[i];
}

INLINE char *dense_item(const struct move *move, int64_t i) {
    return move->dense.data + i * move->dense.row_stride;
}

INLINE void gather_elements(const struct move *move, int64_t width) {
    const int64_t prefetched = move->reach > CACHED_BYTES ? move->count - ELEMENTS_AHEAD : 0;
    int64_t i = 0;
    for (; i < prefetched; i++) {
        __builtin_prefetch(listed_item(move, i + ELEMENTS_AHEAD));
        copy_bytes(dense_item(move, i), listed_item(move, i), width);
    }
    if (move->dense.row_stride == width)
        for (; i + 4 <= move->count; i += 4)
            gather_four(move->dense.data + i * width, move->base.data, move->offsets + i, width);
#pragma GCC unroll 2
    for (; i < move->count; i++)
        copy_bytes(dense_item(move, i), listed_item(move, i), width);
}

/* Lists the owned items among [begin, end) with no branch, which would be mispredicted. */
static int64_t list_owned(const struct move *move, struct range items, struct range owned,
                          int64_t *offsets, int64_t *numbers) {
    enum { LANES = VEC_BYTES / 8 };
    const vec first = vec_splat(owned.begin, 8), end = vec_splat(owned.end, 8);
    vec number = vec_add(vec_iota(8), vec_splat(items.begin, 8), 8);
    int64_t count = 0, i = items.begin;
    for (; i + LANES <= items.end; i += LANES, number = vec_add(number, vec_splat(LANES, 8), 8)) {
        const vec offset = vec_load(move->offsets + i);
        const uint64_t bits =
            mask_bits(vec_less(offset, end, 8), 8) & ~mask_bits(vec_less(offset, first, 8), 8);
        vec_store_bits(offsets + count, offset, bits, 8);
        count += vec_store_bits(numbers + count, number, bits, 8);
    }
    for (; i < items.end; i++) {
        offsets[count] = move->offsets[i];
        numbers[count] = i;
        count += owns(owned, move->offsets[i]);
    }
    return count;
}

/* `numbers` names the dense item for each offset; NULL means that they go in step. */
INLINE void store_listed(const struct move *move, const int64_t *offsets, const int64_t *numbers,
                         int64_t count, int64_t width) {
    char *const base = move->base.data;
    const int64_t prefetched = move->reach > 2 * NEAR_BYTES ? count - ELEMENTS_AHEAD / 2 : 0;
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i < prefetched; i++) {
        __builtin_prefetch(base + offsets[i + ELEMENTS_AHEAD / 2], 1);
        copy_bytes(base + offsets[i], dense_item(move, numbers ? numbers[i] : i), width);
    }
#pragma GCC unroll 4
    for (; i < count; i++)
        copy_bytes(base + offsets[i], dense_item(move, numbers ? numbers[i] : i), width);
}

INLINE void scatter_elements(const struct move *move, struct range owned, int64_t width) {
    if (owned.begin == INT64_MIN) {
        store_listed(move, move->offsets, NULL, move->count, width);
        return;
    }
    int64_t offsets[OWNED_BATCH + VEC_BYTES], numbers[OWNED_BATCH + VEC_BYTES];
    for (int64_t begin = 0; begin < move->count; begin += OWNED_BATCH) {
        const struct range items = {begin, min64(begin + OWNED_BATCH, move->count)};
        store_listed(move, offsets, numbers, list_owned(move, items, owned, offsets, numbers),
                     width);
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
    const int64_t distance = clamp64(BYTES_AHEAD / bytes, 2, RUNS_AHEAD);
    const bool is_contiguous = move->base.col_stride == width;
    for (int64_t i = 0; i < move->count; i++) {
        if (move->reach > NEAR_BYTES && is_contiguous && i + distance < move->count &&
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
