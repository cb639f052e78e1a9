/* A suite is the tests of one family of operators. To add one, end a new file in any subject's
 * folder with its definition:
 *
 *     SUITE(sort,
 *           .random_cases = TESTS({"sort", sort_case}, {"topk", topk_case}),
 *           .examples = TESTS({"sort", sort_rejects}));
 *
 * No list names the suites: ctest and the Makefile ask `opsift_tests --list`. Unless a member below
 * says otherwise, a suite runs once per instruction set, under each sanitizer, and under qemu. Its
 * random cases also run on the CUDA emulator, in the fuzzer, and from several threads at once. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "support/trial/draw.h"

typedef struct test {
    const char *operator_name; /* as error messages give it */
    void (*run)(trial *t);
} test;

typedef struct test_list {
    const test *items;
    int64_t count;
} test_list;

typedef struct suite {
    const char *name;
    test_list random_cases; /* each is run about a thousand times, on arguments that it draws */
    test_list examples;     /* each is run once */

    /* How the suite is run. */
    bool ignores_isa;    /* run it once, and not under qemu, which is there to test other ISAs */
    bool slow;           /* run it only in `make test-slow`, or when it is named */
    bool runs_alone;     /* run no other suite meanwhile, since it measures time or fills memory */
    bool not_under_qemu; /* its fixed, large cases would take too long there */
    bool not_under_tsan; /* it races with its inputs on purpose, or would take minutes there */
    const char *const *cpu_only; /* OPERATORS(...) whose random cases CUDA does not serve */
    const char *environment;     /* "NAME=VALUE ...", which ctest sets */

    bool needs_cuda; /* set by SUITE(), for the files in tests/cuda/ */
} suite;

#define TESTS(...)                                                                                 \
    { (const test[]){__VA_ARGS__}, COUNT_OF(((const test[]){__VA_ARGS__})) }
#define OPERATORS(...) ((const char *const[]){__VA_ARGS__, NULL})

#ifndef SUITES_NEED_CUDA
#define SUITES_NEED_CUDA false
#endif

/* The linker gathers these pointers from all files into one array, which suite.c reads. */
#define SUITE(id, ...)                                                                             \
    static const suite id##_suite = {.name = #id, .needs_cuda = SUITES_NEED_CUDA, __VA_ARGS__};    \
    __attribute__((used, section("opsift_suites"))) static const suite *id##_entry = &id##_suite

/* The suites of this program, in the order of their names. */
int64_t suite_count(void);
const suite *suite_at(int64_t index);

/* Fails if there is none. */
const suite *find_suite(const char *name);

/* Prints the suite's line of --list. */
void print_suite(const suite *tests);

/* Those of every suite that is not slow. */
test_list all_random_cases(void);

/* Runs `entry` in a trial of its own. */
void run_test(const test *entry, choices *source, trial_plan plan);

/* Runs each example once, with failing allocations. */
void run_examples(const suite *tests, choices *source);

#endif
