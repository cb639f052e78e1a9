/* Usage: opsift_cuda_tests SUITE | --list
 *
 * Runs a suite with its tensors on the emulated GPU: all of one in this folder, or the random cases
 * of one in tests/c/. --list, OPSIFT_TEST_SEED and OPSIFT_TEST_ROUNDS are as for opsift_tests. */
#include "support/base/device.h"
#include "support/stages.h"

#include <emulator.h>

static const stage STAGES[] = {
    {"tiny", 100, 24, NO_FAULTS, false},
    {"small", 60, 1500, NO_FAULTS, false},
    {"medium", 12, 20000, NO_FAULTS, false},
    {"flawed arguments", 5, 40, FLAWED_ARGUMENTS, false},
    {"failing allocations", 10, 200, FAILING_ALLOCATIONS, false},
};

static bool is_cpu_only(const suite *tests, const test *entry) {
    for (const char *const *name = tests->cpu_only; name && *name; name++)
        if (strcmp(*name, entry->operator_name) == 0)
            return true;
    return false;
}

static bool runs_on_gpu(const suite *tests) {
    for (int64_t i = 0; i < tests->random_cases.count; i++)
        if (!is_cpu_only(tests, &tests->random_cases.items[i]))
            return true;
    return tests->needs_cuda;
}

static void list_suites(void) {
    for (int64_t i = 0; i < suite_count(); i++)
        if (runs_on_gpu(suite_at(i)))
            print_suite(suite_at(i));
}

static void begin_on_gpu(trial *t) {
    static char streams[2];
    emulator.seed = (uint64_t)choose_below(t->choices, INT32_MAX);
    emulator.most_blocks = one_in(t->choices, 2) ? 0 : choose_between(t->choices, 1, 3);
    emulator.stream = t->own_context.stream =
        t->context ? &streams[choose_below(t->choices, 2)] : NULL;
}

static void run_suite(const suite *tests, int64_t seed) {
    choices source = choices_from_seed((uint64_t)seed);
    if (tests->needs_cuda)
        run_examples(tests, &source);
    for (int64_t i = 0; i < tests->random_cases.count; i++) {
        const test *const entry = &tests->random_cases.items[i];
        for (int64_t j = 0; j < COUNT_OF(STAGES) && !is_cpu_only(tests, entry); j++)
            run_stage(entry, &STAGES[j], &source, seed);
    }
}

int main(int argc, char **argv) {
    CHECK_THAT(argc == 2, "name one suite");
    if (strcmp(argv[1], "--list") == 0) {
        list_suites();
        return 0;
    }
    emulator.gpu = 1;
    device_under_test = (test_device){.device = {OPSIFT_CUDA, emulator.gpu},
                                      .largest_k = 2048,
                                      .begin = begin_on_gpu,
                                      .adopt = emulator_adopt,
                                      .disown = emulator_disown,
                                      .hide_memory = emulator_hide_memory};
    for (int64_t round = 0; round < from_environment("OPSIFT_TEST_ROUNDS", 1); round++)
        run_suite(find_suite(argv[1]), from_environment("OPSIFT_TEST_SEED", 0) + round);
    CHECK(emulator.launches > 0 && emulator.allocations == 0);
    return 0;
}
