/* The thread pool alone, and the count of CPUs that sizes it. */
#include "support/suite.h"

#include "cpu/runtime/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TASKS = 300, JOBS = 3000, PATH_BYTES = 256 };

static void count_run(void *runs, int index) {
    ((int *)runs)[index]++;
}

/* The pauses let workers go to sleep, so that some jobs arrive just as a worker is doing so. */
static void each_task_runs_once(trial *t) {
    for (int job = 0; job < JOBS; job++) {
        int runs[MOST_TASKS] = {0};
        const int tasks = (int)choose_below(t->choices, one_in(t->choices, 20) ? MOST_TASKS : 5);
        pool_expect((int64_t)1 << choose_below(t->choices, 30));
        opsift_run_in_pool(tasks, count_run, runs);
        for (int index = 0; index < MOST_TASKS; index++)
            CHECK(runs[index] == (index < tasks));
        if (one_in(t->choices, 10))
            usleep((useconds_t)choose_below(t->choices, 100));
    }
}

static _Thread_local int jobs_on_this_thread;

struct meeting {
    _Atomic int arrived;
    int workers_jobs;
};

/* The caller runs task 0, and waiting in it forces a worker to take task 1. The worker then sleeps
 * for longer than the caller spins, so that the caller must be woken. */
static void meet(void *argument, int index) {
    struct meeting *const meeting = argument;
    for (meeting->arrived++; meeting->arrived < 2;)
        sched_yield();
    if (index == 1) {
        usleep(2000);
        meeting->workers_jobs = ++jobs_on_this_thread;
    }
}

/* How many jobs the worker that takes this one has had. */
static int run_on_worker(void) {
    struct meeting meeting = {0};
    pool_expect(INT32_MAX);
    opsift_run_in_pool(2, meet, &meeting);
    return meeting.workers_jobs;
}

static void workers_end_at_a_fork_and_start_again(trial *t) {
    (void)t;
    if (usable_cpus() < 2)
        return;
    for (int round = 0; round < 3; round++) {
        const pid_t child = fork();
        CHECK(child >= 0 && run_on_worker() == 1);
        if (child == 0)
            _exit(0);
        int status = 0;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

/* A file of a mock /proc and /sys/fs/cgroup, or with no text a folder. */
struct entry {
    const char *path, *text;
};

#define ENTRIES(...) ((const struct entry[]){__VA_ARGS__, {0}})

static const char *joined(char *path, const char *folder, const char *name) {
    CHECK(snprintf(path, PATH_BYTES, "%s/%s", folder, name) < PATH_BYTES);
    return path;
}

static int quota_among(const struct entry *entries) {
    char root[] = "/tmp/opsift-cgroup-XXXXXX", path[PATH_BYTES];
    CHECK(mkdtemp(root));
    int count = 0;
    for (; entries[count].path; count++) {
        joined(path, root, entries[count].path);
        FILE *const file = entries[count].text ? fopen(path, "w") : NULL;
        CHECK(file ? fputs(entries[count].text, file) >= 0 && fclose(file) == 0
                   : mkdir(path, S_IRWXU) == 0);
    }
    const int quota = cpu_quota(joined(path, root, "groups"), root);
    while (count > 0)
        CHECK(remove(joined(path, root, entries[--count].path)) == 0);
    CHECK(remove(root) == 0);
    return quota;
}

static void the_tightest_quota_counts(trial *t) {
    (void)t;
    CHECK(quota_among(ENTRIES({"groups", "0::/\n"}, {"cpu.max", "250000 100000\n"})) == 3);
    CHECK(quota_among(ENTRIES({"groups", "0::/\n"}, {"cpu.max", "1000 100000\n"})) == 1);
    CHECK(quota_among(ENTRIES({"groups", "0::/pod/app\n"}, {"pod", NULL}, {"pod/app", NULL},
                              {"pod/cpu.max", "400000 100000\n"},
                              {"pod/app/cpu.max", "max 100000\n"})) == 4);
    CHECK(quota_among(ENTRIES({"groups", "3:cpuset:/\n2:cpu,cpuacct:/docker/unmounted\n0::/\n"},
                              {"cpu", NULL}, {"cpu/cpu.cfs_quota_us", "100000\n"},
                              {"cpu/cpu.cfs_period_us", "50000\n"})) == 2);
}

static void no_quota_limits_nothing(trial *t) {
    (void)t;
    CHECK(quota_among(ENTRIES({"cpu.max", "100000 100000\n"})) == MAX_WORKERS);
    CHECK(quota_among(ENTRIES({"groups", "junk\n0::/\n"}, {"cpu.max", "max 100000\n"})) ==
          MAX_WORKERS);
    CHECK(quota_among(ENTRIES({"groups", "1:cpu:/\n"}, {"cpu", NULL},
                              {"cpu/cpu.cfs_quota_us", "-1\n"},
                              {"cpu/cpu.cfs_period_us", "100000\n"})) == MAX_WORKERS);
}

/* By default, ThreadSanitizer kills a forked child that starts threads. */
SUITE(pool,
      .examples = TESTS({"pool", each_task_runs_once},
                        {"pool", workers_end_at_a_fork_and_start_again},
                        {"default_threads", the_tightest_quota_counts},
                        {"default_threads", no_quota_limits_nothing}),
      .ignores_isa = true, .environment = "TSAN_OPTIONS=die_after_fork=0");
