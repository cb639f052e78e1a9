/* How many CPUs the process can keep busy. */
#ifndef OPSIFT_CPU_RUNTIME_CPU_COUNT_H
#define OPSIFT_CPU_RUNTIME_CPU_COUNT_H

#include "core/base.h"

enum { MAX_WORKERS = 256 };

/* The number of CPUs that the calling thread may run on, but no more than the CPU quota of its
 * container allows. */
int usable_cpus(void) PRIVATE(usable_cpus);

/* The tightest CPU quota of the control groups that the file `membership` names and of their
 * ancestors, rounded up to whole CPUs, or MAX_WORKERS if there is none. The groups are looked for
 * under `mount`. */
int cpu_quota(const char *membership, const char *mount) PRIVATE(cpu_quota);

#endif
