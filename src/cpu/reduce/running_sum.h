/* The entry of the kernel table for cumsum. device.h says what it does. */
#ifndef OPSIFT_CPU_REDUCE_RUNNING_SUM_H
#define OPSIFT_CPU_REDUCE_RUNNING_SUM_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_cumsum(struct call *call, struct lines *lines) PER_ISA(cpu_cumsum);

#endif
