#include "in_turn.h"

#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void run_in_turn(void *saved_seconds, int tasks, opsift_task *task, void *argument) {
    const double start = now();
    for (int i = 0; i < tasks; i++)
        task(argument, i);
    const double seconds = now() - start;
    *(double *)saved_seconds += seconds - seconds / tasks;
}
