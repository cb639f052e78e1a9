/* nonzero, and gathers and scatters through a mask: stream compaction. One launch packs the mask
 * into a bitmap and counts the bits of each tile. A second takes the prefix sum of those counts,
 * which tells each tile where its output starts. */
#include "cuda/plan.h"
#include "cuda/table.h"
#include "cuda/tuning.h"

static struct kernel snapshot_mask = KERNEL_NAMED(MOVE_MODULE, snapshot_mask);
static struct kernel sum_tiles = KERNEL_NAMED(MOVE_MODULE, sum_tiles);
static struct kernel nonzero = KERNEL_NAMED(MOVE_MODULE, nonzero);
static struct kernel move_masked = KERNEL_NAMED(MOVE_MODULE, move_masked);

static struct bitmap bitmap_of(const struct mask_snapshot *snapshot) {
    const int64_t tiles = ceil_div(snapshot->length, MASK_TILE);
    uint32_t *const words = snapshot->state;
    return (struct bitmap){words, (int64_t *)(words + tiles * BLOCK), tiles};
}

/* Queues both launches. The count of nonzero elements goes to `total`, or if that is NULL to the
 * entry after the last of `bitmap.starts`. */
static opsift_status start_snapshot(struct call *call, const struct loop *mask,
                                    struct mask_snapshot *snapshot, int64_t *total) {
    const int64_t tiles = ceil_div(mask->count, MASK_TILE);
    struct snapshot_job job = {.dtype = mask->dtypes[0]};
    TRY(plan_space(call, mask, &job.space));
    snapshot->state = call_scratch(call, tiles * (MASK_TILE / 64 + 1) + 1, sizeof(int64_t));
    if (!snapshot->state)
        return OPSIFT_ERROR_MEMORY;
    job.bitmap = bitmap_of(snapshot);
    job.is_dense = job.space.ndim == 1 && mask->dims[0].strides[0] == dtype_width(job.dtype) &&
                   widest_unit((uintptr_t)mask->data[0]) == MAX_WIDTH;
    TRY(launch(call, &snapshot_mask, tiles, BLOCK, &job));
    const struct sum_job sum = {job.bitmap, total ? total : job.bitmap.starts + tiles};
    return launch(call, &sum_tiles, 1, (int)min64(round_up(tiles, WARP), LARGEST_BLOCK), &sum);
}

opsift_status cuda_count_nonzero(struct call *call, const struct loop *mask, void *count) {
    return start_snapshot(call, mask, &(struct mask_snapshot){.length = mask->count}, count);
}

opsift_status cuda_snapshot_mask(struct call *call, const struct loop *mask,
                                 struct mask_snapshot *snapshot) {
    TRY(start_snapshot(call, mask, snapshot, NULL));
    const struct bitmap bitmap = bitmap_of(snapshot);
    return cuda_copy_to_host(call, &snapshot->count, bitmap.starts + bitmap.tiles,
                             sizeof snapshot->count);
}

opsift_status cuda_nonzero(struct call *call, const struct mask_snapshot *snapshot,
                           const struct view *mask, const struct plane *out) {
    struct nonzero_job job = {.bitmap = bitmap_of(snapshot),
                              .out = out->data,
                              .row_stride = out->row_stride,
                              .col_stride = out->col_stride,
                              .ndim = mask->ndim};
    for (int dim = 0; dim < mask->ndim; dim++)
        job.shape[dim] = divisor_of(mask->shape[dim]);
    return launch(call, &nonzero, job.bitmap.tiles, BLOCK, &job);
}

static opsift_status launch_masking(struct call *call, const struct compaction *compaction,
                                    bool scatters) {
    const struct loop *const items = &compaction->items;
    const int64_t item_stride = items->dims[0].strides[0];
    struct loop rest;
    loop_copy(&rest, &compaction->rest);
    struct masking_job job = {.bitmap = bitmap_of(compaction->snapshot),
                              .dense = source_of(&rest, DENSE),
                              .dense_stride = compaction->dense_stride,
                              .scatters = scatters};
    job.items_are_inner = rest.count > 1 && abs64(item_stride) < abs64(rest.dims[0].strides[BASE]);
    job.width = widen_indexing(&rest, line_address_bits(items, 0) |
                                          (uint64_t)(item_stride | compaction->dense_stride));
    job.item_size = divisor_of(rest.count);
    job.parts = ceil_div(ceil_div(compaction->snapshot->count, job.bitmap.tiles) * rest.count,
                         CUDA_MASKING_POSITIONS_PER_BLOCK);
    TRY(plan_space(call, items, &job.items));
    TRY(plan_space(call, &rest, &job.rest));
    return launch(call, &move_masked, job.bitmap.tiles * job.parts, BLOCK, &job);
}

opsift_status cuda_masked_gather(struct call *call, struct compaction *compaction) {
    return launch_masking(call, compaction, false);
}

opsift_status cuda_masked_scatter(struct call *call, struct compaction *compaction) {
    if (compaction->rest.is_serial &&
        (compaction->dense_stride != 0 || !loop_repeats(&compaction->rest, DENSE)))
        return FAIL(call, UNSUPPORTED, "several values for a target that overlaps itself, on CUDA");
    return launch_masking(call, compaction, true);
}
