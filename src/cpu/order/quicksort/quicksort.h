/* Sorts plain integers in place, with no scratch. This folder is compiled for 32 and 64 bits. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H
#define OPSIFT_CPU_ORDER_QUICKSORT_QUICKSORT_H

#include "cpu/runtime/parallel.h"
#include "cpu/simd/vector.h"
#include "device.h"

void sort_int32(const struct call *call, int workers, int32_t *keys, int64_t count)
    PER_ISA(32_sort_keys);
void sort_int64(const struct call *call, int workers, int64_t *keys, int64_t count)
    PER_ISA(64_sort_keys);

#endif
