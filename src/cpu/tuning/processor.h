/* What kernels need to know of the processor, beyond its instruction set. */
#ifndef OPSIFT_CPU_TUNING_PROCESSOR_H
#define OPSIFT_CPU_TUNING_PROCESSOR_H

#include "core/base.h"

struct processor {
    int64_t l1_bytes, l2_bytes; /* the data caches of one core */
    bool has_fast_string_copy;  /* x86's "enhanced REP MOVSB" */
};

/* It is filled in before any kernel runs. */
extern __attribute__((visibility("hidden"))) struct processor processor PRIVATE(processor);

void examine_processor(void) PRIVATE(examine_processor);

#endif
