/* The entries of the CPU's kernel table; device.h says what each does. */
#ifndef OPSIFT_CPU_KERNELS_KERNELS_H
#define OPSIFT_CPU_KERNELS_KERNELS_H

#include "cpu/parallel.h"
#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_copy(struct call *call, struct loop *loop) PER_ISA(cpu_copy);
opsift_status cpu_copy_each(struct call *call, struct copies *copies) PER_ISA(cpu_copy_each);
opsift_status cpu_where(struct call *call, struct loop *loop) PER_ISA(cpu_where);
opsift_status cpu_join(struct call *call, const struct join *join) PER_ISA(cpu_join);

opsift_status cpu_count_nonzero(struct call *call, const struct loop *mask, void *count)
    PER_ISA(cpu_count_nonzero);
opsift_status cpu_scan_mask(struct call *call, const struct loop *mask, struct mask_scan *result)
    PER_ISA(cpu_scan_mask);
opsift_status cpu_nonzero(struct call *call, const struct mask_scan *scan, const struct view *mask,
                          const struct plane *out) PER_ISA(cpu_nonzero);

opsift_status cpu_masked_gather(struct call *call, struct masking *masking)
    PER_ISA(cpu_masked_gather);
opsift_status cpu_masked_scatter(struct call *call, struct masking *masking)
    PER_ISA(cpu_masked_scatter);

opsift_status cpu_find_bad_index(struct call *call, struct loop *index, const struct axis *axis,
                                 bool *found, int64_t *bad) PER_ISA(cpu_find_bad_index);
indexing_kernel cpu_gather PER_ISA(cpu_gather);
indexing_kernel cpu_scatter PER_ISA(cpu_scatter);

#endif
