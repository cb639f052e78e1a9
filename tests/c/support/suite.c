#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The linker defines these two as the ends of the section that SUITE() adds to. */
extern const suite *__start_opsift_suites[], *__stop_opsift_suites[];

static test_list random_cases;

int64_t suite_count(void) {
    return __stop_opsift_suites - __start_opsift_suites;
}

const suite *suite_at(int64_t index) {
    return __start_opsift_suites[index];
}

const suite *find_suite(const char *name) {
    for (int64_t i = 0; i < suite_count(); i++)
        if (strcmp(name, suite_at(i)->name) == 0)
            return suite_at(i);
    fail(__FILE__, __LINE__, "there is no suite named %s", name);
}

static void print_if(bool condition, const char *word) {
    if (condition)
        printf(" %s", word);
}

void print_suite(const suite *tests) {
    printf("%s", tests->name);
    print_if(tests->ignores_isa, "ignores_isa");
    print_if(tests->slow, "slow");
    print_if(tests->runs_alone, "runs_alone");
    print_if(tests->not_under_qemu, "not_under_qemu");
    print_if(tests->not_under_tsan, "not_under_tsan");
    print_if(tests->environment != NULL, tests->environment);
    printf("\n");
}

test_list all_random_cases(void) {
    return random_cases;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const suite *const *)a)->name, (*(const suite *const *)b)->name);
}

static test_list gather_random_cases(void) {
    int64_t room = 0, count = 0;
    for (int64_t i = 0; i < suite_count(); i++)
        room += suite_at(i)->random_cases.count;
    test *const items = checked_calloc((size_t)room * sizeof(test));
    for (int64_t i = 0; i < suite_count(); i++)
        for (int64_t j = 0; j < suite_at(i)->random_cases.count && !suite_at(i)->slow; j++)
            items[count++] = suite_at(i)->random_cases.items[j];
    return (test_list){items, count};
}

/* Sorting makes a seed, or a fuzzer's input, mean the same whatever the order of linking. */
__attribute__((constructor)) static void prepare_suites(void) {
    qsort(__start_opsift_suites, (size_t)suite_count(), sizeof(const suite *), compare_names);
    for (int64_t i = 1; i < suite_count(); i++)
        CHECK_THAT(strcmp(suite_at(i - 1)->name, suite_at(i)->name) != 0, "two suites are named %s",
                   suite_at(i)->name);
    random_cases = gather_random_cases();
}

void run_test(const test *entry, choices *source, trial_plan plan) {
    trial t;
    begin_trial(&t, entry->operator_name, source, plan);
    entry->run(&t);
    end_trial(&t);
}

void run_examples(const suite *tests, choices *source) {
    for (int64_t i = 0; i < tests->examples.count; i++) {
        const test *const entry = &tests->examples.items[i];
        note("%s: example %" PRId64, entry->operator_name, i);
        run_test(entry, source, (trial_plan){.injects = FAILING_ALLOCATIONS});
    }
}
