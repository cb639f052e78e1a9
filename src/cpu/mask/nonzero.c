/* Turns the set positions of a mask into coordinates, a block and a dimension at a time, from
 * the last dimension to the first. In a mask of shape 2 x 3, the positions 1 and 5 give the rows
 * (0, 1) and (1, 2). The bitmap's prefix sum says at which row of the output each block begins. */
#include "cpu/copy/rows.h"
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"
#include "cpu/tuning/mask.h"

struct coordinate_writer {
    const struct bitmap *bitmap;
    const struct view *mask;
    struct plane out;
    int workers;
};

static void add_offsets(char *restrict coordinates, const uint16_t *restrict offsets, int64_t count,
                        int64_t start) {
    for (int64_t i = 0; i < count; i++)
        store_integer(coordinates + i * 8, start + offsets[i], 8);
}

/* Fills `count` rows of the output from `first_row` on, with the coordinates of the flat positions
 * start + offsets[i]. Each dimension takes the remainder by its size as the coordinate, and leaves
 * the quotient in `start` and `offsets` for the next. So `offsets` is overwritten. */
static void store_rows(const struct coordinate_writer *writer, int64_t first_row, int64_t start,
                       uint16_t *offsets, int64_t count) {
    _Alignas(CACHE_LINE) int64_t buffer[MASK_COORDINATE_BATCH_POSITIONS];
    const struct plane staged = dense_plane(buffer, count, OPSIFT_INT64);
    const bool columns_are_contiguous = writer->out.row_stride == sizeof *buffer;
    for (int dim = writer->mask->ndim - 1; dim >= 0; dim--) {
        const int64_t size = writer->mask->shape[dim];
        const struct plane column = plane_transposed(plane_at(writer->out, first_row, dim));
        char *const coordinates = columns_are_contiguous ? column.data : staged.data;
        if (dim == 0) {
            add_offsets(coordinates, offsets, count, start);
        } else {
            split_positions(coordinates, offsets, count, start % size, size);
            start /= size;
        }
        if (!columns_are_contiguous)
            copy_strided(&column, &staged, 1, count, sizeof *buffer);
    }
}

static void store_share(void *argument, int worker) {
    const struct coordinate_writer *const writer = argument;
    const struct range blocks = share_of_blocks(writer->bitmap, worker, writer->workers);
    struct positions positions;
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        list_positions(writer->bitmap, block, &positions);
        for (int64_t done = 0; done < positions.count; done += MASK_COORDINATE_BATCH_POSITIONS)
            store_rows(writer, writer->bitmap->before[block] + done, block * BITMAP_BLOCK,
                       positions.at + done,
                       min64(MASK_COORDINATE_BATCH_POSITIONS, positions.count - done));
    }
}

opsift_status cpu_nonzero(struct call *call, const struct mask_snapshot *snapshot,
                          const struct view *mask, const struct plane *out) {
    struct coordinate_writer writer = {
        snapshot->state, mask, *out,
        workers_for(call, snapshot->length * NONZERO_ELEMENT_COST_BYTES +
                              snapshot->count * mask->ndim * 8)};
    run_workers(call, writer.workers, store_share, &writer);
    return OPSIFT_OK;
}
