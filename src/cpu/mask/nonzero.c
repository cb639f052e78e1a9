/* Turns the set positions of a mask into coordinates, a block and a dimension at a time. */
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"

struct job {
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

/* Fills rows of the output from `first_row` on, for positions at `offsets` from `start`. */
static void store_rows(const struct job *job, int64_t first_row, int64_t start, uint16_t *offsets,
                       int64_t count) {
    _Alignas(CACHE_LINE) int64_t buffer[SPLIT_BATCH];
    const struct plane staged = dense_plane(buffer, count, OPSIFT_INT64);
    const bool is_direct = job->out.row_stride == sizeof *buffer;
    for (int dim = job->mask->ndim - 1; dim >= 0; dim--) {
        const int64_t size = job->mask->shape[dim];
        const struct plane column = plane_transposed(plane_at(job->out, first_row, dim));
        char *const coordinates = is_direct ? column.data : staged.data;
        if (dim == 0) {
            add_offsets(coordinates, offsets, count, start);
        } else {
            split_positions(coordinates, offsets, count, start % size, size);
            start /= size;
        }
        if (!is_direct)
            copy_strided(&column, &staged, 1, count, sizeof *buffer);
    }
}

static void store_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct range blocks = share_of_blocks(job->bitmap, worker, job->workers);
    struct positions positions;
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        list_positions(job->bitmap, block, &positions);
        for (int64_t done = 0; done < positions.count; done += SPLIT_BATCH)
            store_rows(job, job->bitmap->before[block] + done, block * BITMAP_BLOCK,
                       positions.at + done, min64(SPLIT_BATCH, positions.count - done));
    }
}

opsift_status cpu_nonzero(struct call *call, const struct mask_snapshot *snapshot,
                          const struct view *mask, const struct plane *out) {
    struct job job = {snapshot->state, mask, *out,
                      workers_for(call, snapshot->length * 2 + snapshot->count * mask->ndim * 8)};
    run_workers(call, job.workers, store_share, &job);
    return OPSIFT_OK;
}
