/* How kernels divide work among a context's threads. */
#ifndef OPSIFT_CPU_PARALLEL_H
#define OPSIFT_CPU_PARALLEL_H

#include "core/call.h"
#include "core/loop.h"
#include "cpu/pool.h"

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

typedef void loop_task(const struct loop *part, void *job);

/* Cuts `loop` along `dim` into a part for each worker. */
void run_on_slices(const struct call *call, const struct loop *loop, int dim, int workers,
                   loop_task *task, void *job) PRIVATE(run_on_slices);

/* Runs `task` on one stretch of `dim` after another, with that dimension moved in to `place`. What
 * a stretch touches stays in the cache while the other dimensions go round. */
void run_in_stretches(const struct loop *loop, int dim, int place, int64_t stretch, loop_task *task,
                      void *job) PRIVATE(run_in_stretches);

/* Kernels take two dimensions at a time. Where those hold few elements, a long outer dimension
 * becomes the second. */
void run_in_large_planes(const struct loop *loop, loop_task *task, void *job)
    PRIVATE(run_in_large_planes);

/* Gives each worker that pays a part of `loop`. A position costs as much as copying
 * `position_bytes`. */
void run_on_parts(const struct call *call, const struct loop *loop, int64_t position_bytes,
                  loop_task *task, void *job) PRIVATE(run_on_parts);

/* The same, and each part in large planes. */
void run_on_loop(const struct call *call, const struct loop *loop, int64_t position_bytes,
                 loop_task *task, void *job) PRIVATE(run_on_loop);

#endif
