/* The tests of one family of operators. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "support/trial/draw.h"

typedef struct test {
    const char *operator_name; /* as error messages give it */
    void (*run)(trial *t);
} test;

/* Both lists end with a zeroed entry. */
typedef struct suite {
    const char *name;
    const test *random_cases; /* one per operator; run thousands of times, in every ordeal */
    const test *examples;     /* run once */
} suite;

#define TESTS(...) ((const test[]){__VA_ARGS__, {0}})
#define NO_TESTS ((const test[]){{0}})

/* Both end with NULL. A slow suite runs only when it is named, and wants a release build. */
extern const suite *const SUITES[];
extern const suite *const SLOW_SUITES[];

static inline void run_test(const test *entry, choices *source, trial_plan plan) {
    trial t;
    begin_trial(&t, entry->operator_name, source, plan);
    entry->run(&t);
    end_trial(&t);
}

#endif
