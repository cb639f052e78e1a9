/* The entries of the kernel table that work with masks. device.h says what each does. */
#ifndef OPSIFT_CPU_MASK_KERNELS_H
#define OPSIFT_CPU_MASK_KERNELS_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_where(struct call *call, struct loop *loop) PER_ISA(cpu_where);
opsift_status cpu_count_nonzero(struct call *call, const struct loop *mask, void *count)
    PER_ISA(cpu_count_nonzero);
opsift_status cpu_snapshot_mask(struct call *call, const struct loop *mask,
                                struct mask_snapshot *result) PER_ISA(cpu_snapshot_mask);
opsift_status cpu_nonzero(struct call *call, const struct mask_snapshot *snapshot,
                          const struct view *mask, const struct plane *out) PER_ISA(cpu_nonzero);
opsift_status cpu_masked_gather(struct call *call, struct compaction *compaction)
    PER_ISA(cpu_masked_gather);
opsift_status cpu_masked_scatter(struct call *call, struct compaction *compaction)
    PER_ISA(cpu_masked_scatter);

#endif
