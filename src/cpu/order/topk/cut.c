#include "cpu/order/topk/cut.h"

#include "cpu/order/keys/fine_keys.h"
#include "cpu/order/keys/marks.h"

/* Marks the next stretch of `range` that has one limit, and returns its length. */
static int64_t mark_next(const struct cut *cut, struct range range, struct marks *marks) {
    const bool takes_ties = range.begin < cut->ties_end;
    const int64_t end = takes_ties ? min64(range.end, cut->ties_end) : range.end;
    const int64_t count = min64(BITMAP_BLOCK, end - range.begin);
    const struct bracket ties = fine_bracket(cut->codec, (struct bracket){cut->limit, cut->limit});
    marks->positions.count = 0;
    if (takes_ties || ties.low > KEY_MIN)
        mark_block(marks, UP_TO_HIGH, cut->codec,
                   (struct bracket){KEY_MIN, (key)(takes_ties ? ties.high : ties.low - 1)},
                   cut->elements + range.begin * KEY_BYTES, count);
    return count;
}

void pick_range(const struct cut *cut, struct range range, struct picks *picks) {
    struct marks marks;
    while (range.begin < range.end) {
        const int64_t length = mark_next(cut, range, &marks);
        const int64_t count = min64(marks.positions.count, picks->capacity - picks->count);
        copy_marked(picks->elements + picks->count * KEY_BYTES, count, &marks,
                    cut->elements + range.begin * KEY_BYTES, length);
        int64_t *const positions = picks->positions + picks->count;
        for (int64_t i = 0; i < count; i++)
            positions[i] = range.begin + marks.positions.at[i];
        picks->count += count;
        range.begin += length;
    }
}

struct job {
    const struct cut *cut;
    int64_t length;
    int workers;
    struct picks picks;
    int64_t before[MAX_WORKERS + 1];
};

static void count_share(void *argument, int worker) {
    struct job *const job = argument;
    struct marks marks;
    int64_t total = 0;
    for (struct range range = share_of(job->length, worker, job->workers);
         range.begin < range.end;) {
        range.begin += mark_next(job->cut, range, &marks);
        total += marks.positions.count;
    }
    job->before[worker + 1] = total;
}

static void pick_share(void *argument, int worker) {
    const struct job *const job = argument;
    struct picks picks = job->picks;
    picks.count = job->before[worker];
    picks.capacity = job->before[worker + 1];
    pick_range(job->cut, share_of(job->length, worker, job->workers), &picks);
    fill_picks(&picks, picks.capacity);
}

void pick_line(const struct call *call, int workers, const struct cut *cut, int64_t length,
               struct picks *picks) {
    if (workers == 1) {
        pick_range(cut, (struct range){0, length}, picks);
        return;
    }
    struct job job = {cut, length, workers, *picks, {picks->count}};
    run_workers(call, workers, count_share, &job);
    for (int worker = 0; worker < workers; worker++)
        job.before[worker + 1] =
            min64(job.before[worker] + job.before[worker + 1], picks->capacity);
    run_workers(call, workers, pick_share, &job);
    picks->count = job.before[workers];
}
