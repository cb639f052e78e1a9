/* Every suite. CMakeLists.txt lists the same names. */
#include "support/suite.h"

extern const suite concurrency_suite, copy_suite, index_suite, interface_suite, join_suite,
    mask_suite, order_suite, overlap_suite, sequence_suite;

const suite *const SUITES[] = {
    &concurrency_suite, &copy_suite,  &index_suite,   &interface_suite, &join_suite,
    &mask_suite,        &order_suite, &overlap_suite, &sequence_suite,  NULL,
};
