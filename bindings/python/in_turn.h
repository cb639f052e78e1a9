/* The threads of the benchmark's many-core model, which python/opsift/_bench/measuring/cores.py
 * describes. They are in C because a task may last only microseconds. */
#ifndef OPSIFT_PYTHON_IN_TURN_H
#define OPSIFT_PYTHON_IN_TURN_H

#include <opsift.h>

/* A `run` for opsift_threads that runs the tasks one after another. It adds to the double at
 * `saved_seconds` what they would save if they took equally long and all ran at once. */
void run_in_turn(void *saved_seconds, int tasks, opsift_task *task, void *argument);

#endif
