/* Tests calls whose arguments overlap. A tensor that the call writes and one more of its tensors
 * are moved into one block of memory, at a random distance from each other. */
#ifndef TESTS_ALIASING_H
#define TESTS_ALIASING_H

#include "support/base/choices.h"
#include "support/trial/operand.h"

typedef struct aliasing {
    operand *pair[2]; /* the written one first; NULL while nothing is moved */
    operand originals[2];
    bool may_be_refused; /* bytes may be shared, between the two or within the output */
    bool keeps_contents; /* every input still holds what the reference was given */
} aliasing;

/* Does nothing if `operands` has no such pair. */
void begin_aliasing(aliasing *shared, choices *source, arena *memory, operand *operands);

/* After a successful call, checks that only the elements of outputs have changed. */
void accept_aliased_results(const aliasing *shared, arena *memory);

/* Moves the two back, as they were before. */
void end_aliasing(aliasing *shared);

#endif
