/* A thread pool that the caller never depends on.
 *
 * The caller publishes a job, and then claims its tasks one by one, just as the workers do. So it
 * only ever waits for a task that is under way, and if no worker turns up it runs them all. There
 * is no lock that a descheduled thread could hold.
 *
 * A worker that finds the CPUs crowded withdraws for a while, and all workers end before a fork. */
#include "cpu/runtime/pool.h"

#include "cpu/runtime/thread.h"
#include "cpu/tuning/threads.h"

#define POLL_TIME (POOL_POLL_MICROSECONDS * MICROSECOND)
#define LEAST_LOSS (POOL_LEAST_LOSS_MICROSECONDS * MICROSECOND)
#define TOLERATED_DEBT (POOL_TOLERATED_LOSS_MILLISECONDS * MILLISECOND * POOL_LOSS_PENALTY_FACTOR)

enum worker_state {
    NOT_STARTED,
    AWAKE,    /* running a task, or polling for one */
    PARKED,   /* for lack of work */
    WITHDRAWN /* parked for lack of a CPU; only a long job wakes it */
};

static struct pool {
    /* The thread that sets it owns the pool, and with it the next four members. */
    atomic_bool is_busy;
    opsift_task *task;
    void *argument;
    int64_t last_job_ended, bytes_without_break;

    atomic_int wanted_workers, callers_cpu;
    atomic_bool is_long_job, is_closing, caller_is_parked;
    _Alignas(CACHE_LINE) atomic_int unclaimed;
    _Alignas(CACHE_LINE) atomic_int unfinished;
    _Alignas(CACHE_LINE) atomic_int states[MAX_WORKERS];
    pthread_t threads[MAX_WORKERS];
} pool;

/* The largest value given to pool_expect() since the last job, or else that job's. A kernel may ask
 * about its smaller steps too before it runs the main one. Callers on different threads may
 * overwrite each other's value, which at worst wakes a worker for nothing or leaves it parked. A
 * thread-local variable would make each worker call malloc(), which reserves 64 MiB for each
 * thread. */
static _Atomic int64_t expected_bytes;
static atomic_bool expects_new_job;

void pool_expect(int64_t bytes) {
    if (atomic_load_explicit(&expects_new_job, memory_order_relaxed) && bytes < expected_bytes)
        return;
    atomic_store_explicit(&expects_new_job, true, memory_order_relaxed);
    atomic_store_explicit(&expected_bytes, bytes, memory_order_relaxed);
}

/* ---- Callers and workers alike --------------------------------------------------------------- */

static void run_unclaimed_tasks(void) {
    int index = atomic_load(&pool.unclaimed);
    while (index > 0) {
        if (atomic_compare_exchange_weak(&pool.unclaimed, &index, index - 1)) {
            pool.task(pool.argument, index);
            if (atomic_fetch_sub(&pool.unfinished, 1) == 1 && atomic_load(&pool.caller_is_parked))
                unpark(&pool.unfinished);
            index = atomic_load(&pool.unclaimed);
        }
    }
}

/* Polls until `is_ready`, and returns false if that takes too long. */
static bool poll_until(bool (*is_ready)(void)) {
    if (is_ready())
        return true;
    for (const int64_t deadline = wall_time() + POLL_TIME; wall_time() < deadline;) {
        for (int poll = 0; poll < POOL_POLLS_PER_CLOCK_READING; poll++) {
            if (is_ready())
                return true;
            relax();
        }
    }
    return false;
}

static void *run_worker_thread(void *state);

/* Wakes or starts a few of the workers that the job wants, from number `first` on. */
static void recruit_workers(int first) {
    const int wanted = atomic_load(&pool.wanted_workers);
    for (int worker = first, recruited = 0; worker < wanted && recruited < POOL_FAN_OUT_THREADS;
         worker++) {
        atomic_int *const state = &pool.states[worker];
        int seen = atomic_load(state);
        if (seen == AWAKE || (seen == WITHDRAWN && !atomic_load(&pool.is_long_job)))
            continue;
        if (seen == NOT_STARTED && worker + 1 >= usable_cpus())
            return;
        if (!atomic_compare_exchange_strong(state, &seen, AWAKE))
            continue;
        recruited++;
        if (seen != NOT_STARTED)
            unpark(state);
        else if (!start_thread(&pool.threads[worker], run_worker_thread, state))
            atomic_store(state, NOT_STARTED);
    }
}

/* ---- A worker -------------------------------------------------------------------------------- */

/* On a crowded machine a worker does harm: the caller waits whenever it is descheduled within a
 * task, and its polling takes a CPU from somebody else. It notices crowding as wall time that
 * passes without CPU time.
 *
 * It counts such losses in a leaky bucket. Each adds POOL_LOSS_PENALTY_FACTOR times its length
 * to a debt, which drains as time passes. While the debt is above TOLERATED_DEBT, the worker
 * withdraws. */
struct crowding {
    int64_t off_cpu;      /* wall time less CPU time, at the last look */
    int64_t debt_paid_at; /* a wall time */
};

static int64_t time_off_cpu(void) {
    return wall_time() - thread_cpu_time();
}

/* How long the worker should now withdraw, if the result is positive. */
static int64_t time_to_withdraw(struct crowding *crowding) {
    const int64_t off_cpu = time_off_cpu(), loss = off_cpu - crowding->off_cpu, now = wall_time();
    crowding->off_cpu = off_cpu;
    if (loss >= LEAST_LOSS)
        crowding->debt_paid_at =
            min64(max64(crowding->debt_paid_at, now) + POOL_LOSS_PENALTY_FACTOR * loss,
                  now + POOL_REMEMBERED_LOSS_FACTOR * TOLERATED_DEBT);
    return crowding->debt_paid_at - now - TOLERATED_DEBT;
}

static bool has_work_or_is_closing(void) {
    return atomic_load(&pool.unclaimed) > 0 || atomic_load(&pool.is_closing);
}

/* Runs tasks until no more come or the CPUs prove crowded. Returns the time to withdraw, or 0. */
static int64_t work_while_useful(struct crowding *crowding) {
    crowding->off_cpu = time_off_cpu();
    do {
        /* Linux may wake a thread on its waker's CPU while another is idle, and never moves one
         * that runs only in short bursts. */
        leave_cpu(atomic_load(&pool.callers_cpu));
        run_unclaimed_tasks();
        const int64_t withdrawal = time_to_withdraw(crowding);
        if (withdrawal > 0)
            return withdrawal;
    } while (poll_until(has_work_or_is_closing) && !atomic_load(&pool.is_closing));
    return 0;
}

static void *run_worker_thread(void *state) {
    atomic_int *const own_state = state;
    struct crowding crowding = {0};
    set_up_thread();
    while (!atomic_load(&pool.is_closing)) {
        recruit_workers((int)(own_state - pool.states) + 1);
        const int64_t withdrawal = work_while_useful(&crowding);
        const int reason = withdrawal > 0 ? WITHDRAWN : PARKED;
        atomic_store(own_state, reason);
        /* A job that came just before that store saw this worker as awake, and did not wake it.
         * So look for work once more before parking. */
        if (reason == PARKED ? !has_work_or_is_closing() : !atomic_load(&pool.is_closing))
            park(own_state, reason, withdrawal);
        atomic_store(own_state, AWAKE);
    }
    return NULL;
}

/* ---- fork ------------------------------------------------------------------------------------ */

/* Runs before a fork. A program that has started no thread itself must have none when it forks,
 * or Python warns of it. If the pool is busy, another of the program's threads is using it.
 * Python warns then in any case, so the workers may as well stay. */
static void end_workers(void) {
    if (atomic_exchange(&pool.is_busy, true))
        return;
    atomic_store(&pool.is_closing, true);
    /* A worker starts only those with higher numbers, so in this order none is missed. */
    for (int worker = 0; worker < MAX_WORKERS; worker++) {
        if (atomic_exchange(&pool.states[worker], AWAKE) != NOT_STARTED) {
            unpark(&pool.states[worker]);
            pthread_join(pool.threads[worker], NULL);
        }
        atomic_store(&pool.states[worker], NOT_STARTED);
    }
    atomic_store(&pool.is_closing, false);
    atomic_store(&pool.is_busy, false);
}

/* Runs in the child of a fork, which inherits no thread but the one that forked. */
static void forget_workers(void) {
    memset(&pool, 0, sizeof pool);
}

static void watch_for_forks(void) {
    pthread_atfork(end_workers, NULL, forget_workers);
}

/* ---- The caller ------------------------------------------------------------------------------ */

static bool is_worth_waking_workers(void) {
    if (wall_time() - pool.last_job_ended > POLL_TIME)
        pool.bytes_without_break = 0;
    pool.bytes_without_break =
        min64(pool.bytes_without_break + expected_bytes, POOL_WORTH_WAKING_BYTES);
    return pool.bytes_without_break == POOL_WORTH_WAKING_BYTES;
}

static bool all_tasks_are_finished(void) {
    return atomic_load(&pool.unfinished) == 0;
}

/* Parking frees the caller's CPU for a worker that was descheduled within its task. */
static void wait_for_tasks(void) {
    if (poll_until(all_tasks_are_finished))
        return;
    atomic_store(&pool.caller_is_parked, true);
    for (int left; (left = atomic_load(&pool.unfinished)) > 0;)
        park(&pool.unfinished, left, 0);
    atomic_store(&pool.caller_is_parked, false);
}

void opsift_run_in_pool(int tasks, opsift_task *task, void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (tasks < 2 || atomic_exchange(&pool.is_busy, true)) {
        for (int index = 0; index < tasks; index++)
            task(argument, index);
        return;
    }
    const int wanted = is_worth_waking_workers() ? (int)min64(tasks - 1, MAX_WORKERS) : 0;
    atomic_store_explicit(&expects_new_job, false, memory_order_relaxed);
    pool.task = task;
    pool.argument = argument;
    atomic_store_explicit(&pool.wanted_workers, wanted, memory_order_relaxed);
    atomic_store_explicit(&pool.is_long_job, expected_bytes >= POOL_LONG_JOB_BYTES,
                          memory_order_relaxed);
    atomic_store_explicit(&pool.callers_cpu, current_cpu(), memory_order_relaxed);
    atomic_store_explicit(&pool.unfinished, tasks - 1, memory_order_relaxed);
    atomic_store(&pool.unclaimed, tasks - 1);
    recruit_workers(0);
    task(argument, 0);
    run_unclaimed_tasks();
    wait_for_tasks();
    pool.last_job_ended = wall_time();
    atomic_store(&pool.is_busy, false);
}
