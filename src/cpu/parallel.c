#include "cpu/parallel.h"

/* Handing out work and waiting for it takes about as long as copying this much within the cache. */
#define BYTES_PER_WORKER (192 * KIB)

int workers_for(const struct call *call, int64_t bytes) {
    if (bytes < 2 * BYTES_PER_WORKER)
        return 1;
    pool_expect(bytes);
    return (int)min64(min64(call_threads(call), MAX_WORKERS), bytes / BYTES_PER_WORKER);
}

void run_workers(const struct call *call, int workers, opsift_task *task, void *job) {
    const opsift_threads *const threads = &call->context->threads;
    if (workers == 1)
        task(job, 0);
    else if (threads->run)
        threads->run(threads->user, workers, task, job);
    else
        opsift_run_in_pool(workers, task, job);
}

struct teams form_teams(const struct call *call, int64_t items, int64_t item_bytes) {
    /* A team meets several times, with serial steps between, so it must promise a clear gain. */
    const int within = workers_for(call, item_bytes / 2);
    const int across = (int)min64(workers_for(call, items * item_bytes), items);
    if (5 * items < 4 * ceil_div(items, across) * within)
        return (struct teams){1, within};
    return (struct teams){across, 1};
}

void run_in_stretches(const struct loop *loop, int dim, int place, int64_t stretch, loop_task *task,
                      void *job) {
    const int64_t size = loop->dims[dim].size;
    for (int64_t begin = 0; begin < size; begin += stretch) {
        struct loop part;
        loop_slice(&part, loop, dim, (struct range){begin, min64(begin + stretch, size)});
        loop_move_dim(&part, dim, place);
        task(&part, job);
    }
}

void run_in_large_planes(const struct loop *loop, loop_task *task, void *job) {
    enum { SMALL_PLANE = 128, STRETCH = 256 };
    int longest = 1;
    for (int dim = 2; dim < loop->ndim; dim++)
        if (loop->dims[dim].size > 2 * loop->dims[longest].size)
            longest = dim;
    if (longest == 1 || loop->is_serial || loop->dims[0].size * loop->dims[1].size >= SMALL_PLANE)
        task(loop, job);
    else
        run_in_stretches(loop, longest, 1, STRETCH, task, job);
}

struct slicing {
    const struct loop *loop;
    int dim, workers;
    loop_task *task;
    void *job;
};

static void run_slice(void *argument, int worker) {
    const struct slicing *const slicing = argument;
    const int64_t size = slicing->loop->dims[slicing->dim].size;
    /* Whole vectors and cache lines, where the dimension is long enough to afford them. */
    const int64_t unit = size >= 16L * CACHE_LINE * slicing->workers ? CACHE_LINE : 1;
    struct loop part;
    loop_slice(&part, slicing->loop, slicing->dim,
               share_in_units(size, unit, worker, slicing->workers));
    slicing->task(&part, slicing->job);
}

void run_on_slices(const struct call *call, const struct loop *loop, int dim, int workers,
                   loop_task *task, void *job) {
    struct slicing slicing = {loop, dim, (int)min64(workers, loop->dims[dim].size), task, job};
    if (slicing.workers == 1)
        task(loop, job);
    else
        run_workers(call, slicing.workers, run_slice, &slicing);
}

/* Cutting an outer dimension keeps each worker's memory together. A short one of the inner two is
 * left whole, since a transposition needs both. */
static int best_dim_to_cut(const struct loop *loop, int workers) {
    int largest = 0;
    for (int dim = loop->ndim - 1; dim > 0; dim--) {
        const int64_t size = loop->dims[dim].size;
        if (dim > 1 ? divides_well(size, workers) : size >= 32L * workers)
            return dim;
        if (size > loop->dims[largest].size)
            largest = dim;
    }
    return largest;
}

void run_on_parts(const struct call *call, const struct loop *loop, int64_t position_bytes,
                  loop_task *task, void *job) {
    const int workers = loop->is_serial ? 1 : workers_for(call, loop->count * position_bytes);
    if (workers == 1)
        task(loop, job);
    else
        run_on_slices(call, loop, best_dim_to_cut(loop, workers), workers, task, job);
}

struct unordered {
    loop_task *task;
    void *job;
};

static void run_unordered(const struct loop *part, void *argument) {
    const struct unordered *const unordered = argument;
    run_in_large_planes(part, unordered->task, unordered->job);
}

void run_on_loop(const struct call *call, const struct loop *loop, int64_t position_bytes,
                 loop_task *task, void *job) {
    if (loop->ndim == 2)
        run_on_parts(call, loop, position_bytes, task, job);
    else
        run_on_parts(call, loop, position_bytes, run_unordered, &(struct unordered){task, job});
}
