/* Copies of whole tensors, with any strides and dtypes. This file chooses the two inner
 * dimensions and divides the loop among threads. The planes are then copied by plane.c, or by
 * permute.c if they are too small to transpose in vectors. */
#include "cpu/tuning/copy.h"
#include "cpu/copy/kernels.h"
#include "cpu/copy/permute.h"
#include "cpu/copy/plane.h"

static void copy_part_of_loop(struct loop *loop, void *unused, struct room room) {
    (void)unused;
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        const struct plane to = walk_plane(&walk, COPY_TO), from = walk_plane(&walk, COPY_FROM);
        copy_plane_through(&to, &from, walk.rows, walk.cols, room);
    }
}

/* If the inner dimension is contiguous on both sides and is 2, 4, 8 or 16 bytes in all, it becomes
 * one wider element. For example, the four bytes of an RGBA pixel move as one uint32. */
static void merge_short_runs(struct loop *loop) {
    static const opsift_dtype dtypes[MAX_WIDTH + 1] = {
        [2] = OPSIFT_UINT16, [4] = OPSIFT_UINT32, [8] = OPSIFT_UINT64, [16] = OPSIFT_COMPLEX128};
    const struct loop_dim run = loop->dims[0];
    const int width = dtype_width(loop->dtypes[COPY_TO]);
    if (loop->dtypes[COPY_TO] != loop->dtypes[COPY_FROM] || run.strides[COPY_TO] != width ||
        run.strides[COPY_FROM] != width || !is_element_width(run.size * width))
        return;
    loop->dtypes[COPY_TO] = loop->dtypes[COPY_FROM] = dtypes[run.size * width];
    loop_drop_dims(loop, loop, 1);
}

struct copy_plan {
    struct loop_work work;
    int64_t position_bytes; /* the cost of one position, as for run_on_parts() */
};

/* As copy_part_of_loop(), but if the planes are small, a long outer dimension first becomes the
 * second, so that there are fewer and larger ones. */
static void copy_in_large_planes(struct loop *loop, void *unused, struct room room) {
    run_in_large_planes(loop, copy_part_of_loop, unused, room);
}

/* Chooses how to copy `loop`, and reorders its dimensions to suit. The plan will be used for
 * `times` copies. */
static struct copy_plan plan_copy(struct loop *loop, int64_t times) {
    if (loop->ndim > 2)
        merge_short_runs(loop);
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]);
    if (should_permute_by_offsets(loop))
        return (struct copy_plan){{.task = permute_by_offsets}, width + PERMUTE_ELEMENT_COST_BYTES};
    expose_transposition(loop, COPY_FROM);
    const bool is_plain = loop->dtypes[COPY_FROM] == loop->dtypes[COPY_TO] &&
                          loop->dims[0].strides[COPY_FROM] == width;
    const bool transposes =
        loop->dims[1].strides[COPY_FROM] == width &&
        loop->dims[0].size * loop->dims[1].size > COPY_SMALL_TRANSPOSED_PLANE_ELEMENTS;
    return (struct copy_plan){
        {.task = transposes ? copy_part_of_loop : copy_in_large_planes,
         .room_bytes = transposes ? staging_bytes_for(times * loop->count * width) : 0},
        is_plain ? width : COPY_STRIDED_COST_FACTOR * width + COPY_STRIDED_COST_BYTES};
}

opsift_status cpu_copy(struct call *call, struct loop *loop) {
    if (loop->ndim == 2 && loop->count <= COPY_UNPLANNED_MOST_ELEMENTS) {
        const struct plane to = loop_plane(loop, COPY_TO), from = loop_plane(loop, COPY_FROM);
        copy_plane(&to, &from, loop->dims[1].size, loop->dims[0].size);
        return OPSIFT_OK;
    }
    const struct copy_plan plan = plan_copy(loop, 1);
    run_on_parts(call, loop, plan.position_bytes, &plan.work);
    return OPSIFT_OK;
}

struct copy_batch {
    struct copies *copies;
    loop_task *task;
    struct workspace workspace;
};

static void copy_share_of_batch(void *argument, int worker) {
    const struct copy_batch *const batch = argument;
    const struct range share = share_of(batch->copies->count, worker, batch->workspace.workers);
    struct room room = room_of(&batch->workspace, worker);
    struct loop *const loop = own_loop(&batch->workspace, &room, &batch->copies->loop);
    for (int64_t i = share.begin; i < share.end; i++) {
        point_loop_at_copy(loop, batch->copies, i);
        batch->task(loop, NULL, room);
    }
}

/* The copies have one layout, so they share one plan. Either each worker takes whole copies, or all
 * workers split each copy in turn, whichever form_teams() expects to be quicker. */
opsift_status cpu_copy_each(struct call *call, struct copies *copies) {
    struct loop *const loop = &copies->loop;
    const struct copy_plan plan = plan_copy(loop, copies->count);
    const struct teams teams = form_teams(
        call, copies->count, loop->count * plan.position_bytes + COPY_BATCH_START_COST_BYTES);
    if (teams.workers > 1) {
        for (int64_t i = 0; i < copies->count; i++) {
            point_loop_at_copy(loop, copies, i);
            run_on_parts(call, loop, plan.position_bytes, &plan.work);
        }
    } else {
        struct copy_batch batch = {copies, plan.work.task,
                                   workspace_with_loops(call, teams.count, plan.work.room_bytes)};
        run_workers(call, batch.workspace.workers, copy_share_of_batch, &batch);
    }
    return OPSIFT_OK;
}
