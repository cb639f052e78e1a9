/* The entries of the kernel table that work with index tensors. device.h says what each does. */
#ifndef OPSIFT_CPU_INDEX_KERNELS_H
#define OPSIFT_CPU_INDEX_KERNELS_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_find_bad_index(struct call *call, struct loop *index, const struct axis *axis,
                                 bool *found, int64_t *bad) PER_ISA(cpu_find_bad_index);
indexing_kernel cpu_gather PER_ISA(cpu_gather);
indexing_kernel cpu_scatter PER_ISA(cpu_scatter);
opsift_status cpu_divide_by_counts(struct call *call, struct loop *loop)
    PER_ISA(cpu_divide_by_counts);

#endif
