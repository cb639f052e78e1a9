/* Permutes small dimensions by a gather through a precomputed list of offsets.
 *
 * The target is cut into equal, contiguous blocks. Every block draws on the source in the same
 * pattern, so the pattern is listed once. For example, to transpose each of many 2 x 3 matrices
 * of bytes, the list begins 0 3 1 4 2 5, 6 9 7 10 8 11. */
#include "cpu/copy/permute.h"

#include "cpu/copy/by_offsets.h"
#include "cpu/copy/transpose.h"
#include "cpu/simd/quad.h"
#include "cpu/tuning/copy.h"

/* A contiguous block of the target: all of the dimensions inside `dim`, and `steps` steps along
 * `dim` itself. */
struct target_block {
    int dim;
    int64_t step_elements; /* in one step along `dim` */
    int64_t steps;
};

static struct target_block block_of(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]);
    const int64_t most = min64(PERMUTE_MOST_OFFSETS, loop->count / PERMUTE_LEAST_USES);
    struct target_block block = {0, 1, 0};
    for (; block.dim + 1 < loop->ndim; block.dim++) {
        const int64_t count = block.step_elements * loop->dims[block.dim].size;
        if (count > most || loop->dims[block.dim + 1].strides[COPY_TO] != count * width)
            break;
        block.step_elements = count;
    }
    block.steps = clamp64(most / block.step_elements, 1, loop->dims[block.dim].size);
    return block;
}

bool should_permute_by_offsets(const struct loop *loop) {
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]), cols = loop->dims[0].size;
    if (loop->dtypes[COPY_FROM] != loop->dtypes[COPY_TO] || loop->is_serial ||
        loop->dims[0].strides[COPY_TO] != width || loop->count < PERMUTE_LEAST_ELEMENTS)
        return false;
    int across = 0; /* the dimension along which the source is contiguous */
    while (across < loop->ndim && loop->dims[across].strides[COPY_FROM] != width)
        across++;
    if (across == 0 || across == loop->ndim)
        return false;
    const int64_t rows = loop->dims[across].size;
    const bool interleaves = across == 1 && cols <= MOST_CHANNELS;
    if (interleaves ? rows >= PERMUTE_INTERLEAVED_LEAST_ROWS
                    : rows * cols * width >= PERMUTE_TRANSPOSED_PLANE_LEAST_BYTES &&
                          cols * width > QUAD_BYTES)
        return false;
    /* If the source is contiguous along a dimension outside the block, several blocks read each
     * of its cache lines. That is cheap only if it all fits the cache. */
    const struct target_block block = block_of(loop);
    return block.step_elements * block.steps >= PERMUTE_LEAST_OFFSETS &&
           (across <= block.dim || loop->count * width <= MOVE_CORE_CACHE_BYTES);
}

void permute_by_offsets(struct loop *loop, void *argument, struct room room) {
    (void)argument, (void)room;
    const struct target_block block = block_of(loop);
    _Alignas(CACHE_LINE) int64_t offsets[PERMUTE_MOST_OFFSETS];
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
    struct listed_items items = {.offsets = offsets, .cols = 1};
    struct walk walk;
    for (walk_start(&walk, &outer, loop_all(&outer)); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row++) {
            for (int64_t col = 0; col < walk.cols; col += block.steps) {
                items.dense = plane_at(walk_plane(&walk, COPY_TO), row, col);
                items.dense.row_stride = loop->dims[0].strides[COPY_TO];
                items.base = plane_at(walk_plane(&walk, COPY_FROM), row, col);
                items.count = min64(block.steps, walk.cols - col) * block.step_elements;
                gather_by_offsets(&items);
            }
        }
    }
}
