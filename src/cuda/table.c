#include "cuda/table.h"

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
    .scatters_one_value = true,
    .order = {.select = cuda_select, .sort = cuda_sort},
};
