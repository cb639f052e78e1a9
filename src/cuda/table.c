/* CUDA's table of kernels, what it lacks, and its cost model. That counts launches, and has not
 * been timed on a GPU. */
#include "cuda/table.h"

#include "cuda/driver.h"
#include "cuda/jobs.h"

/* CUDA has none of the optional features. */
static opsift_status check_feature(const struct call *call, enum feature feature,
                                   const struct view *operand) {
    if (feature == FEATURE_SCATTER_MANY_VALUES)
        return FAIL(call, UNSUPPORTED, "%s has several elements, which only the CPU scatters",
                    operand->name);
    return FAIL(call, UNSUPPORTED, "it runs only on the CPU");
}

/* A mask takes scratch and three launches. A scatter takes one, or two with its copy. */
static bool prefers_fill_by_mask(const struct slice_fill *fill) {
    (void)fill;
    return false;
}

/* A copy is a launch of its own, so it pays once it replaces a whole launch of a join. */
static int64_t fewest_pieces_for_copy(int64_t rows, int64_t row_bytes) {
    (void)rows, (void)row_bytes;
    return MANY_PIECES;
}

const struct kernels cuda_kernels = {
    .copy = cuda_copy,
    .copy_each = cuda_copy_each,
    .where = cuda_where,
    .join = cuda_join,
    .count_nonzero = cuda_count_nonzero,
    .snapshot_mask = cuda_snapshot_mask,
    .nonzero = cuda_nonzero,
    .masked_gather = cuda_masked_gather,
    .masked_scatter = cuda_masked_scatter,
    .find_bad_index = cuda_find_bad_index,
    .gather = cuda_gather,
    .scatter = cuda_scatter,
    .order = {.select = cuda_select, .sort = cuda_sort},
    .check_feature = check_feature,
    .synchronize = cuda_synchronize,
    .costs = {.prefers_fill_by_mask = prefers_fill_by_mask,
              .fewest_pieces_for_copy = fewest_pieces_for_copy},
};
