/* Steps that many operators share. In src/ops/, to "take" an argument is to check it and make it a
 * view that the call knows of, as call_input() and call_output() do. */
#ifndef OPSIFT_OPS_SHARED_COMMON_H
#define OPSIFT_OPS_SHARED_COMMON_H

#include "core/layout.h"
#include "core/overlap.h"
#include "core/value.h"
#include "device.h"

/* Whether the caller supplies the output's memory. The answer holds throughout the call, because an
 * output that we create is stored in the argument only at its end. */
INLINE bool is_given(const opsift_tensor *output) {
    return output && output->dtype;
}

/* Turns `*dim` into one of `ndim` dimensions, counted from the front. */
opsift_status wrap_dim(const struct call *call, int ndim, int *dim) PRIVATE(wrap_dim);

opsift_status check_list(const struct call *call, const opsift_tensor *tensors, int64_t count,
                         int64_t least) PRIVATE(check_list);

opsift_status check_dtype(const struct call *call, const struct view *view, opsift_dtype dtype)
    PRIVATE(check_dtype);

/* Refuses the 8-bit floats, for operators that look at values. */
opsift_status check_not_float8(const struct call *call, const struct view *view)
    PRIVATE(check_not_float8);

/* Refuses complex numbers too. */
opsift_status check_ordered(const struct call *call, const struct view *view)
    PRIVATE(check_ordered);

/* Checks that an in-place target overlaps neither itself nor another argument. */
opsift_status check_target(const struct call *call, const struct view *target)
    PRIVATE(check_target);

/* Widens the shape of `result` so that `other` broadcasts to it. */
opsift_status broadcast_with(const struct call *call, struct view *result, const struct view *other)
    PRIVATE(broadcast_with);

opsift_status check_broadcasts_to(const struct call *call, const struct view *view,
                                  const struct view *target) PRIVATE(check_broadcasts_to);

/* Starts a row-major result of `ndim` dimensions. */
void start_result(struct view *result, const char *name, opsift_dtype dtype, int ndim,
                  const int64_t *shape) PRIVATE(start_result);

/* Makes `view` a row-major tensor in scratch; it arrives with its dtype and shape. */
opsift_status scratch_view(struct call *call, struct view *view) PRIVATE(scratch_view);

/* Makes `flat` a vector of the elements of `view` in row-major order: a view of them if one stride
 * will do, and otherwise a copy in scratch. */
opsift_status flatten(struct call *call, const struct view *view, struct view *flat)
    PRIVATE(flatten);

/* A row-major copy of `view` in scratch. */
opsift_status copy_to_scratch(struct call *call, const struct view *view, struct view *copy)
    PRIVATE(copy_to_scratch);

/* Broadcasts, casts and copies. It needs no scratch. */
opsift_status copy_view(struct call *call, const struct view *to, const struct view *from)
    PRIVATE(copy_view);

/* The same into a `target` that may overlap itself. */
opsift_status copy_to_target(struct call *call, const struct view *target, const struct view *from)
    PRIVATE(copy_to_target);

/* `out` = `condition` ? `a` : `b`, all broadcast to `out`. It needs no scratch. */
opsift_status where_view(struct call *call, const struct view *out, const struct view *condition,
                         const struct view *a, const struct view *b) PRIVATE(where_view);

/* Copies bools, and stores every nonzero byte as 1, as PyTorch does wherever it looks at their
 * values. `to` may be `from`. */
opsift_status copy_truth_values(struct call *call, const struct view *to, const struct view *from)
    PRIVATE(copy_truth_values);

INLINE opsift_status normalize_bools(struct call *call, const struct view *view) {
    return view->dtype == OPSIFT_BOOL ? copy_truth_values(call, view, view) : OPSIFT_OK;
}

/* The layout that `view` would have after a cast to `dtype`: `view` itself if it needs none, and
 * otherwise `dense`, which has no data. PyTorch casts an operand into a dense copy first, and the
 * result's layout then follows that copy. */
const struct view *as_if_cast(const struct view *view, opsift_dtype dtype, struct view *dense)
    PRIVATE(as_if_cast);

#endif
