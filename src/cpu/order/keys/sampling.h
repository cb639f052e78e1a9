/* Stratified sampling: one element from each of some equal stretches of a line. */
#ifndef OPSIFT_CPU_ORDER_KEYS_SAMPLING_H
#define OPSIFT_CPU_ORDER_KEYS_SAMPLING_H

#include "core/base.h"

/* The position that is sampled from stretch `i`. A hash chooses its place in the stretch, so that
 * periodic data cannot bias the sample. */
INLINE int64_t sampled_position(int64_t i, double stretch) {
    uint32_t hash = (uint32_t)i * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return (int64_t)(((double)i + (double)(hash >> 16) * 0x1p-16) * stretch);
}

#endif
