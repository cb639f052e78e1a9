/* The choice among the instruction sets that the kernels were compiled for. */
#ifndef OPSIFT_CPU_DISPATCH_H
#define OPSIFT_CPU_DISPATCH_H

#include "device.h"

const struct kernels *cpu_kernels(void) PRIVATE(cpu_kernels);

#endif
