/* Gathers and scatters through a scanned mask. */
#include "cpu/copy/move.h"
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"

enum { FEW_ITEMS = 16 };

/* A worker's room has a batch of coordinates, and then offsets. */
enum { COORDINATES_BYTES = SPLIT_BATCH * sizeof(int64_t) };

_Static_assert(LEAST_WORKSPACE_BYTES >= COORDINATES_BYTES + CACHE_LINE, "some offsets always fit");

struct job {
    const struct masking *masking;
    const struct bitmap *bitmap;
    bool scatters;
    bool moves_by_items;
    bool compresses;            /* single, contiguous elements go to contiguous ones */
    struct workspace workspace; /* where workers divide the items */
};

/* Returns the end of what it stored. */
INLINE char *compress_word(char *to, const char *from, uint64_t word, int width) {
    const int lanes = VEC_BYTES / width;
#pragma GCC unroll 8
    for (int64_t bit = 0; bit < WORD_BITS; bit += lanes)
        to += (int64_t)width * vec_store_bits(to, vec_load(from + bit * width),
                                              word >> bit & low_bits(lanes), width);
    return to;
}

/* Whole vectors are stored until they would pass `end`, and loaded until they would pass the last
 * element; what is left goes through a buffer. */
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

static void compress_block(const struct job *job, int64_t block, int64_t last_rank, char *dense,
                           const char *base) {
    const struct bitmap *const bitmap = job->bitmap;
    const int64_t width = job->masking->dense_stride, first = block * BITMAP_BLOCK;
    const int64_t length = min64(BITMAP_BLOCK, bitmap->length - first);
    const uint64_t *const words = bitmap->words + block * BLOCK_WORDS;
    char *const to = dense + bitmap->before[block] * width, *const end = dense + last_rank * width;
    switch (width) {
    case 1: compress(to, end, base + first, words, length, 1); break;
    case 2: compress(to, end, base + first * 2, words, length, 2); break;
    case 4: compress(to, end, base + first * 4, words, length, 4); break;
    default: compress(to, end, base + first * 8, words, length, 8); break;
    }
}

/* The offsets of the items at `positions` from `start`. It overwrites the positions. */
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

/* The offsets of the items with `ranks`, which are all in `block`. */
OWN_FRAME void list_offsets(const struct job *job, int64_t block, struct range ranks,
                            int64_t *restrict offsets, int64_t *coordinates) {
    const struct loop *const items = &job->masking->items;
    struct positions positions;
    list_positions(job->bitmap, block, &positions);
    uint16_t *const at = positions.at + (ranks.begin - job->bitmap->before[block]);
    const int64_t count = length_of(ranks), start = block * BITMAP_BLOCK;
    if (items->dims[1].size == 1) {
        for (int64_t i = 0; i < count; i++)
            offsets[i] = (start + at[i]) * items->dims[0].strides[0];
        return;
    }
    for (int64_t done = 0; done < count; done += SPLIT_BATCH)
        unflatten_batch(items, start, at + done, min64(SPLIT_BATCH, count - done), offsets + done,
                        coordinates);
}

/* Moves the first of a block's items with `ranks`, at every position of `rest`, and returns their
 * number. That is all of them unless `room` is too small for their offsets. */
static int64_t move_some(const struct job *job, const struct loop *rest, int64_t block,
                         struct range ranks, struct room room) {
    const int64_t first = ranks.begin;
    int64_t count = min64(job->bitmap->before[block + 1], ranks.end) - first;
    const int64_t item_stride = abs64(job->masking->items.dims[0].strides[0]);
    const int64_t length = min64(BITMAP_BLOCK, job->bitmap->length - block * BITMAP_BLOCK);
    /* Below about one element for each vector, listing them is quicker. */
    const bool compresses = job->compresses && count * VEC_BYTES >= length * item_stride;
    int64_t *const coordinates = take_room(&room, COORDINATES_BYTES);
    int64_t *const offsets = (int64_t *)(void *)room.memory;
    if (!compresses) {
        count = min64(count, room.bytes / (int64_t)sizeof *offsets);
        list_offsets(job, block, (struct range){first, first + count}, offsets, coordinates);
    }
    struct move move = {.offsets = offsets,
                        .count = count,
                        .is_ordered = rest->is_serial,
                        .reach = job->moves_by_items && count * 4 < length * 3
                                     ? job->bitmap->length * item_stride
                                     : 0};
    struct walk walk;
    for (walk_start(&walk, rest, loop_all(rest)); walk_next(&walk);) {
        move.cols = job->moves_by_items ? walk.cols : 1;
        for (int64_t row = 0; row < walk.rows; row++) {
            for (int64_t col = 0; col < walk.cols; col += move.cols) {
                move.dense = plane_at(walk_plane(&walk, INDEXING_DENSE), row, col);
                move.base = plane_at(walk_plane(&walk, INDEXING_BASE), row, col);
                if (compresses) {
                    compress_block(job, block, ranks.end, move.dense.data, move.base.data);
                    continue;
                }
                move.dense.data += first * job->masking->dense_stride;
                move.dense.row_stride = job->masking->dense_stride;

                if (job->scatters)
                    scatter_items(&move, ALL_OFFSETS);
                else
                    gather_items(&move);
            }
        }
    }
    return count;
}

/* Moves the items of one block whose ranks are within `ranks`. */
static void move_block(const struct job *job, const struct loop *rest, int64_t block,
                       struct range ranks, struct room room) {
    const int64_t *const before = job->bitmap->before + block;
    ranks.begin = max64(before[0], ranks.begin);
    while (ranks.begin < min64(before[1], ranks.end))
        ranks.begin += move_some(job, rest, block, ranks, room);
}

static void move_all_items(struct loop *rest, void *argument, struct room room) {
    const struct job *const job = argument;
    for (int64_t block = 0; block < job->bitmap->blocks; block++)
        move_block(job, rest, block, (struct range){0, job->masking->snapshot->count}, room);
}

static void move_share_of_items(void *argument, int worker) {
    const struct job *const job = argument;
    const struct bitmap *const bitmap = job->bitmap;
    struct range blocks = {0, bitmap->blocks};
    struct range ranks = share_of(job->masking->snapshot->count, worker, job->workspace.workers);
    if (!job->moves_by_items) {
        blocks = share_of_blocks(bitmap, worker, job->workspace.workers);
        ranks = (struct range){bitmap->before[blocks.begin], bitmap->before[blocks.end]};
    }
    for (int64_t block = blocks.begin; block < blocks.end; block++)
        move_block(job, &job->masking->rest, block, ranks, room_of(&job->workspace, worker));
}

/* Whether an item is moved along the inner dimension of the rest, or all items at each position. */
static bool moves_by_items(const struct masking *masking) {
    const struct loop_dim *const inner = &masking->rest.dims[0];
    const int64_t count = masking->snapshot->count;
    if (inner->size == 1)
        return false;
    return abs64(inner->strides[INDEXING_BASE]) < abs64(masking->items.dims[0].strides[0]) ||
           (inner->size >= SHORT_ROW &&
            abs64(inner->strides[INDEXING_DENSE]) < abs64(masking->dense_stride)) ||
           count < min64(inner->size, FEW_ITEMS);
}

static opsift_status move_masked(struct call *call, struct masking *masking, bool scatters) {
    struct loop *const rest = &masking->rest;
    const struct loop *const items = &masking->items;
    const int64_t width = dtype_width(rest->dtypes[INDEXING_BASE]);
    const int64_t item_stride = items->dims[0].strides[0], count = masking->snapshot->count;
    struct job job = {.masking = masking, .bitmap = masking->snapshot->state, .scatters = scatters};
    job.moves_by_items = moves_by_items(masking);
    job.compresses = !scatters && !job.moves_by_items && items->dims[1].size == 1 &&
                     item_stride == width && masking->dense_stride == width && width < MAX_WIDTH;
    const int64_t cost =
        job.moves_by_items ? width * count : (width + 8) * count + min64(width, 2) * items->count;
    const int workers = rest->is_serial ? 1 : workers_for(call, cost * rest->count + items->count);
    const bool items_divide =
        job.moves_by_items ? divides_well(count, workers) : job.bitmap->blocks >= rest->count;
    const int64_t most_listed = job.compresses ? BITMAP_BLOCK * width / VEC_BYTES : BITMAP_BLOCK;
    const int64_t room_bytes =
        COORDINATES_BYTES + min64(count, most_listed) * (int64_t)sizeof(int64_t);
    if (items_divide) {
        job.workspace = call_workspace(call, workers, room_bytes);
        run_workers(call, job.workspace.workers, move_share_of_items, &job);
    } else {
        run_on_loop(call, rest, cost, &(struct loop_work){move_all_items, &job, room_bytes});
    }
    return OPSIFT_OK;
}

opsift_status cpu_masked_gather(struct call *call, struct masking *masking) {
    return move_masked(call, masking, false);
}

opsift_status cpu_masked_scatter(struct call *call, struct masking *masking) {
    return move_masked(call, masking, true);
}
