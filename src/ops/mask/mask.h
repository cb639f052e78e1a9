/* Items picked out of a tensor by a mask over some of its dimensions. An item is the slice that one
 * element of the mask stands for: for x[mask], with x of shape (5, 3) and a mask of shape (5), a
 * row. An operator starts a `struct masked`, which counts the items, and then reads or writes
 * them. */
#ifndef OPSIFT_OPS_MASK_MASK_H
#define OPSIFT_OPS_MASK_MASK_H

#include "ops/shared/common.h"

opsift_status snapshot_mask_view(struct call *call, const struct view *mask,
                                 struct mask_snapshot *snapshot) PRIVATE(snapshot_mask_view);

struct masked {
    const struct view *base;
    int dim, mask_ndim; /* the dimensions that the mask covers */
    struct mask_snapshot snapshot;
};

/* Takes a snapshot of `mask`, whose shape is that of the next `mask->ndim` dimensions of `base`
 * from `dim` on. */
opsift_status masked_start(struct call *call, struct masked *masked, const struct view *base,
                           int dim, const struct view *mask) PRIVATE(masked_start);

/* The same for a `mask` that broadcasts to all of `base`. */
opsift_status masked_start_broadcast(struct call *call, struct masked *masked,
                                     const struct view *base, const struct view *mask)
    PRIVATE(masked_start_broadcast);

/* Gives `picked` the shape of the picked items: that of the base, with the mask's dimensions
 * replaced by one that counts the items and has stride 0. */
void masked_shape(const struct masked *masked, struct view *picked) PRIVATE(masked_shape);

/* `out` and `source` have that shape. */
opsift_status read_masked(struct call *call, const struct masked *masked, const struct view *out)
    PRIVATE(read_masked);
opsift_status write_masked(struct call *call, const struct masked *masked,
                           const struct view *source) PRIVATE(write_masked);

/* Stores one value wherever `mask`, which broadcasts to `target`, is true. */
opsift_status fill_masked(struct call *call, const struct view *target, const struct view *mask,
                          const struct view *value) PRIVATE(fill_masked);

#endif
