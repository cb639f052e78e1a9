#include "cpu/copy/permute.h"

#include "cpu/copy/move.h"

enum { MOST_OFFSETS = 512, FEWEST_USES = 12, SMALL_PLANE_BYTES = 1024 };

/* A block is all of the dimensions inside `dim`, and some steps along that. */
struct block {
    int dim;
    int64_t step_count; /* of elements in one step */
    int64_t steps;
};

static struct block block_of(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]);
    const int64_t most = min64(MOST_OFFSETS, loop->count / FEWEST_USES);
    struct block block = {0, 1, 0};
    for (; block.dim + 1 < loop->ndim; block.dim++) {
        const int64_t count = block.step_count * loop->dims[block.dim].size;
        if (count > most || loop->dims[block.dim + 1].strides[COPY_TO] != count * width)
            break;
        block.step_count = count;
    }
    block.steps = clamp64(most / block.step_count, 1, loop->dims[block.dim].size);
    return block;
}

bool suits_offsets(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]), cols = loop->dims[0].size;
    if (loop->dtypes[COPY_FROM] != loop->dtypes[COPY_TO] || loop->is_serial ||
        loop->dims[0].strides[COPY_TO] != width || loop->count < 64L * FEWEST_USES)
        return false;
    int across = 0; /* the dimension along which the source is contiguous */
    while (across < loop->ndim && loop->dims[across].strides[COPY_FROM] != width)
        across++;
    if (across == 0 || across == loop->ndim)
        return false;
    const int64_t rows = loop->dims[across].size;
    const bool interleaves = across == 1 && cols <= MOST_CHANNELS;
    if (interleaves ? rows >= 32
                    : rows * cols * width >= SMALL_PLANE_BYTES && cols * width > QUAD_BYTES)
        return false;
    /* Otherwise the source is read more than once, which only the cache makes cheap. */
    const struct block block = block_of(loop);
    return block.step_count * block.steps >= 32 &&
           (across <= block.dim || loop->count * width <= NEAR_BYTES);
}

void copy_by_offsets(struct loop *loop, void *job, struct room room) {
    (void)job, (void)room;
    const struct block block = block_of(loop);
    _Alignas(CACHE_LINE) int64_t offsets[MOST_OFFSETS];
    int64_t listed = 1;
    offsets[0] = 0;
    for (int dim = 0; dim <= block.dim; dim++) {
        const int64_t size = dim < block.dim ? loop->dims[dim].size : block.steps;
        const int64_t stride = loop->dims[dim].strides[COPY_FROM];
        for (int64_t i = 0; i < listed; i++)
            for (int64_t step = 1, first = offsets[i]; step < size; step++)
                offsets[step * listed + i] = first + step * stride;
        listed *= size;
    }
    struct loop outer;
    loop_drop_dims(&outer, loop, block.dim);
    struct move move = {.offsets = offsets, .cols = 1};
    struct walk walk;
    for (walk_start(&walk, &outer, loop_all(&outer)); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row++) {
            for (int64_t col = 0; col < walk.cols; col += block.steps) {
                move.dense = plane_at(walk_plane(&walk, COPY_TO), row, col);
                move.dense.row_stride = loop->dims[0].strides[COPY_TO];
                move.base = plane_at(walk_plane(&walk, COPY_FROM), row, col);
                move.count = min64(block.steps, walk.cols - col) * block.step_count;
                gather_items(&move);
            }
        }
    }
}
