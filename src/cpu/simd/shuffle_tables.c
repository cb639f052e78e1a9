#include "cpu/simd/shuffle_tables.h"

uint8_t lane_order[256][8];
_Alignas(16) uint8_t pair_order[256][16];
_Alignas(32) uint32_t half_order[16][8];

void fill_lane_tables(void) {
    for (unsigned mask = 0; mask < 256; mask++) {
        int set = 0, clear = __builtin_popcount(mask);
        for (uint8_t lane = 0; lane < 8; lane++)
            lane_order[mask][mask >> lane & 1 ? set++ : clear++] = lane;
        for (int byte = 0; byte < 16; byte++)
            pair_order[mask][byte] = (uint8_t)(2 * lane_order[mask][byte / 2] + byte % 2);
    }
    for (int mask = 0; mask < 16; mask++)
        for (int half = 0; half < 8; half++)
            half_order[mask][half] = pair_order[mask][half];
}
