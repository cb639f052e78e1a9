#include "cpu/runtime/parallel.h"

int workers_for(const struct call *call, int64_t bytes) {
    if (bytes < 2 * THREAD_LEAST_WORK_BYTES)
        return 1;
    pool_expect(bytes);
    return (int)min64(min64(threads_of(call), MAX_WORKERS), bytes / THREAD_LEAST_WORK_BYTES);
}

void run_workers(const struct call *call, int workers, opsift_task *task, void *argument) {
    const opsift_threads *const threads = &call->context->threads;
    if (workers == 1)
        task(argument, 0);
    else if (threads->run)
        threads->run(threads->user, workers, task, argument);
    else
        opsift_run_in_pool(workers, task, argument);
}

/* The time that `teams` take for `items`, in units of one item on one worker. */
static double time_for(struct teams teams, int64_t items) {
    return (double)ceil_div(items, teams.count) / teams.workers;
}

struct teams form_teams(const struct call *call, int64_t items, int64_t item_bytes) {
    const int threads = workers_for(call, items * item_bytes);
    const int most_workers = workers_for(call, item_bytes / THREAD_TEAM_WORK_FACTOR);
    struct teams best = {(int)min64(threads, items), 1};
    for (int count = best.count; count > 0 && most_workers > 1; count--) {
        const struct teams larger = {count, (int)min64(threads / count, most_workers)};
        if (100 * time_for(larger, items) < THREAD_TEAM_TIME_PERCENT * time_for(best, items))
            best = larger;
    }
    return best;
}

struct team_step {
    int workers;
    opsift_task *task;
    char *first_state;
    int64_t stride;
};

static void run_member(void *argument, int member) {
    const struct team_step *const step = argument;
    step->task(step->first_state + member / step->workers * step->stride, member % step->workers);
}

void run_teams(const struct call *call, struct teams teams, opsift_task *task, void *first_state,
               int64_t stride) {
    if (teams.count == 1)
        run_workers(call, teams.workers, task, first_state);
    else
        run_workers(call, teams.count * teams.workers, run_member,
                    &(struct team_step){teams.workers, task, first_state, stride});
}

void run_in_strips(struct loop *loop, int dim, int place, int64_t strip, loop_task *task,
                   void *argument, struct room room) {
    const int64_t size = loop->dims[dim].size;
    int64_t reached = 0;
    loop_move_dim(loop, dim, place);
    for (int64_t begin = 0; begin < size; begin += strip) {
        loop_reframe(loop, place, begin - reached, min64(strip, size - begin));
        reached = begin;
        task(loop, argument, room);
    }
    loop_reframe(loop, place, -reached, size);
    loop_move_dim(loop, place, dim);
}

void run_in_large_planes(struct loop *loop, loop_task *task, void *argument, struct room room) {
    int longest = 1;
    for (int dim = 2; dim < loop->ndim; dim++)
        if (loop->dims[dim].size > LOOP_LONGER_DIM_FACTOR * loop->dims[longest].size)
            longest = dim;
    if (longest == 1 || loop->is_serial ||
        loop->dims[0].size * loop->dims[1].size >= LOOP_SMALL_PLANE_ELEMENTS)
        task(loop, argument, room);
    else
        run_in_strips(loop, longest, 1, LOOP_STRIP_STEPS, task, argument, room);
}

struct slicing {
    struct loop *loop;
    int dim;
    const struct loop_work *work;
    struct workspace workspace;
};

static void run_slice(void *argument, int worker) {
    const struct slicing *const slicing = argument;
    const int64_t size = slicing->loop->dims[slicing->dim].size;
    const int workers = slicing->workspace.workers;
    const bool is_long =
        size >= (int64_t)THREAD_SLICE_LEAST_UNITS * THREAD_SLICE_UNIT_STEPS * workers;
    const int64_t unit = is_long ? THREAD_SLICE_UNIT_STEPS : 1;
    const struct range share = share_in_units(size, unit, worker, workers);
    struct room room = room_of(&slicing->workspace, worker);
    struct loop *const part = own_loop(&slicing->workspace, &room, slicing->loop);
    loop_reframe(part, slicing->dim, share.begin, length_of(share));
    slicing->work->task(part, slicing->work->argument, room);
}

void run_on_slices(struct call *call, struct loop *loop, int dim, int workers,
                   const struct loop_work *work) {
    struct slicing slicing = {
        loop, dim, work,
        workspace_with_loops(call, (int)min64(workers, loop->dims[dim].size), work->room_bytes)};
    if (slicing.workspace.workers == 1)
        work->task(loop, work->argument, room_of(&slicing.workspace, 0));
    else
        run_workers(call, slicing.workspace.workers, run_slice, &slicing);
}

/* Cutting an outer dimension keeps each worker's memory together. The second dimension is cut
 * only if it is long, since a transposition needs both inner ones. Failing those, the largest is
 * cut. */
static int best_dim_to_cut(const struct loop *loop, int workers) {
    int largest = 0;
    for (int dim = loop->ndim - 1; dim > 0; dim--) {
        const int64_t size = loop->dims[dim].size;
        if (dim > 1 ? divides_well(size, workers)
                    : size >= (int64_t)THREAD_SLICE_LEAST_ROWS * workers)
            return dim;
        if (size > loop->dims[largest].size)
            largest = dim;
    }
    return largest;
}

void run_on_parts(struct call *call, struct loop *loop, int64_t position_bytes,
                  const struct loop_work *work) {
    const int workers = loop->is_serial ? 1 : workers_for(call, loop->count * position_bytes);
    run_on_slices(call, loop, workers > 1 ? best_dim_to_cut(loop, workers) : 0, workers, work);
}

static void run_part_in_large_planes(struct loop *part, void *argument, struct room room) {
    const struct loop_work *const work = argument;
    run_in_large_planes(part, work->task, work->argument, room);
}

void run_on_loop(struct call *call, struct loop *loop, int64_t position_bytes,
                 const struct loop_work *work) {
    if (loop->ndim == 2)
        run_on_parts(call, loop, position_bytes, work);
    else
        run_on_parts(call, loop, position_bytes,
                     &(struct loop_work){run_part_in_large_planes, (void *)work, work->room_bytes});
}
