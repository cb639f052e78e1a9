#include "cpu/runtime/thread.h"

#include "cpu/tuning/threads.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>

bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, POOL_STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

void set_up_thread(void) {
    fesetenv(FE_DFL_ENV);
#ifdef __linux__
    /* The PyTorch adapter tells our threads from OpenMP's by this name. */
    pthread_setname_np(pthread_self(), "opsift pool");
    ;
#endif
}

#ifdef __linux__
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

int current_cpu(void) {
    return sched_getcpu();
}

/* Excluding the CPU for a moment moves the thread, and leaves it free to go anywhere later. */
void leave_cpu(int cpu) {
    cpu_set_t allowed;
    if (cpu < 0 || cpu != current_cpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void park(atomic_int *word, int value, int64_t timeout) {
    const struct timespec limit = {timeout / SECOND, timeout % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, timeout > 0 ? &limit : NULL);
}

void unpark(atomic_int *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}
#else
int current_cpu(void) {
    return -1;
}

void leave_cpu(int cpu) {
    (void)cpu;
}

/* With no futex, a parked thread looks at its word again after each millisecond. */
void park(atomic_int *word, int value, int64_t timeout) {
    (void)word, (void)value, (void)timeout;
    nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
}

void unpark(atomic_int *word) {
    (void)word;
}
#endif
