/* The first step of every operator whose output's size depends on a mask. */
#ifndef OPSIFT_OPS_MASK_H
#define OPSIFT_OPS_MASK_H

#include "ops/common.h"

INLINE opsift_status scan_mask_view(struct call *call, const struct view *mask,
                                    struct mask_scan *scan) {
    struct loop loop;
    LOOP_OVER(&loop, ROW_MAJOR_ORDER, mask);
    *scan = (struct mask_scan){.length = loop.count};
    return loop.count > 0 ? kernels_for(call)->scan_mask(call, &loop, scan) : OPSIFT_OK;
}

#endif
