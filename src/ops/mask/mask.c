#include "ops/mask/mask.h"

opsift_status snapshot_mask_view(struct call *call, const struct view *mask,
                                 struct mask_snapshot *snapshot) {
    struct loop loop;
    LOOP_OVER(&loop, ROW_MAJOR_ORDER, mask);
    *snapshot = (struct mask_snapshot){.length = loop.count};
    return loop.count > 0 ? kernels_for(call)->snapshot_mask(call, &loop, snapshot) : OPSIFT_OK;
}

opsift_status masked_start(struct call *call, struct masked *masked, const struct view *base,
                           int dim, const struct view *mask) {
    masked->base = base;
    masked->dim = dim;
    masked->mask_ndim = mask->ndim;
    return snapshot_mask_view(call, mask, &masked->snapshot);
}

opsift_status masked_start_broadcast(struct call *call, struct masked *masked,
                                     const struct view *base, const struct view *mask) {
    struct view whole_mask;
    view_expand(&whole_mask, mask, base);
    return masked_start(call, masked, base, 0, &whole_mask);
}

void masked_shape(const struct masked *masked, struct view *picked) {
    view_copy(picked, masked->base);
    picked->ndim = masked->dim;
    view_append(picked, masked->snapshot.count, 0);
    view_append_dims(picked, masked->base, masked->dim + masked->mask_ndim, masked->base->ndim);
}

OWN_FRAME void plan_compaction(struct compaction *compaction, const struct masked *masked,
                               const struct view *dense) {
    struct view items, base_rest, dense_rest;
    view_copy(&items, masked->base);
    items.ndim = 0;
    view_append_dims(&items, masked->base, masked->dim, masked->dim + masked->mask_ndim);
    masked_shape(masked, &base_rest);
    view_copy(&dense_rest, dense);
    dense_rest.shape[masked->dim] = base_rest.shape[masked->dim] = 1;
    compaction->snapshot = &masked->snapshot;
    compaction->dense_stride = view_byte_stride(dense, masked->dim);
    LOOP_OVER(&compaction->items, ROW_MAJOR_ORDER, &items);
    LOOP_OVER(&compaction->rest, MEMORY_ORDER, &dense_rest, &base_rest);
}

opsift_status read_masked(struct call *call, const struct masked *masked, const struct view *out) {
    if (view_count(out) == 0)
        return OPSIFT_OK;
    struct compaction compaction;
    plan_compaction(&compaction, masked, out);
    return kernels_for(call)->masked_gather(call, &compaction);
}

opsift_status write_masked(struct call *call, const struct masked *masked,
                           const struct view *source) {
    if (view_count(source) == 0)
        return OPSIFT_OK;
    struct compaction compaction;
    plan_compaction(&compaction, masked, source);
    compaction.rest.is_serial = overlaps_itself(masked->base);
    return kernels_for(call)->masked_scatter(call, &compaction);
}

/* For a target in which several positions share an element. `where` also stores the elements that
 * it keeps, so a position that is not picked could undo the fill of one that is. */
OWN_FRAME opsift_status fill_overlapping(struct call *call, const struct view *target,
                                         const struct view *mask, const struct view *value) {
    struct view picked, values;
    struct masked masked;
    TRY(masked_start_broadcast(call, &masked, target, mask));
    masked_shape(&masked, &picked);
    view_expand(&values, value, &picked);
    return write_masked(call, &masked, &values);
}

opsift_status fill_masked(struct call *call, const struct view *target, const struct view *mask,
                          const struct view *value) {
    return overlaps_itself(target) ? fill_overlapping(call, target, mask, value)
                                   : where_view(call, target, mask, value, target);
}
