/* Indices become byte offsets a block at a time. Each is read once and then checked, so an index
 * that another thread changes cannot lead outside the tensor. */
#ifndef OPSIFT_CPU_INDEX_OFFSETS_H
#define OPSIFT_CPU_INDEX_OFFSETS_H

#include "cpu/copy/plane.h"

enum { OFFSET_BLOCK = 2048 };

/* Takes the indices along the first row of `index`, and stores their offsets plus `start`, which
 * may be NULL or `offsets` itself. Returns false if an index was out of range; it acts as 0. */
bool resolve_indices(int64_t *offsets, const int64_t *start, const struct plane *index,
                     int64_t count, const struct axis *axis) PER_ISA(resolve_indices);

#endif
