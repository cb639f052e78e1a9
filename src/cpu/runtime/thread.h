/* What the pool needs from the system: starting, placing, parking and waking a thread. */
#ifndef OPSIFT_CPU_RUNTIME_THREAD_H
#define OPSIFT_CPU_RUNTIME_THREAD_H

#include "core/clock.h"

#include <pthread.h>
#include <stdatomic.h>

/* The thread blocks all signals, which are the program's to handle. */
bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) PRIVATE(start_thread);

/* Names the calling thread "opsift", and gives it the default floating-point modes in place of
 * those that it inherited. */
void set_up_thread(void) PRIVATE(set_up_thread);

/* The CPU that the calling thread is on, or -1 if the system does not say. */
int current_cpu(void) PRIVATE(current_cpu);

/* Moves the calling thread to another CPU if it is on this one. */
void leave_cpu(int cpu) PRIVATE(leave_cpu);

/* Sleeps while `*word` holds `value`, for at most `timeout`, or without limit if that is 0. It may
 * return early, so call it in a loop. */
void park(atomic_int *word, int value, int64_t timeout) PRIVATE(park);

/* Wakes the thread that is parked on `word`. Unlike the signal of a condition variable, it never
 * waits for another thread. */
void unpark(atomic_int *word) PRIVATE(unpark);

/* For the body of a loop that polls. */
INLINE void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif
