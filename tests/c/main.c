/* Usage: opsift_tests [SUITE | --list]
 *
 * Runs one suite, or all that are not slow. --list prints a line for each suite: its name, those
 * flags of support/suite.h that it sets, and its environment.
 *
 * OPSIFT_ISA           the instruction set to test; skipped if the host lacks it
 * OPSIFT_TEST_SEED     another set of random cases (default 0)
 * OPSIFT_TEST_ROUNDS   how many times the usual number of them (default 1)
 * OPSIFT_TEST_SHARE    N runs only one in N of them, for an emulator or a slow sanitizer
 * OPSIFT_TEST_VERBOSE  if set, prints each case before it runs
 */
#include "support/base/stack.h"
#include "support/stages.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

/* "every tail" tries each length in turn, to beyond four vectors of the narrowest dtype. "large" is
 * large enough for several threads. */
static const stage STAGES[] = {
    {"tiny", 400, 24, NO_FAULTS, false},
    {"every tail", 300, 600, NO_FAULTS, true},
    {"medium", 80, 20000, NO_FAULTS, false},
    {"large", 16, 300000, NO_FAULTS, false},
    {"flawed arguments", 60, 40, FLAWED_ARGUMENTS, false},
    {"aliased arguments", 100, 200, ALIASED_ARGUMENTS, false},
    {"failing allocations, small", 40, 200, FAILING_ALLOCATIONS, false},
    {"failing allocations, large", 10, 70000, FAILING_ALLOCATIONS, false},
};

static void run_suite(const suite *tests, int64_t seed) {
    choices source = choices_from_seed((uint64_t)seed);
    run_examples(tests, &source);
    for (int64_t i = 0; i < tests->random_cases.count; i++)
        for (int64_t j = 0; j < COUNT_OF(STAGES); j++)
            run_stage(&tests->random_cases.items[i], &STAGES[j], &source, seed);
}

static void run_rounds(const void *argument) {
    const suite *tests = argument;
    int64_t first_seed = from_environment("OPSIFT_TEST_SEED", 0);
    for (int64_t round = 0; round < from_environment("OPSIFT_TEST_ROUNDS", 1); round++)
        run_suite(tests, first_seed + round);
    printf("%s passed on %s\n", tests->name, opsift_isa());
}

static void list_suites(void) {
    for (int64_t i = 0; i < suite_count(); i++)
        print_suite(suite_at(i));
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--list") == 0) {
        list_suites();
        return EXIT_SUCCESS;
    }
    const char *isa = getenv("OPSIFT_ISA");
    if (isa && strcmp(isa, opsift_isa()) != 0) {
        CHECK_THAT(strcmp(isa, "portable") != 0, "OPSIFT_ISA was ignored");
        printf("skipped: this processor lacks %s\n", isa);
        return EXIT_SKIPPED;
    }
    if (argc > 1)
        run_on_measured_stack(run_rounds, find_suite(argv[1]));
    else
        for (int64_t i = 0; i < suite_count(); i++)
            if (!suite_at(i)->slow)
                run_on_measured_stack(run_rounds, suite_at(i));
    return EXIT_SUCCESS;
}
