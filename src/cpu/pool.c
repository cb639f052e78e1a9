#include "cpu/pool.h"

#include "core/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* Waking a thread costs more than a mid-sized call, so idle ones poll for some 100 us first. */
enum { POLLS = 4096 };

static struct pool {
    atomic_bool is_busy;
    int threads; /* changed only by the thread that made the pool busy */
    opsift_task *task;
    void *argument;
    pthread_mutex_t mutex;
    pthread_cond_t has_work;
    atomic_int sleepers, callers_cpu;
    /* The job stays as it is while a task is claimed and unfinished. */
    _Alignas(CACHE_LINE) atomic_int unclaimed;
    _Alignas(CACHE_LINE) atomic_int unfinished;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#ifdef __linux__
static int current_cpu(void) {
    return sched_getcpu();
}

/* Linux may wake a thread on its waker's CPU while another is idle, and one that runs only in short
 * bursts is never moved. Excluding that CPU for a moment moves it. */
static void leave_callers_cpu(void) {
    const int cpu = atomic_load_explicit(&pool.callers_cpu, memory_order_relaxed);
    cpu_set_t allowed;
    if (cpu < 0 || cpu != current_cpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
static int current_cpu(void) {
    return -1;
}

static void leave_callers_cpu(void) {}
#endif

static void run_unclaimed_tasks(void) {
    int index = atomic_load(&pool.unclaimed);
    while (index > 0) {
        if (atomic_compare_exchange_weak(&pool.unclaimed, &index, index - 1)) {
            pool.task(pool.argument, index);
            atomic_fetch_sub(&pool.unfinished, 1);
            index = atomic_load(&pool.unclaimed);
        }
    }
}

static void wait_for_work(void) {
    for (int poll = 0; poll < POLLS; poll++) {
        if (atomic_load_explicit(&pool.unclaimed, memory_order_relaxed) > 0)
            return;
        relax();
    }
    pthread_mutex_lock(&pool.mutex);
    atomic_fetch_add(&pool.sleepers, 1);
    if (atomic_load(&pool.unclaimed) == 0)
        pthread_cond_wait(&pool.has_work, &pool.mutex);
    atomic_fetch_sub(&pool.sleepers, 1);
    pthread_mutex_unlock(&pool.mutex);
}

static void *work(void *unused) {
    for (;;) {
        leave_callers_cpu();
        run_unclaimed_tasks();
        wait_for_work();
    }
    return unused;
}

/* A forked child has none of the threads, and may have inherited a lock that one of them held. */
static void forget_threads(void) {
    pool = (struct pool){.mutex = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

void pool_run(int tasks, opsift_task *task, void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (atomic_exchange(&pool.is_busy, true)) {
        for (int index = 0; index < tasks; index++)
            task(argument, index);
        return;
    }
    atomic_store_explicit(&pool.callers_cpu, current_cpu(), memory_order_relaxed);
    while (pool.threads < tasks - 1 && start_thread(work))
        pool.threads++;
    pool.task = task;
    pool.argument = argument;
    atomic_store(&pool.unfinished, tasks - 1);
    atomic_store(&pool.unclaimed, tasks - 1);
    if (atomic_load(&pool.sleepers) > 0) {
        pthread_mutex_lock(&pool.mutex);
        pthread_cond_broadcast(&pool.has_work);
        pthread_mutex_unlock(&pool.mutex);
    }
    task(argument, 0);
    run_unclaimed_tasks();
    for (int64_t poll = 0; atomic_load(&pool.unfinished) > 0; poll++) {
        if (poll < POLLS)
            relax();
        else
            sched_yield();
    }
    atomic_store(&pool.is_busy, false);
}

static int64_t usable_cpus(void) {
#ifdef CPU_COUNT
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int opsift_default_threads(void) {
    static atomic_int known;
    int threads = atomic_load_explicit(&known, memory_order_relaxed);
    if (threads == 0) {
        const char *const setting = getenv("OPSIFT_NUM_THREADS");
        const int64_t asked = setting ? strtol(setting, NULL, 10) : 0;
        threads = (int)clamp64(asked > 0 ? asked : usable_cpus(), 1, MAX_WORKERS);
        atomic_store_explicit(&known, threads, memory_order_relaxed);
    }
    return threads;
}
