/* Ways to spoil a tensor argument that every operator must refuse. */
#ifndef TESTS_FLAWS_H
#define TESTS_FLAWS_H

#include "support/trial/trial.h"

typedef struct flaw {
    const char *description;
    opsift_status category;
    /* Edits `tensor->view`, or returns false if the flaw does not apply to this tensor. */
    bool (*introduce)(trial *t, operand *tensor);
} flaw;

extern const flaw FLAWS[];
extern const int FLAW_COUNT;

#endif
