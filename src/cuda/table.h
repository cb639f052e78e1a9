/* The entries of the CUDA back end's table, as device.h describes them. */
#ifndef OPSIFT_CUDA_TABLE_H
#define OPSIFT_CUDA_TABLE_H

#include "device.h"

extern const struct kernels cuda_kernels PRIVATE(cuda_kernels);

#define CUDA_ENTRY(name) __typeof__(*cuda_kernels.name) cuda_##name PRIVATE(cuda_##name)

CUDA_ENTRY(copy);
CUDA_ENTRY(copy_each);
CUDA_ENTRY(where);
CUDA_ENTRY(join);
CUDA_ENTRY(count_nonzero);
CUDA_ENTRY(snapshot_mask);
CUDA_ENTRY(nonzero);
CUDA_ENTRY(masked_gather);
CUDA_ENTRY(masked_scatter);
CUDA_ENTRY(find_bad_index);
CUDA_ENTRY(gather);
CUDA_ENTRY(scatter);
__typeof__(*cuda_kernels.order.select) cuda_select PRIVATE(cuda_select);
__typeof__(*cuda_kernels.order.sort) cuda_sort PRIVATE(cuda_sort);

#endif
