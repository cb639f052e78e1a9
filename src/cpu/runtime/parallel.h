/* How kernels divide work among a context's threads. */
#ifndef OPSIFT_CPU_RUNTIME_PARALLEL_H
#define OPSIFT_CPU_RUNTIME_PARALLEL_H

#include "core/call.h"
#include "core/loop.h"
#include "cpu/runtime/pool.h"

/* How many workers pay for themselves on a job that takes as long as copying `bytes`. */
int workers_for(const struct call *call, int64_t bytes) PRIVATE(workers_for);

void run_workers(const struct call *call, int workers, opsift_task *task, void *job)
    PRIVATE(run_workers);

/* A worker's even share of [0, count). */
INLINE struct range share_of(int64_t count, int worker, int workers) {
    if (workers == 1)
        return (struct range){0, count};
    const int64_t each = count / workers, extra = count % workers;
    const int64_t begin = worker * each + min64(worker, extra);
    return (struct range){begin, begin + each + (worker < extra)};
}

/* The same, with every share beginning at a multiple of `unit`. */
INLINE struct range share_in_units(int64_t count, int64_t unit, int worker, int workers) {
    const struct range units = share_of(ceil_div(count, unit), worker, workers);
    return (struct range){min64(units.begin * unit, count), min64(units.end * unit, count)};
}

/* Whether `count` equal items keep all workers about equally busy. */
INLINE bool divides_well(int64_t count, int workers) {
    return count >= 8L * workers || count % workers == 0;
}

/* For items that can themselves be split: either many teams of one, or one team of many. */
struct teams {
    int count, workers;
};

struct teams form_teams(const struct call *call, int64_t items, int64_t item_bytes)
    PRIVATE(form_teams);

/* One worker's part of a workspace. */
struct room {
    char *memory;
    int64_t bytes;
};

INLINE struct room room_of(const struct workspace *workspace, int worker) {
    return (struct room){workspace->memory + worker * workspace->bytes, workspace->bytes};
}

/* Takes `bytes` off the front of `room`, which has as many. */
INLINE void *take_room(struct room *room, int64_t bytes) {
    char *const taken = room->memory;
    *room = (struct room){taken + bytes, room->bytes - bytes};
    return taken;
}

/* A workspace from which each worker can also take a loop of its own. */
INLINE struct workspace workspace_with_loops(struct call *call, int workers, int64_t bytes) {
    const int64_t loop_bytes = workers > 1 ? round_up(sizeof(struct loop), CACHE_LINE) : 0;
    return call_workspace(call, workers, loop_bytes + bytes);
}

/* A copy of `loop` in a room of such a workspace, or for its only worker `loop` itself. */
INLINE struct loop *own_loop(const struct workspace *workspace, struct room *room,
                             struct loop *loop) {
    if (workspace->workers == 1)
        return loop;
    struct loop *const copy = take_room(room, round_up(sizeof *copy, CACHE_LINE));
    loop_copy(copy, loop);
    return copy;
}

/* A task may rearrange its part while it runs, and so may the functions below. All of them leave it
 * as they found it. */
typedef void loop_task(struct loop *part, void *job, struct room room);

/* A task, and the workspace that it wants for each worker. call_workspace() says what it gets. */
struct loop_work {
    loop_task *task;
    void *job;
    int64_t room_bytes;
};

/* Cuts `loop` along `dim` into a part for each worker. */
void run_on_slices(struct call *call, struct loop *loop, int dim, int workers,
                   const struct loop_work *work) PRIVATE(run_on_slices);

/* Runs `task` on one stretch of `dim` after another, with that dimension moved in to `place`. What
 * a stretch touches stays in the cache while the other dimensions go round. */
void run_in_stretches(struct loop *loop, int dim, int place, int64_t stretch, loop_task *task,
                      void *job, struct room room) PRIVATE(run_in_stretches);

/* Kernels take two dimensions at a time. Where those hold few elements, a long outer dimension
 * becomes the second. */
void run_in_large_planes(struct loop *loop, loop_task *task, void *job, struct room room)
    PRIVATE(run_in_large_planes);

/* Gives each worker that pays a part of `loop`. A position costs as much as copying
 * `position_bytes`. */
void run_on_parts(struct call *call, struct loop *loop, int64_t position_bytes,
                  const struct loop_work *work) PRIVATE(run_on_parts);

/* The same, and each part in large planes. */
void run_on_loop(struct call *call, struct loop *loop, int64_t position_bytes,
                 const struct loop_work *work) PRIVATE(run_on_loop);

#endif
