/* A libFuzzer target. The fuzzer's bytes choose an operator's random case, the faults to inject,
 * and then every argument that the case draws. OPSIFT_ISA caps the instruction set. */
#include "support/suite.h"

static const test *choose_random_case(choices *source) {
    const test_list cases = all_random_cases();
    return &cases.items[choose_bits(source, 1) % (uint64_t)cases.count];
}

/* Most cases are small, since a large one takes as long as a thousand small ones. */
static trial_plan choose_plan(choices *source) {
    trial_plan plan = {.injects = (fault_kind)choose_below(source, FAULT_KIND_COUNT)};
    plan.max_elements = (int64_t)8 << choose_below(source, 8);
    if (plan.injects != FLAWED_ARGUMENTS && one_in(source, 16))
        plan.max_elements <<= 7;
    plan.length = choose_between(source, 0, plan.max_elements);
    return plan;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    choices source = choices_from_bytes(bytes, count);
    const test *entry = choose_random_case(&source);
    note("%s on %s", entry->operator_name, opsift_isa());
    run_test(entry, &source, choose_plan(&source));
    return 0;
}
