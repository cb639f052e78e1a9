/* Every suite. CMakeLists.txt lists the same names. */
#include "support/suite.h"

extern const suite concurrency_suite, copy_suite, format_suite, gather_suite, index_suite,
    interface_suite, join_suite, mask_suite, masked_suite, order_suite, overlap_suite, races_suite,
    sequence_suite, subscript_suite, sieve_suite;

const suite *const SUITES[] = {
    &concurrency_suite, &copy_suite,      &format_suite,  &gather_suite,
    &index_suite,       &interface_suite, &join_suite,    &mask_suite,
    &masked_suite,      &order_suite,     &overlap_suite, &races_suite,
    &sequence_suite,    &subscript_suite, &sieve_suite,   NULL,
};
