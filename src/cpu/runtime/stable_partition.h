/* A stable partition of items into buckets, which threads share. It has three steps:
 *
 *   1. Count: each worker counts how many items of its share belong in each bucket.
 *   2. Prefix: a prefix sum of the counts gives each worker its own places in each bucket. They lie
 *      in the order of the workers' shares.
 *   3. Deal: each worker stores its items at its places.
 *
 * With two workers, and the buckets a and b:
 *
 *     shares   b0 a1 b2 | a3 a4 b5      places   a: 0 | 1 2   b: 3 4 | 5
 *     counts   a: 1 | 2   b: 2 | 1      result   a1 a3 a4 b0 b2 b5
 *
 * So a bucket keeps its items in input order, as long as each worker deals them in order. The user
 * of a partition decides what an item is, and to which bucket it belongs. */
#ifndef OPSIFT_CPU_RUNTIME_STABLE_PARTITION_H
#define OPSIFT_CPU_RUNTIME_STABLE_PARTITION_H

#include "cpu/runtime/parallel.h"

/* One worker's pass over its share of the items. `places` has an entry for each bucket. */
typedef void partition_pass(void *argument, int worker, struct range share, struct range *places);

struct stable_partition {
    int64_t count; /* of the items; a partition of none is skipped */
    int workers, buckets;
    /* Adds each item to the `end` of its bucket's entry, which starts at 0. */
    partition_pass *count_items;
    /* Stores each item at the `begin` of its bucket's entry, and advances that. If another thread
     * changes the input, a bucket may get more items than were counted, so this must keep its
     * stores below `count`. */
    partition_pass *deal_items;
    void *argument;
    struct range *places; /* room of partition_table_bytes() */
    bool is_complete;     /* set at the end: whether every place got exactly one item */
};

/* The entries from one worker's table to the next. No two workers share a cache line. */
INLINE int64_t partition_table_pitch(int buckets) {
    return round_up(buckets, CACHE_LINE / sizeof(struct range));
}

INLINE int64_t partition_table_bytes(int workers, int buckets) {
    return workers * partition_table_pitch(buckets) * (int64_t)sizeof(struct range);
}

/* Runs `count` partitions side by side, each with a team of its own. They lie `stride` bytes apart,
 * so that each may be a member of a larger struct. */
void run_partitions(const struct call *call, struct stable_partition *first, int count,
                    int64_t stride) PRIVATE(run_partitions);

/* Runs one. Returns false if the input changed meanwhile, which leaves some places unwritten. */
INLINE bool run_partition(const struct call *call, struct stable_partition *partition) {
    run_partitions(call, partition, 1, 0);
    return partition->is_complete;
}

/* The places of all items of a bucket, once the partition has run. */
INLINE struct range places_of_bucket(const struct stable_partition *partition, int bucket) {
    const struct range *const last =
        partition->places + (partition->workers - 1) * partition_table_pitch(partition->buckets);
    return (struct range){bucket > 0 ? last[bucket - 1].end : 0, last[bucket].end};
}

#endif
