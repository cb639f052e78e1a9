/* Every suite. CMakeLists.txt lists the same names. */
#include "support/suite.h"

extern const suite concurrency_suite, copy_suite, format_suite, gather_suite, half_suite,
    heap_suite, index_suite, interface_suite, join_suite, mask_suite, masked_suite, order_suite,
    order_adversaries_suite, order_limits_suite, overlap_suite, pool_suite, races_suite,
    select_suite, sequence_suite, sieve_suite, sort_suite, stack_suite, subscript_suite,
    unique_suite, workloads_suite;
extern const suite endurance_suite, every_float_suite, growth_suite, huge_suite, order_growth_suite;

const suite *const SUITES[] = {
    &concurrency_suite,
    &copy_suite,
    &format_suite,
    &gather_suite,
    &half_suite,
    &heap_suite,
    &index_suite,
    &interface_suite,
    &join_suite,
    &mask_suite,
    &masked_suite,
    &order_suite,
    &order_adversaries_suite,
    &order_limits_suite,
    &overlap_suite,
    &pool_suite,
    &races_suite,
    &select_suite,
    &sequence_suite,
    &sieve_suite,
    &sort_suite,
    &stack_suite,
    &subscript_suite,
    &unique_suite,
    &workloads_suite,
    NULL,
};

const suite *const SLOW_SUITES[] = {
    &endurance_suite, &every_float_suite, &growth_suite, &huge_suite, &order_growth_suite, NULL,
};
