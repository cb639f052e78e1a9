/* The entries of the kernel table that count. device.h says what each does. */
#ifndef OPSIFT_CPU_REDUCE_COUNTING_H
#define OPSIFT_CPU_REDUCE_COUNTING_H

#include "cpu/simd/vector.h"
#include "device.h"

opsift_status cpu_histogram(struct call *call, const struct histogram *histogram)
    PER_ISA(cpu_histogram);
opsift_status cpu_survey_bins(struct call *call, struct histogram *histogram, uint64_t *largest)
    PER_ISA(cpu_survey_bins);
opsift_status cpu_reduce_nonzero(struct call *call, const struct nonzero_reduction *reduction)
    PER_ISA(cpu_reduce_nonzero);

#endif
