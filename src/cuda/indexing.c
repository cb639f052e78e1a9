/* Gathers, scatters of one value, and the check of indices. */
#include "cuda/plan.h"
#include "cuda/table.h"

_Static_assert((int)BASE == (int)INDEXING_BASE && (int)FIRST_INDEX == (int)INDEXING_FIRST_INDEX,
               "the kernels take the operands of an indexing as they come");

static struct kernel check_indices = KERNEL_NAMED(MOVE_MODULE, check_indices);
static struct kernel move_by_index = KERNEL_NAMED(MOVE_MODULE, move_by_index);
static struct kernel move_by_indices = KERNEL_NAMED(MOVE_MODULE, move_by_indices);

static struct index_axis plan_axis(const struct axis *axis, opsift_dtype dtype) {
    return (struct index_axis){axis->lowest, axis->size, axis->stride, dtype_width(dtype)};
}

static opsift_status store_on_device(struct call *call, uint64_t *to, uint64_t value) {
    struct view target, source;
    view_start(&target, "scratch", to, OPSIFT_UINT64);
    view_start(&source, "value", &value, OPSIFT_UINT64);
    target.device = call->device;
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, &target, &source);
    return cuda_copy(call, &loop);
}

opsift_status cuda_find_bad_index(struct call *call, struct loop *index, const struct axis *axis,
                                  bool *found, int64_t *bad) {
    struct index_check_job job = {.axis = plan_axis(axis, index->dtypes[0])};
    const int64_t blocks = ceil_div(index->count, BLOCK);
    TRY(plan_space(call, index, &job.space));
    if (call->context->defers_checks)
        return launch(call, &check_indices, blocks, BLOCK, &job);

    job.first_bad = call_scratch(call, 1, sizeof *job.first_bad);
    if (!job.first_bad)
        return OPSIFT_ERROR_MEMORY;
    int64_t position, bytes;
    TRY(store_on_device(call, job.first_bad, (uint64_t)index->count));
    TRY(launch(call, &check_indices, blocks, BLOCK, &job));
    TRY(cuda_copy_to_host(call, &position, job.first_bad, sizeof position));
    if (position == index->count)
        return OPSIFT_OK;
    struct walk walk;
    walk_start(&walk, index, (struct range){position, position + 1});
    TRY(cuda_copy_to_host(call, &bytes, walk.data[0], (size_t)job.axis.width));
    *bad = load_signed(&bytes, job.axis.width);
    *found = true;
    return OPSIFT_OK;
}

static opsift_status launch_indexing(struct call *call, const struct indexing *indexing,
                                     bool scatters) {
    struct loop loop;
    loop_copy(&loop, &indexing->loop);
    struct indexing_job job = {.dense = source_of(&loop, DENSE),
                               .axis_count = loop.operands - FIRST_INDEX,
                               .scatters = scatters,
                               .asserts = call->context->defers_checks};
    uint64_t stride_bits = 0;
    for (int i = 0; i < job.axis_count; i++) {
        job.axes[i] = plan_axis(&indexing->axes[i], loop.dtypes[FIRST_INDEX + i]);
        stride_bits |= (uint64_t)job.axes[i].stride;
    }
    job.width = widen_indexing(&loop, stride_bits);
    TRY(plan_space(call, &loop, &job.space));
    return launch(call, job.axis_count == 1 ? &move_by_index : &move_by_indices,
                  ceil_div(loop.count, TILE), BLOCK, &job);
}

opsift_status cuda_gather(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    if (indexing->flattened)
        return FAIL(call, UNSUPPORTED, "an input that one stride does not cover, on CUDA");
    *met_bad_index = !call->context->defers_checks;
    return launch_indexing(call, indexing, false);
}

opsift_status cuda_scatter(struct call *call, struct indexing *indexing, bool *met_bad_index) {
    *met_bad_index = !call->context->defers_checks;
    return launch_indexing(call, indexing, true);
}
