/* The threads of a context that brings none. */
#ifndef OPSIFT_CPU_POOL_H
#define OPSIFT_CPU_POOL_H

#include "core/base.h"

enum { MAX_WORKERS = 256 };

/* Runs every task, on the calling thread alone if the pool is busy or can get no threads. */
void pool_run(int tasks, opsift_task *task, void *argument) PRIVATE(pool_run);

#endif
