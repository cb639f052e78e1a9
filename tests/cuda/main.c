/* Usage: opsift_cuda_tests SUITE
 *
 * Runs the random cases of a suite of the CPU's tests, or the examples of one in this folder, with
 * the tensors on the emulated GPU. OPSIFT_TEST_SEED and OPSIFT_TEST_ROUNDS are as for the CPU. */
#include "support/base/device.h"
#include "support/stages.h"

#include <emulator.h>

extern const suite device_suite, lines_suite;

static const stage STAGES[] = {
    {"tiny", 100, 24, NO_ORDEAL, false},
    {"small", 60, 1500, NO_ORDEAL, false},
    {"medium", 12, 20000, NO_ORDEAL, false},
    {"flawed arguments", 5, 40, FLAWED_ARGUMENTS, false},
    {"failing allocations", 10, 200, FAILING_ALLOCATIONS, false},
};

/* They store several values through indices, or take from any layout, which is not served. */
static bool is_cpu_only(const test *entry) {
    const char *const name = entry->operator_name;
    return !strcmp(name, "scatter") || !strcmp(name, "index_put_") || !strcmp(name, "take");
}

static void begin_on_gpu(trial *t) {
    static char streams[2];
    emulator.seed = (uint64_t)choose_below(t->choices, INT32_MAX);
    emulator.most_blocks = one_in(t->choices, 2) ? 0 : choose_between(t->choices, 1, 3);
    emulator.stream = t->own_context.stream =
        t->context ? &streams[choose_below(t->choices, 2)] : NULL;
}

static const suite *find_suite(const char *name) {
    for (const suite *const *tests = SUITES; *tests; tests++)
        if (strcmp(name, (*tests)->name) == 0)
            return *tests;
    fail(__FILE__, __LINE__, "there is no suite named %s", name);
}

static void run_suite(const char *name, int64_t seed) {
    choices source = choices_from_seed((uint64_t)seed);
    if (!strcmp(name, device_suite.name) || !strcmp(name, lines_suite.name)) {
        const suite *const tests = strcmp(name, device_suite.name) ? &lines_suite : &device_suite;
        for (const test *entry = tests->examples; entry->run; entry++) {
            note("%s: example %td", entry->operator_name, entry - tests->examples);
            run_test(entry, &source, (trial_plan){.ordeal = FAILING_ALLOCATIONS});
        }
        return;
    }
    for (const test *entry = find_suite(name)->random_cases; entry->run; entry++)
        for (int64_t i = 0; i < COUNT_OF(STAGES) && !is_cpu_only(entry); i++)
            run_stage(entry, &STAGES[i], &source, seed);
}

int main(int argc, char **argv) {
    CHECK_THAT(argc == 2, "name one suite");
    emulator.gpu = 1;
    tested = (tested_device){.device = {OPSIFT_CUDA, emulator.gpu},
                             .largest_k = 2048,
                             .begin = begin_on_gpu,
                             .adopt = emulator_adopt,
                             .disown = emulator_disown,
                             .hide_memory = emulator_hide_memory};
    for (int64_t round = 0; round < from_environment("OPSIFT_TEST_ROUNDS", 1); round++)
        run_suite(argv[1], from_environment("OPSIFT_TEST_SEED", 0) + round);
    CHECK(emulator.launches > 0 && emulator.allocations == 0);
    return 0;
}
