#include "cpu/runtime/cpu_count.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_BYTES = 1024, NUMBERS_BYTES = 64 };

/* The number at `position` on the file's first line, or 0 if it has none there. */
static int64_t read_number(const char *folder, const char *name, int position) {
    char path[PATH_BYTES], line[NUMBERS_BYTES];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_BYTES)
        return 0;
    FILE *const file = fopen(path, "re");
    if (!file)
        return 0;
    char *next = fgets(line, sizeof line, file);
    (void)fclose(file);
    int64_t number = 0;
    for (int i = 0; next && i <= position; i++)
        number = strtoll(next, &next, 10);
    return number;
}

/* A quota is so much CPU time in each period. Where there is none, it reads "max" or -1. */
static int64_t quota_of_group(const char *folder, bool is_version_2) {
    const int64_t time = read_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (time <= 0)
        return MAX_WORKERS;
    const int64_t period = is_version_2 ? read_number(folder, "cpu.max", 1)
                                        : read_number(folder, "cpu.cfs_period_us", 0);
    return period > 0 ? ceil_div(time, period) : MAX_WORKERS;
}

/* A container often has its own group mounted as the root, and none of the folders below that. */
static int64_t quota_up_to_root(const char *mount, const char *group, bool is_version_2) {
    char folder[PATH_BYTES];
    const char *const controller = is_version_2 ? "" : "/cpu";
    if (snprintf(folder, sizeof folder, "%s%s%s", mount, controller, group) >= PATH_BYTES)
        return MAX_WORKERS;
    char *const below_root = folder + strlen(mount) + strlen(controller);
    int64_t quota = quota_of_group(folder, is_version_2);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        quota = min64(quota, quota_of_group(folder, is_version_2));
    }
    return quota;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* A line reads "4:cpu,cpuacct:/group" in version 1 of control groups, and "0::/group" in 2. */
int cpu_quota(const char *membership, const char *mount) {
    int64_t quota = MAX_WORKERS;
    FILE *const file = fopen(membership, "re");
    if (!file)
        return (int)quota;
    for (char line[PATH_BYTES]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *const controllers = strsep(&rest, ":");
        const char *const group = strsep(&rest, "\n");
        const bool is_version_2 = group && !*controllers;
        if (is_version_2 || (group && lists_cpu(controllers)))
            quota = min64(quota, quota_up_to_root(mount, group, is_version_2));
    }
    (void)fclose(file);
    return (int)quota;
}

static int64_t allowed_cpus(void) {
#ifdef CPU_COUNT
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int usable_cpus(void) {
    static atomic_int quota;
    if (atomic_load(&quota) == 0)
        atomic_store(&quota, cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    return (int)clamp64(allowed_cpus(), 1, atomic_load(&quota));
}

/* The variable's leading number if that is positive. OMP_NUM_THREADS may go on, as in "4,2". */
static int64_t count_in_variable(const char *name, int64_t otherwise) {
    const char *const text = getenv(name);
    const int64_t count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 ? min64(count, MAX_WORKERS) : otherwise;
}

int opsift_default_threads(void) {
    static atomic_int known;
    int threads = atomic_load_explicit(&known, memory_order_relaxed);
    if (threads == 0) {
        const int64_t available =
            min64(usable_cpus(), count_in_variable("OMP_NUM_THREADS", MAX_WORKERS));
        threads = (int)count_in_variable("OPSIFT_NUM_THREADS", available);
        atomic_store_explicit(&known, threads, memory_order_relaxed);
    }
    return threads;
}
