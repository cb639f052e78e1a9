/* The entries of the kernel table that copy and join. device.h says what each does. */
#ifndef OPSIFT_CPU_COPY_KERNELS_H
#define OPSIFT_CPU_COPY_KERNELS_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_copy(struct call *call, struct loop *loop) PER_ISA(cpu_copy);
opsift_status cpu_copy_each(struct call *call, struct copies *copies) PER_ISA(cpu_copy_each);
opsift_status cpu_join(struct call *call, const struct join *join) PER_ISA(cpu_join);

#endif
