/* The entries of the kernel table that expand counts and labels. device.h says what each does. */
#ifndef OPSIFT_CPU_INDEX_REPEAT_H
#define OPSIFT_CPU_INDEX_REPEAT_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_survey(struct call *call, struct survey *survey) PER_ISA(cpu_survey);
opsift_status cpu_repeat(struct call *call, const struct repetition *repetition)
    PER_ISA(cpu_repeat);
opsift_status cpu_one_hot(struct call *call, const struct survey *labels, int64_t classes,
                          char *out) PER_ISA(cpu_one_hot);

#endif
