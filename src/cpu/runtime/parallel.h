/* How kernels divide work among a context's threads.
 *
 * A worker is one of the numbered tasks that work is divided into. Workers may run at the same
 * time or one after another, so none may wait for another. */
#ifndef OPSIFT_CPU_RUNTIME_PARALLEL_H
#define OPSIFT_CPU_RUNTIME_PARALLEL_H

#include "core/call.h"
#include "core/loop.h"
#include "cpu/runtime/pool.h"
#include "cpu/tuning/threads.h"

/* How many threads the call may use. */
INLINE int threads_of(const struct call *call) {
    return call->context->threads.count > 0 ? call->context->threads.count
                                            : opsift_default_threads();
}

/* How many workers pay for themselves on a job that takes as long as copying `bytes`. */
int workers_for(const struct call *call, int64_t bytes) PRIVATE(workers_for);

/* Calls task(argument, worker) for each worker from 0, and returns when all have finished. */
void run_workers(const struct call *call, int workers, opsift_task *task, void *argument)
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
    return count >= (int64_t)THREAD_BALANCED_SHARE_ITEMS * workers || count % workers == 0;
}

/* A division of items that can themselves be split, such as lines to sort: `count` teams each take
 * one item at a time, which their `workers` workers split. */
struct teams {
    int count, workers;
};

/* Chooses the quickest division for `items` that each take as long as copying `item_bytes`. */
struct teams form_teams(const struct call *call, int64_t items, int64_t item_bytes)
    PRIVATE(form_teams);

/* The first worker of each team, for a step that cannot be split. */
INLINE struct teams leaders_of(struct teams teams) {
    return (struct teams){teams.count, 1};
}

/* Calls task(state, worker) for each worker of each team. The teams' states lie `stride` bytes
 * apart. A task may not run workers of its own, since a context's threads need not allow that. So
 * teams of several workers go through an algorithm in step, with one call of this for each step. */
void run_teams(const struct call *call, struct teams teams, opsift_task *task, void *first_state,
               int64_t stride) PRIVATE(run_teams);

/* One worker's part of a workspace: memory for its temporary buffers. */
struct room {
    char *memory;
    int64_t bytes;
};

INLINE struct room room_of(const struct workspace *workspace, int worker) {
    return (struct room){workspace->memory + worker * workspace->bytes, workspace->bytes};
}

/* Takes `bytes` off the front of `room`, which must have at least that many. */
INLINE void *take_room(struct room *room, int64_t bytes) {
    char *const taken = room->memory;
    *room = (struct room){taken + bytes, room->bytes - bytes};
    return taken;
}

/* A workspace with `bytes` for each worker, and space for own_loop() besides. */
INLINE struct workspace workspace_with_loops(struct call *call, int workers, int64_t bytes) {
    const int64_t loop_bytes = workers > 1 ? round_up(sizeof(struct loop), CACHE_LINE) : 0;
    return call_workspace(call, workers, loop_bytes + bytes);
}

/* A loop that the worker may change: a copy of `loop`, taken from its room in a
 * workspace_with_loops(). A lone worker needs no copy, and gets `loop` itself. */
INLINE struct loop *own_loop(const struct workspace *workspace, struct room *room,
                             struct loop *loop) {
    if (workspace->workers == 1)
        return loop;
    struct loop *const copy = take_room(room, round_up(sizeof *copy, CACHE_LINE));
    loop_copy(copy, loop);
    return copy;
}

/* Work on a part of a loop. It may reorder or narrow `part` while it runs, and so may the
 * functions below, but all of them leave it as they found it. */
typedef void loop_task(struct loop *part, void *argument, struct room room);

/* A task, and the workspace that it wants for each worker. call_workspace() says what it gets. */
struct loop_work {
    loop_task *task;
    void *argument;
    int64_t room_bytes;
};

/* Cuts `loop` along `dim` into a slice for each worker, and runs the work on each. */
void run_on_slices(struct call *call, struct loop *loop, int dim, int workers,
                   const struct loop_work *work) PRIVATE(run_on_slices);

/* Strip mining and loop interchange: cuts `dim` into strips of `strip` steps, and runs `task` on
 * one after another, with that dimension moved inward to position `place`. What a strip touches
 * stays in the cache while the other dimensions come back to it. */
void run_in_strips(struct loop *loop, int dim, int place, int64_t strip, loop_task *task,
                   void *argument, struct room room) PRIVATE(run_in_strips);

/* Runs `task` on `loop`. Kernels take the two inner dimensions at a time, so where those hold
 * few elements, a long outer dimension first becomes the second. */
void run_in_large_planes(struct loop *loop, loop_task *task, void *argument, struct room room)
    PRIVATE(run_in_large_planes);

/* Chooses the number of workers and the dimension to cut, and then does as run_on_slices(). One
 * position of the loop costs as much as copying `position_bytes`. */
void run_on_parts(struct call *call, struct loop *loop, int64_t position_bytes,
                  const struct loop_work *work) PRIVATE(run_on_parts);

/* The same, with each slice run through run_in_large_planes(). */
void run_on_loop(struct call *call, struct loop *loop, int64_t position_bytes,
                 const struct loop_work *work) PRIVATE(run_on_loop);

#endif
