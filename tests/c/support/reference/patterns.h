/* Test data: the values and arrangements that kernels tend to get wrong. */
#ifndef TESTS_PATTERNS_H
#define TESTS_PATTERNS_H

#include "support/base/choices.h"
#include "support/reference/array.h"

typedef enum pattern {
    PATTERN_MIXED,       /* special values, small numbers and random bits */
    PATTERN_RANDOM_BITS, /* every exponent, and hardly a tie in the wide dtypes */
    PATTERN_SMALL,       /* numbers of the size that programs have */
    PATTERN_CLUSTERED,   /* only the lowest bits differ */
    PATTERN_OUTLIERS,    /* the same beside a few far values */
    PATTERN_TIES,
    PATTERN_CONSTANT,
    PATTERN_SORTED,
    PATTERN_REVERSED,
    PATTERN_SAWTOOTH, /* periodic, which misleads an evenly spaced sample */
    PATTERN_MOSTLY_LOWEST,
    PATTERN_MOSTLY_ZERO,
    PATTERN_HALF_ZERO,
    PATTERN_RUNS_OF_ZERO,
    PATTERN_COUNT
} pattern;

const char *pattern_name(pattern kind);
void fill_with_pattern(choices *source, array *elements, pattern kind);

#endif
