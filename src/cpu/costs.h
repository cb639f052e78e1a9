/* The CPU's cost model. `struct cost_model` in device.h says what each function decides. */
#ifndef OPSIFT_CPU_COSTS_H
#define OPSIFT_CPU_COSTS_H

#include "device.h"

bool cpu_prefers_fill_by_mask(const struct slice_fill *fill) PRIVATE(cpu_prefers_fill_by_mask);
int64_t cpu_fewest_pieces_for_copy(int64_t rows, int64_t row_bytes)
    PRIVATE(cpu_fewest_pieces_for_copy);
bool cpu_prefers_repeat_by_index(const struct repetition *repetition)
    PRIVATE(cpu_prefers_repeat_by_index);
bool cpu_prefers_copy_to_check(int64_t target_bytes, int64_t index_bytes)
    PRIVATE(cpu_prefers_copy_to_check);

#endif
