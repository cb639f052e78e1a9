/* Random cases, in stages of one size and one ordeal. */
#ifndef TESTS_STAGES_H
#define TESTS_STAGES_H

#include "support/suite.h"

typedef struct stage {
    const char *name;
    int64_t cases;
    int64_t max_elements;
    ordeal ordeal;
    bool sweeps_lengths; /* case i has length i */
} stage;

void run_stage(const test *entry, const stage *step, choices *source, int64_t seed);

int64_t from_environment(const char *name, int64_t fallback);

#endif
