/* Shuffle tables that stand in for a compress instruction, which packs the chosen lanes of a
 * vector together ("left packing"). */
#ifndef OPSIFT_CPU_SIMD_SHUFFLE_TABLES_H
#define OPSIFT_CPU_SIMD_SHUFFLE_TABLES_H

#include "core/base.h"

/* For each mask of 8 lanes: the lanes that are set and then those that are not, both rising. For
 * example, lane_order[0x0a] is {1, 3, 0, 2, 4, 5, 6, 7}. */
extern __attribute__((visibility("hidden"))) uint8_t lane_order[256][8] PRIVATE(lane_order);

/* The same for lanes of 2 bytes, as the positions of those bytes. */
extern __attribute__((visibility("hidden"))) uint8_t pair_order[256][16] PRIVATE(pair_order);

/* The same for 4 lanes of 8 bytes, as the positions of their halves. */
extern __attribute__((visibility("hidden"))) uint32_t half_order[16][8] PRIVATE(half_order);

void fill_lane_tables(void) PRIVATE(fill_lane_tables);

#endif
