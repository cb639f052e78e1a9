/* Finds the first index that is out of range. Threads first ask only whether there is one, which
 * needs no branch and so runs in vectors. If there is, one thread looks for the first. */
#include "cpu/copy/geometry.h"
#include "cpu/index/kernels.h"
#include "cpu/index/offsets.h"
#include "cpu/runtime/parallel.h"

#include <stdatomic.h>

INLINE bool any_outside(const char *indices, int64_t stride, int width, int64_t count,
                        struct axis axis) {
    int64_t outside = 0;
    for (int64_t i = 0; i < count; i++)
        outside |= is_outside(load_signed(indices + i * stride, width), axis);
    return outside;
}

struct bounds_check {
    struct axis axis;
    atomic_bool failed;
};

static void check_part(struct loop *loop, void *argument, struct room room) {
    (void)room;
    struct bounds_check *const check = argument;
    const int width = dtype_width(loop->dtypes[0]);
    const int64_t stride = loop->dims[0].strides[0];
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row++) {
            const char *const indices = plane_at(walk_plane(&walk, 0), row, 0).data;
            if (stride != width ? any_outside(indices, stride, width, walk.cols, check->axis)
                : width == 8    ? any_outside(indices, 8, 8, walk.cols, check->axis)
                                : any_outside(indices, 4, 4, walk.cols, check->axis))
                atomic_store_explicit(&check->failed, true, memory_order_relaxed);
        }
    }
}

static bool find_first_outside(const struct loop *loop, struct axis axis, int64_t *bad) {
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        for (int64_t i = 0; i < walk.rows * walk.cols; i++) {
            *bad = load_signed(plane_at(walk_plane(&walk, 0), i / walk.cols, i % walk.cols).data,
                               dtype_width(loop->dtypes[0]));
            if (is_outside(*bad, axis))
                return true;
        }
    }
    return false;
}

opsift_status cpu_find_bad_index(struct call *call, struct loop *index, const struct axis *axis,
                                 bool *found, int64_t *bad) {
    struct bounds_check check = {*axis, false};
    run_on_loop(call, index, dtype_width(index->dtypes[0]),
                &(struct loop_work){check_part, &check, 0});
    *found = check.failed && find_first_outside(index, *axis, bad);
    return OPSIFT_OK;
}
