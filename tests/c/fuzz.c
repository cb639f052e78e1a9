/* A libFuzzer target. The bytes choose an operator and an ordeal, and then all that the operator's
 * random case draws. OPSIFT_ISA caps the instruction set. */
#include "support/suite.h"

static const test *choose_random_case(choices *source) {
    const test_list cases = all_random_cases();
    return &cases.items[choose_bits(source, 1) % (uint64_t)cases.count];
}

/* Mostly small, since a large case takes as long as a thousand of those. */
static trial_plan choose_plan(choices *source) {
    trial_plan plan = {.ordeal = (ordeal)choose_below(source, ORDEAL_COUNT)};
    plan.max_elements = (int64_t)8 << choose_below(source, 8);
    if (plan.ordeal != FLAWED_ARGUMENTS && one_in(source, 16))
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
