/* Stream compaction of the elements that pass a threshold, with their positions. When threads share
 * a line, each first counts what passes in its share. A prefix sum of the counts tells each where
 * to store, so the candidates stay in input order. */
#include "cpu/order/topk/threshold.h"

#include "cpu/order/keys/key_filter.h"
#include "cpu/order/keys/lossless_keys.h"

/* Filters the next block of `range`, and returns its length. A block stops at `ties_end`, so that
 * keys equal to the limit pass either throughout it or nowhere in it. */
static int64_t filter_next_block(const struct threshold *threshold, struct range range,
                                 struct range_matches *matches) {
    const bool takes_ties = range.begin < threshold->ties_end;
    const int64_t end = takes_ties ? min64(range.end, threshold->ties_end) : range.end;
    const int64_t count = min64(BITMAP_BLOCK, end - range.begin);
    const struct key_range ties =
        lossless_range(threshold->codec, (struct key_range){threshold->limit, threshold->limit});
    matches->positions.count = 0;
    if (takes_ties || ties.low > KEY_MIN)
        filter_block(matches, UP_TO_HIGH, threshold->codec,
                     (struct key_range){KEY_MIN, (key)(takes_ties ? ties.high : ties.low - 1)},
                     threshold->elements + range.begin * KEY_BYTES, count);
    return count;
}

void collect_in_range(const struct threshold *threshold, struct range range,
                      struct candidates *candidates) {
    struct range_matches matches;
    while (range.begin < range.end) {
        const int64_t length = filter_next_block(threshold, range, &matches);
        const int64_t count =
            min64(matches.positions.count, candidates->capacity - candidates->count);
        copy_matches(candidates->elements + candidates->count * KEY_BYTES, count, &matches,
                     threshold->elements + range.begin * KEY_BYTES, length);
        int64_t *const positions = candidates->positions + candidates->count;
        for (int64_t i = 0; i < count; i++)
            positions[i] = range.begin + matches.positions.at[i];
        candidates->count += count;
        range.begin += length;
    }
}

struct collection {
    const struct threshold *threshold;
    int64_t length;
    int workers;
    struct candidates candidates;
    int64_t before[MAX_WORKERS + 1]; /* the candidates that precede each worker's */
};

static void count_share(void *argument, int worker) {
    struct collection *const collection = argument;
    struct range_matches matches;
    int64_t total = 0;
    for (struct range range = share_of(collection->length, worker, collection->workers);
         range.begin < range.end;) {
        range.begin += filter_next_block(collection->threshold, range, &matches);
        total += matches.positions.count;
    }
    collection->before[worker + 1] = total;
}

static void collect_share(void *argument, int worker) {
    const struct collection *const collection = argument;
    struct candidates candidates = collection->candidates;
    candidates.count = collection->before[worker];
    candidates.capacity = collection->before[worker + 1];
    collect_in_range(collection->threshold,
                     share_of(collection->length, worker, collection->workers), &candidates);
    pad_candidates(&candidates, candidates.capacity);
}

void collect_in_line(const struct call *call, int workers, const struct threshold *threshold,
                     int64_t length, struct candidates *candidates) {
    if (workers == 1) {
        collect_in_range(threshold, (struct range){0, length}, candidates);
        return;
    }
    struct collection collection = {threshold, length, workers, *candidates, {candidates->count}};
    run_workers(call, workers, count_share, &collection);
    for (int worker = 0; worker < workers; worker++)
        collection.before[worker + 1] =
            min64(collection.before[worker] + collection.before[worker + 1], candidates->capacity);
    run_workers(call, workers, collect_share, &collection);
    candidates->count = collection.before[workers];
}
