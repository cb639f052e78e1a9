/* Lengths and batch sizes: positive numbers that never rise, and are each other's transpose. */
#ifndef OPSIFT_OPS_LAYOUT_STAIRCASE_H
#define OPSIFT_OPS_LAYOUT_STAIRCASE_H

#include "ops/shared/common.h"

/* The entries from the end of the stair before up to `end` are all `height`. */
struct stair {
    int64_t height, end;
};

struct staircase {
    struct stair *stairs; /* in scratch, out of the reach of other threads */
    int64_t count;
    int64_t width, height; /* the number of entries, and the first */
    int64_t area;          /* their sum */
};

/* `view` is on the CPU. */
opsift_status read_staircase(struct call *call, const struct view *view,
                             struct staircase *staircase) PRIVATE(read_staircase);

void transpose_staircase(struct staircase *staircase) PRIVATE(transpose_staircase);

void store_staircase(const struct staircase *staircase, const struct view *view)
    PRIVATE(store_staircase);

#endif
