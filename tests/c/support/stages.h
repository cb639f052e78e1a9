/* A random case is run in stages. Each repeats it many times, with one limit on the size and one
 * kind of injected fault. */
#ifndef TESTS_STAGES_H
#define TESTS_STAGES_H

#include "support/suite.h"

typedef struct stage {
    const char *name;
    int64_t cases;
    int64_t max_elements;
    fault_kind injects;
    bool sweeps_lengths; /* case i has length i */
} stage;

void run_stage(const test *entry, const stage *step, choices *source, int64_t seed);

int64_t from_environment(const char *name, int64_t fallback);

#endif
