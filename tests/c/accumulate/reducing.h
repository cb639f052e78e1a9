/* The reference for the scatters that accumulate, and data for them. */
#ifndef TESTS_REDUCING_H
#define TESTS_REDUCING_H

#include "support/picks.h"

typedef struct reducing {
    opsift_reduction reduction;
    bool include_self;
    const operand *alpha; /* or NULL */
} reducing;

static const reducing ADDING = {OPSIFT_SUM, true, NULL};

/* As write_picks(), but each element is reduced with all the values for it, one after another. */
array *reduce_picks(trial *t, const array *target, const array *picks, const array *values,
                    reducing how);

/* Floats near 1 or -1 with all their bits in use, so that another order gives another result.
 * Integers are random bits. */
array *inexact_array(trial *t, opsift_dtype dtype, shape of);

#endif
