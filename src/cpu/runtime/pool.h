/* The thread pool that serves a context with no threads of its own. Its entry point is the
 * public opsift_run_in_pool(). */
#ifndef OPSIFT_CPU_RUNTIME_POOL_H
#define OPSIFT_CPU_RUNTIME_POOL_H

#include "cpu/runtime/cpu_count.h"

/* Tells the pool that each of the next jobs takes as long as copying `bytes`, from which it
 * decides whether to wake a thread. This cannot be an argument of opsift_run_in_pool(), because
 * a job may reach the pool through a context's `run`, which would not pass it on. */
void pool_expect(int64_t bytes) PRIVATE(pool_expect);

#endif
