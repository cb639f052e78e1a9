/* One read of long lines that counts keys against brackets, and keeps those strictly inside.
 * Keys equal to a bracket's ends are only counted, so ties cannot flood the buffer. */
#ifndef OPSIFT_CPU_ORDER_SELECT_SIEVE_H
#define OPSIFT_CPU_ORDER_SELECT_SIEVE_H

#include "cpu/order/keys/groups.h"
#include "cpu/order/select/quickselect.h"

#include <stdatomic.h>

/* A block is short enough that no lane's count overflows. */
enum { SIEVE_BLOCK = KEY_BITS == 8 ? 2048 : 4096, SIEVE_BATCH = 512 };

enum zone { AT_LOW, INSIDE, AT_HIGH, ZONES };

/* What one block of a line held. From these, a key's position is found by reading one block. */
struct tally {
    uint16_t counts[ZONES];
    int64_t kept_at; /* where its keys from inside the bracket are */
};

struct sieve {
    int64_t line; /* within the group */
    struct bracket bracket;
    struct tally *tallies;
    key *kept; /* complete only if counts[INSIDE] is within the capacity */
    _Atomic int64_t counts[ZONES], below, nans;
    _Atomic int64_t first_nan_block; /* if the sieving stops at a NaN; INT64_MAX for none */
};

/* A worker's part of a sieve. It hands kept keys over in batches, to touch shared memory rarely. */
struct sieve_part {
    int64_t counts[ZONES], below, nans;
    int64_t first_pending_block, pending_count;
    bool is_crowded; /* the last block was, so the next may be */
    _Alignas(CACHE_LINE) key pending[SIEVE_BATCH + SIEVE_BLOCK + LANES];
};

struct sieving {
    const struct group *group;
    struct codec codec;
    bool counts_nans;
    bool stops_at_nan; /* once every line has one; the sieves then tell only where it is */
    struct sieve *sieves;
    int64_t sieve_count;
    int64_t capacity; /* of each `kept` */
    int workers;
    struct sieve_part *parts; /* for each worker and sieve */
    char *staging;            /* a block of the group for each worker */
};

void run_sieves(const struct call *call, struct sieving *sieving) PER_KEY(run_sieves);

#endif
