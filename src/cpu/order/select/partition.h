/* Partitions long lines around two pivots, called a bracket, in one read and without moving them.
 * Only the keys strictly inside the bracket are kept. Those below it are counted, and those above
 * it are what remains. Keys equal to a bracket's ends are only counted, so ties cannot flood the
 * buffer. With the bracket [3, 7]:
 *
 *     keys   5 1 7 9 3 4 3      below 1, at low 2, inside 2, at high 1      kept   5 4
 *
 * Floyd-Rivest selection and the sieve are both built on it. */
#ifndef OPSIFT_CPU_ORDER_SELECT_PARTITION_H
#define OPSIFT_CPU_ORDER_SELECT_PARTITION_H

#include "cpu/order/keys/line_groups.h"
#include "cpu/tuning/select.h"

#include <stdatomic.h>

/* Where a key lies within a bracket. If the two ends are equal, their key is AT_LOW. */
enum zone { AT_LOW, INSIDE, AT_HIGH, ZONES };

/* What one block of a line held. From these, a key's position is found by reading one block. */
struct block_tally {
    uint16_t counts[ZONES];
    int64_t kept_at; /* where its keys from inside the bracket start in `kept` */
    /* A bit for each piece of the block. Where it is clear, all keys are above the bracket. */
    uint64_t low_pieces;
};

enum { PIECE_ELEMENTS = 64 };

/* One worker's share of a partition. Its kept keys wait in `pending` and are flushed in batches, to
 * touch shared memory rarely. */
struct worker_partition {
    int64_t counts[ZONES], below, nans;
    int64_t first_pending_block, pending_count;
    bool is_dense; /* much of the last block was within the bracket */
    _Alignas(CACHE_LINE) key pending[PARTITION_FLUSH_KEYS + PARTITION_BLOCK_ELEMENTS + LANES];
};

/* One line against one bracket. */
struct partition {
    int64_t line;    /* within the group */
    bool is_skipped; /* a pass then leaves it as it is */
    struct key_range bracket;
    struct block_tally *tallies;    /* one for each block of the line */
    struct worker_partition *parts; /* one for each worker */
    key *kept;                      /* complete only if counts[INSIDE] is within the capacity */
    _Atomic int64_t counts[ZONES], below, nans;
    _Atomic int64_t first_nan_block; /* if the pass stops at a NaN; INT64_MAX for none */
};

/* One read of a group of lines, which serves any number of partitions of them. */
struct partition_pass {
    const struct line_group *group;
    struct codec codec;
    bool counts_nans;
    bool stops_at_nan; /* once every line has one, which may leave the counts incomplete */
    struct partition *partitions;
    int64_t partition_count;
    int64_t capacity; /* of each `kept` */
    int workers;
    char *staging; /* a block of the group for each worker */
};

/* The blocks that a worker reads. */
INLINE struct range blocks_of_worker(const struct partition_pass *pass, int worker) {
    return share_of(ceil_div(pass->group->lines->length, PARTITION_BLOCK_ELEMENTS), worker,
                    pass->workers);
}

/* Runs `count` passes side by side, which lie `stride` bytes apart and have equally many
 * workers. */
void run_partition_passes(const struct call *call, struct partition_pass *first, int count,
                          int64_t stride) PER_KEY(run_partition_passes);

#endif
