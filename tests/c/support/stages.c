#include "support/stages.h"

#include <inttypes.h>
#include <stdlib.h>

int64_t from_environment(const char *name, int64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : fallback;
}

static int64_t choose_length(choices *source, int64_t max_elements) {
    switch (choose_below(source, 3)) {
    case 0: return choose_between(source, 0, max_elements);
    case 1: return choose_near_power_of_two(source, max_elements);
    default: return choose_between(source, 1, choose_near_power_of_two(source, max_elements));
    }
}

void run_stage(const test *entry, const stage *step, choices *source, int64_t seed) {
    int64_t spacing = from_environment("OPSIFT_TEST_SHARE", 1);
    for (int64_t i = 0; i < step->cases; i += spacing) {
        note("%s, seed %" PRId64 ", %s: case %" PRId64, entry->operator_name, seed, step->name, i);
        int64_t length = step->sweeps_lengths ? i : choose_length(source, step->max_elements);
        run_test(entry, source, (trial_plan){length, step->max_elements, step->injects});
    }
}
