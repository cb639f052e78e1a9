/* The choice among the instruction sets that the kernels were compiled for. */
#ifndef OPSIFT_CPU_DISPATCH_H
#define OPSIFT_CPU_DISPATCH_H

#include "device.h"

const struct kernels *cpu_kernels(void) PRIVATE(cpu_kernels);

/* x86's "enhanced REP MOVSB". It is set before any kernel runs. */
extern
    __attribute__((visibility("hidden"))) bool has_fast_string_copy PRIVATE(has_fast_string_copy);

#endif
