#include "cpu/copy/move.h"

enum { BYTES_AHEAD = 2048, RUNS_AHEAD = 24, LONGEST_PREFETCH = 512 };
enum { BAND_COLS = 32, LONG_ROW = 64, ITEMS_BY_COLUMN = 256, POINT_BYTES = 3 * sizeof(float) };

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
    const int64_t lanes = QUAD_BYTES / width;
    const int64_t last = width <= 8 && move->dense.row_stride == width ? move->count - lanes : -1;
#pragma GCC unroll 2
    for (; i <= last; i += lanes) {
        quad got = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; lane++)
            got = quad_with(got, lane, listed_item(move, i + lane), (int)width);
        quad_store(move->dense.data + i * width, got);
    }
#pragma GCC unroll 2
    for (; i < move->count; i++)
        copy_bytes(dense_item(move, i), listed_item(move, i), width);
}

/* Lists the owned items with no branch, which would be mispredicted. */
static int64_t list_owned(const struct move *move, struct range owned, int64_t *offsets,
                          int64_t *numbers) {
    enum { LANES = VEC_BYTES / 8 };
    const vec first = vec_splat(owned.begin, 8), end = vec_splat(owned.end, 8);
    vec number = vec_iota(8);
    const int64_t items = move->count;
    int64_t count = 0, i = 0;
    for (; i + LANES <= items; i += LANES, number = vec_add(number, vec_splat(LANES, 8), 8)) {
        const vec offset = vec_load(move->offsets + i);
        const uint64_t bits =
            mask_bits(vec_less(offset, end, 8), 8) & ~mask_bits(vec_less(offset, first, 8), 8);
        vec_store_bits(offsets + count, offset, bits, 8);
        count += vec_store_bits(numbers + count, number, bits, 8);
    }
    for (; i < items; i++) {
        offsets[count] = move->offsets[i];
        numbers[count] = i;
        count += owns(owned, move->offsets[i]);
    }
    return count;
}

/* `numbers` names the dense item for each offset; NULL means that they go in step. */
INLINE void store_from(const struct move *move, const char *dense, int64_t step,
                       const int64_t *offsets, const int64_t *numbers, int64_t count,
                       int64_t width) {
    char *const base = move->base.data;
    const int64_t prefetched = move->reach > 2 * NEAR_BYTES ? count - ELEMENTS_AHEAD / 2 : 0;
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i < prefetched; i++) {
        __builtin_prefetch(base + offsets[i + ELEMENTS_AHEAD / 2], 1);
        copy_bytes(base + offsets[i], dense + (numbers ? numbers[i] : i) * step, width);
    }
#pragma GCC unroll 4
    for (; i < count; i++)
        copy_bytes(base + offsets[i], dense + (numbers ? numbers[i] : i) * step, width);
}

/* A single value stays in a register: its load would have to wait for the stores before it. */
INLINE void store_listed(const struct move *move, const int64_t *offsets, const int64_t *numbers,
                         int64_t count, int64_t width) {
    if (move->dense.row_stride == 0) {
        char value[MAX_WIDTH];
        copy_bytes(value, move->dense.data, width);
        store_from(move, value, 0, offsets, NULL, count, width);
    } else {
        store_from(move, move->dense.data, move->dense.row_stride, offsets, numbers, count, width);
    }
}

INLINE void scatter_elements(const struct move *move, struct range owned, int64_t width) {
    if (owned.begin == INT64_MIN) {
        store_listed(move, move->offsets, NULL, move->count, width);
        return;
    }
    int64_t *const offsets = move->spare, *const numbers = offsets + move->count + CACHE_LINE / 8;
    store_listed(move, offsets, numbers, list_owned(move, owned, offsets, numbers), width);
}

INLINE void move_elements(const struct move *move, bool scatters, struct range owned,
                          int64_t width) {
    if (scatters)
        scatter_elements(move, owned, width);
    else
        gather_elements(move, width);
}

INLINE void prefetch_run(const char *run, int64_t bytes) {
    for (int64_t at = 0; at < min64(bytes, LONGEST_PREFETCH); at += CACHE_LINE)
        __builtin_prefetch(run + at);
    __builtin_prefetch(run + min64(bytes, LONGEST_PREFETCH) - 1);
}

/* `end` is as for copy_both_ends(), or 0 for a run of any length, or -1 for a fill. */
INLINE void move_runs_by(const struct move *move, bool scatters, struct range owned, int width,
                         int64_t end) {
    const int64_t bytes = move->cols * width, ahead = clamp64(BYTES_AHEAD / bytes, 2, RUNS_AHEAD);
    /* Enough short loads are under way at once without help, unless they go to main memory. */
    const int64_t far = !scatters && bytes <= CACHE_LINE ? CACHED_BYTES / 2 : NEAR_BYTES;
    const int64_t prefetched = move->reach > far ? move->count - ahead : 0;
    for (int64_t i = 0; i < move->count; i++) {
        if (i < prefetched && (!scatters || owns(owned, move->offsets[i + ahead])))
            prefetch_run(listed_item(move, i + ahead), bytes);
        if (scatters && !owns(owned, move->offsets[i]))
            continue;
        char *const to = scatters ? listed_item(move, i) : dense_item(move, i);
        const char *const from = scatters ? dense_item(move, i) : listed_item(move, i);
        if (end > 0)
            copy_both_ends(to, from, bytes, end);
        else if (end == 0)
            copy_run(to, from, bytes);
        else
            fill_run(to, vec_repeat(from, width), bytes);
    }
}

INLINE void move_runs(const struct move *move, bool scatters, struct range owned, int width) {
    switch (bit_length((uint64_t)(move->cols * width - 1))) {
    case 2: move_runs_by(move, scatters, owned, width, 2); break;
    case 3: move_runs_by(move, scatters, owned, width, 4); break;
    case 4: move_runs_by(move, scatters, owned, width, 8); break;
    case 5: move_runs_by(move, scatters, owned, width, 16); break;
    case 6: move_runs_by(move, scatters, owned, width, 32); break;
    case 7: move_runs_by(move, scatters, owned, width, 64); break;
    default: move_runs_by(move, scatters, owned, width, 0); break;
    }
}

INLINE void move_strided_rows(const struct move *move, bool scatters, struct range owned,
                              int width) {
    const struct plane *const target = scatters ? &move->base : &move->dense;
    const struct plane *const source = scatters ? &move->dense : &move->base;
    const int64_t step = move->base.col_stride;
    const bool prefetches = move->reach > NEAR_BYTES && step > 0 && step < CACHE_LINE;
    const int64_t prefetched = prefetches ? move->count - RUNS_AHEAD / 2 : 0;
    for (int64_t i = 0; i < move->count; i++) {
        if (i < prefetched)
            prefetch_run(listed_item(move, i + RUNS_AHEAD / 2), move->cols * step);
        if (scatters && !owns(owned, move->offsets[i]))
            continue;
        char *const to = scatters ? listed_item(move, i) : dense_item(move, i);
        char *const from = scatters ? dense_item(move, i) : listed_item(move, i);
        if (move->cols < LONG_ROW)
            copy_strided_row(to, target->col_stride, from, source->col_stride, move->cols, width);
        else
            copy_strided(&(struct plane){.data = to, .col_stride = target->col_stride},
                         &(struct plane){.data = from, .col_stride = source->col_stride}, 1,
                         move->cols, width);
    }
}

/* Where the elements of a row share no cache line, the items do: so all of them go through one
 * band of columns after another. */
INLINE void move_scattered(struct move move, bool scatters, struct range owned, int width) {
    const struct plane dense = move.dense, base = move.base;
    const int64_t count = move.count, cols = move.cols;
    const bool is_banded = !move.is_ordered && abs64(base.col_stride) >= CACHE_LINE && count > 1;
    if (cols > 1 && !(is_banded && cols < SHORT_ROW && count > cols)) {
        const int64_t band = is_banded ? BAND_COLS : cols;
        for (int64_t col = 0; col < cols; col += band) {
            move.dense = plane_at(dense, 0, col);
            move.base = plane_at(base, 0, col);
            move.cols = min64(band, cols - col);
            move_strided_rows(&move, scatters, owned, width);
        }
        return;
    }
    const int64_t step = cols > 1 ? ITEMS_BY_COLUMN : count;
    for (int64_t first = 0; first < count; first += step, move.offsets += move.count) {
        move.count = min64(step, count - first);
        for (int64_t col = 0; col < cols; col++) {
            move.dense = plane_at(dense, first, col);
            move.base = plane_at(base, 0, col);
            move_elements(&move, scatters, owned, width);
        }
    }
}

/* The job is taken by value, so that the stores cannot alias it. */
INLINE void move_items(struct move move, bool scatters, struct range owned) {
    int64_t width = dtype_width(move.base.dtype);
    if (move.cols > 1 && move.base.col_stride == width) {
        const bool is_run = move.dense.col_stride == width;
        if (is_run && is_element_width(move.cols * width)) {
            width *= move.cols;
            move.cols = 1;
        } else if (is_run && move.cols * width == POINT_BYTES) {
            move_elements(&move, scatters, owned, POINT_BYTES);
            return;
        } else if (is_run) {
            move_runs(&move, scatters, owned, (int)width);
            return;
        } else if (scatters && move.dense.col_stride == 0) {
            move_runs_by(&move, true, owned, (int)width, -1);
            return;
        }
    }
    switch (width) {
    case 1: move_scattered(move, scatters, owned, 1); break;
    case 2: move_scattered(move, scatters, owned, 2); break;
    case 4: move_scattered(move, scatters, owned, 4); break;
    case 8: move_scattered(move, scatters, owned, 8); break;
    default: move_scattered(move, scatters, owned, 16); break;
    }
}

/* Contiguous items become the columns of the dense operand. */
OWN_FRAME void gather_transposed(const struct move *move, int width) {
    const char *columns[ITEMS_BY_COLUMN];
    for (int64_t first = 0; first < move->count; first += ITEMS_BY_COLUMN) {
        const int64_t count = min64(ITEMS_BY_COLUMN, move->count - first);
        for (int64_t i = 0; i < count; i++)
            columns[i] = listed_item(move, first + i);
        const struct plane to = plane_transposed(plane_at(move->dense, first, 0));
        gather_columns(&to, columns, move->cols, count, width);
    }
}

void gather_items(const struct move *move) {
    const int width = dtype_width(move->base.dtype);
    if (move->cols > 1 && move->count > 1 && move->base.col_stride == width &&
        move->dense.row_stride == width)
        gather_transposed(move, width);
    else
        move_items(*move, false, ALL_OFFSETS);
}

void scatter_items(const struct move *move, struct range owned) {
    move_items(*move, true, owned);
}
