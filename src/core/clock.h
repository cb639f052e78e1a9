/* Times, all in nanoseconds. */
#ifndef OPSIFT_CORE_CLOCK_H
#define OPSIFT_CORE_CLOCK_H

#include "core/base.h"

#include <time.h>

#define MICROSECOND ((int64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

INLINE int64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    (void)clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

INLINE int64_t wall_time(void) {
    return read_clock(CLOCK_MONOTONIC);
}

/* How long the calling thread has run on a CPU. Unlike wall_time(), it is a system call. */
INLINE int64_t thread_cpu_time(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

#endif
