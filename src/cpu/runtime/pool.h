/* The threads of a context that brings none. opsift_run_in_pool() gives them a job. */
#ifndef OPSIFT_CPU_RUNTIME_POOL_H
#define OPSIFT_CPU_RUNTIME_POOL_H

#include "cpu/runtime/cpu_count.h"

/* Says that the next jobs take as long as copying `bytes`, from which the pool
 * decides whether to wake a thread for them. It is not an argument of the job, because that may
 * come by way of a context's `run`. */
void pool_expect(int64_t bytes) PRIVATE(pool_expect);

#endif
