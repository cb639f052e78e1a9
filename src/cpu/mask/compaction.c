/* Stream compaction and its inverse: gathers and scatters through a mask that has been read into
 * a bitmap. The chosen items of the base pair with consecutive items of the dense operand:
 *
 *     base   a b c d e
 *     mask   0 1 0 1 1
 *     dense  b d e
 *
 * An item's place in the dense operand is its rank in the bitmap. Contiguous single elements are
 * gathered by compressing vectors. In all other cases, the set bits of each block become a list
 * of offsets for copy/by_offsets.c. */
#include "cpu/copy/by_offsets.h"
#include "cpu/copy/rows.h"
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"
#include "cpu/tuning/copy.h"
#include "cpu/tuning/mask.h"

/* A worker's room has a batch of coordinates, and then offsets. */
enum { COORDINATES_BYTES = MASK_COORDINATE_BATCH_POSITIONS * sizeof(int64_t) };

_Static_assert(LEAST_WORKSPACE_BYTES >= COORDINATES_BYTES + CACHE_LINE, "some offsets always fit");

struct masked_move {
    const struct compaction *compaction;
    const struct bitmap *bitmap;
    bool scatters;
    bool moves_whole_rows;      /* the inner loop runs along an item, not across the items */
    bool compresses;            /* single, contiguous elements go to contiguous ones */
    struct workspace workspace; /* where workers divide the items */
};

/* Packs those of 64 elements whose bit is set in `word`, and returns the address after them. */
INLINE char *compress_word(char *to, const char *from, uint64_t word, int width) {
    const int lanes = VEC_BYTES / width;
#pragma GCC unroll 8
    for (int64_t bit = 0; bit < WORD_BITS; bit += lanes)
        to += (int64_t)width * vec_store_bits(to, vec_load(from + bit * width),
                                              word >> bit & low_bits(lanes), width);
    return to;
}

/* Packs those of `length` elements whose bit is set. Vectors are loaded and stored whole, as
 * long as that reads nothing past the last element and writes nothing past `end`, where another
 * worker's output may begin. The rest goes through a buffer. */
INLINE void compress(char *to, const char *end, const char *from, const uint64_t *words,
                     int64_t length, int width) {
    const int64_t word_bytes = (int64_t)WORD_BITS * width;
    for (; length >= WORD_BITS && end - to >= word_bytes; length -= WORD_BITS, from += word_bytes)
        to = compress_word(to, from, *words++, width);
    for (; length > 0 && to < end; length -= WORD_BITS, from += word_bytes) {
        char packed[WORD_BITS * 8 + VEC_BYTES];
        int64_t bytes = 0;
        for (int64_t bit = 0; bit < min64(length, WORD_BITS); bit += VEC_BYTES / width) {
            const int64_t lanes = min64(VEC_BYTES / width, length - bit);
            bytes +=
                (int64_t)width * vec_store_bits(packed + bytes,
                                                vec_load_part(from + bit * width, lanes * width),
                                                *words >> bit & low_bits(lanes), width);
        }
        copy_run(to, packed, bytes);
        to += bytes;
        words++;
    }
}

static void compress_block(const struct masked_move *move, int64_t block, int64_t end_rank,
                           char *dense, const char *base) {
    const struct bitmap *const bitmap = move->bitmap;
    const int64_t width = move->compaction->dense_stride, first = block * BITMAP_BLOCK;
    const int64_t length = min64(BITMAP_BLOCK, bitmap->length - first);
    const uint64_t *const words = bitmap->words + block * BLOCK_WORDS;
    char *const to = dense + bitmap->before[block] * width, *const end = dense + end_rank * width;
    switch (width) {
    case 1: compress(to, end, base + first, words, length, 1); break;
    case 2: compress(to, end, base + first * 2, words, length, 2); break;
    case 4: compress(to, end, base + first * 4, words, length, 4); break;
    default: compress(to, end, base + first * 8, words, length, 8); break;
    }
}

/* Stores the byte offsets of the items at the flat positions start + positions[i]. It overwrites
 * `positions`. */
INLINE void unflatten_batch(const struct loop *items, int64_t start, uint16_t *positions,
                            int64_t count, int64_t *restrict offsets, int64_t *coordinates) {
    memset(offsets, 0, (size_t)count * sizeof *offsets);
    for (int dim = 0; dim < items->ndim; dim++) {
        const int64_t size = items->dims[dim].size, stride = items->dims[dim].strides[0];
        split_positions((char *)coordinates, positions, count, start % size, size);
        for (int64_t i = 0; i < count; i++)
            offsets[i] += coordinates[i] * stride;
        start /= size;
    }
}

/* Stores the byte offsets of the chosen items whose ranks are in `ranks`. All are in `block`. */
OWN_FRAME void list_offsets(const struct masked_move *move, int64_t block, struct range ranks,
                            int64_t *restrict offsets, int64_t *coordinates) {
    const struct loop *const items = &move->compaction->items;
    struct positions positions;
    list_positions(move->bitmap, block, &positions);
    uint16_t *const at = positions.at + (ranks.begin - move->bitmap->before[block]);
    const int64_t count = length_of(ranks), start = block * BITMAP_BLOCK;
    if (items->dims[1].size == 1) {
        for (int64_t i = 0; i < count; i++)
            offsets[i] = (start + at[i]) * items->dims[0].strides[0];
        return;
    }
    for (int64_t done = 0; done < count; done += MASK_COORDINATE_BATCH_POSITIONS)
        unflatten_batch(items, start, at + done,
                        min64(MASK_COORDINATE_BATCH_POSITIONS, count - done), offsets + done,
                        coordinates);
}

/* Moves the items of `block` whose ranks are in `ranks`, at every position of `rest`, and
 * returns their number. If `room` is too small for all of their offsets, it moves only the first
 * ones. */
static int64_t move_batch(const struct masked_move *move, const struct loop *rest, int64_t block,
                          struct range ranks, struct room room) {
    const int64_t first = ranks.begin;
    int64_t count = min64(move->bitmap->before[block + 1], ranks.end) - first;
    const int64_t item_stride = abs64(move->compaction->items.dims[0].strides[0]);
    const int64_t length = min64(BITMAP_BLOCK, move->bitmap->length - block * BITMAP_BLOCK);
    /* With less than about one chosen element in each vector, listing their offsets is quicker. */
    const bool compresses = move->compresses && count * VEC_BYTES >= length * item_stride;
    int64_t *const coordinates = take_room(&room, COORDINATES_BYTES);
    int64_t *const offsets = (int64_t *)(void *)room.memory;
    if (!compresses) {
        count = min64(count, room.bytes / (int64_t)sizeof *offsets);
        list_offsets(move, block, (struct range){first, first + count}, offsets, coordinates);
    }
    struct listed_items listed = {
        .offsets = offsets,
        .count = count,
        .is_ordered = rest->is_serial,
        .span = move->moves_whole_rows && count * 100 < length * COMPACTION_SEQUENTIAL_PERCENT
                    ? move->bitmap->length * item_stride
                    : 0};
    struct walk walk;
    for (walk_start(&walk, rest, loop_all(rest)); walk_next(&walk);) {
        listed.cols = move->moves_whole_rows ? walk.cols : 1;
        for (int64_t row = 0; row < walk.rows; row++) {
            for (int64_t col = 0; col < walk.cols; col += listed.cols) {
                listed.dense = plane_at(walk_plane(&walk, INDEXING_DENSE), row, col);
                listed.base = plane_at(walk_plane(&walk, INDEXING_BASE), row, col);
                if (compresses) {
                    compress_block(move, block, ranks.end, listed.dense.data, listed.base.data);
                    continue;
                }
                listed.dense.data += first * move->compaction->dense_stride;
                listed.dense.row_stride = move->compaction->dense_stride;

                if (move->scatters)
                    scatter_by_offsets(&listed);
                else
                    gather_by_offsets(&listed);
            }
        }
    }
    return count;
}

/* Moves the items of one block whose ranks are within `ranks`. */
static void move_block(const struct masked_move *move, const struct loop *rest, int64_t block,
                       struct range ranks, struct room room) {
    const int64_t *const before = move->bitmap->before + block;
    ranks.begin = max64(before[0], ranks.begin);
    while (ranks.begin < min64(before[1], ranks.end))
        ranks.begin += move_batch(move, rest, block, ranks, room);
}

static void move_all_items(struct loop *rest, void *argument, struct room room) {
    const struct masked_move *const move = argument;
    for (int64_t block = 0; block < move->bitmap->blocks; block++)
        move_block(move, rest, block, (struct range){0, move->compaction->snapshot->count}, room);
}

static void move_share_of_items(void *argument, int worker) {
    const struct masked_move *const move = argument;
    const struct bitmap *const bitmap = move->bitmap;
    struct range blocks = {0, bitmap->blocks};
    struct range ranks =
        share_of(move->compaction->snapshot->count, worker, move->workspace.workers);
    if (!move->moves_whole_rows) {
        blocks = share_of_blocks(bitmap, worker, move->workspace.workers);
        ranks = (struct range){bitmap->before[blocks.begin], bitmap->before[blocks.end]};
    }
    for (int64_t block = blocks.begin; block < blocks.end; block++)
        move_block(move, &move->compaction->rest, block, ranks, room_of(&move->workspace, worker));
}

/* Whether the inner loop runs along a row of one item. Otherwise it runs across the items, and
 * takes one element of each. Rows are better if they have the shorter stride, or if the items
 * are few. */
static bool moves_whole_rows(const struct compaction *compaction) {
    const struct loop_dim *const inner = &compaction->rest.dims[0];
    const int64_t count = compaction->snapshot->count;
    if (inner->size == 1)
        return false;
    return abs64(inner->strides[INDEXING_BASE]) < abs64(compaction->items.dims[0].strides[0]) ||
           (inner->size >= MOVE_SHORT_ROW_ELEMENTS &&
            abs64(inner->strides[INDEXING_DENSE]) < abs64(compaction->dense_stride)) ||
           count < min64(inner->size, COMPACTION_FEW_ITEMS);
}

static opsift_status move_masked(struct call *call, struct compaction *compaction, bool scatters) {
    struct loop *const rest = &compaction->rest;
    const struct loop *const items = &compaction->items;
    const int64_t width = dtype_width(rest->dtypes[INDEXING_BASE]);
    const int64_t item_stride = items->dims[0].strides[0], count = compaction->snapshot->count;
    struct masked_move move = {
        .compaction = compaction, .bitmap = compaction->snapshot->state, .scatters = scatters};
    move.moves_whole_rows = moves_whole_rows(compaction);
    move.compresses = !scatters && !move.moves_whole_rows && items->dims[1].size == 1 &&
                      item_stride == width && compaction->dense_stride == width &&
                      width < MAX_WIDTH;
    const int64_t cost = move.moves_whole_rows
                             ? width * count
                             : (width + COMPACTION_CHOSEN_COST_BYTES) * count +
                                   min64(width, COMPACTION_PASSED_COST_MOST_BYTES) * items->count;
    const int workers = rest->is_serial ? 1 : workers_for(call, cost * rest->count + items->count);
    const bool items_divide =
        move.moves_whole_rows ? divides_well(count, workers) : move.bitmap->blocks >= rest->count;
    const int64_t most_listed = move.compresses ? BITMAP_BLOCK * width / VEC_BYTES : BITMAP_BLOCK;
    const int64_t room_bytes =
        COORDINATES_BYTES + min64(count, most_listed) * (int64_t)sizeof(int64_t);
    if (items_divide) {
        move.workspace = call_workspace(call, workers, room_bytes);
        run_workers(call, move.workspace.workers, move_share_of_items, &move);
    } else {
        run_on_loop(call, rest, cost, &(struct loop_work){move_all_items, &move, room_bytes});
    }
    return OPSIFT_OK;
}

opsift_status cpu_masked_gather(struct call *call, struct compaction *compaction) {
    return move_masked(call, compaction, false);
}

opsift_status cpu_masked_scatter(struct call *call, struct compaction *compaction) {
    return move_masked(call, compaction, true);
}
