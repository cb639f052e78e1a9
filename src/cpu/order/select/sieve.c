/* opsift_sieve(): counts the elements of a line below, at, between and above two bounds, and
 * returns those strictly between, in input order. It is one partition (see partition.h) whose
 * bracket the caller gives, so that a caller can run Floyd-Rivest selection over data that is in
 * several places. */
#include "cpu/order/select/sieve.h"

#include "cpu/order/select/partition.h"
#include "cpu/tuning/select.h"

/* Guesses how many keys will be kept, and runs the pass again with more room if they overflow. */
static opsift_status run_until_all_are_kept(struct call *call, struct partition_pass *pass) {
    const int64_t length = pass->group->lines->length;
    struct partition *const partition = pass->partitions;
    int64_t wanted = max64(length / SIEVE_ELEMENTS_PER_KEPT_KEY, PARTITION_BLOCK_ELEMENTS);
    do {
        pass->capacity = min64(wanted, length);
        partition->kept = call_scratch(call, padded_length(pass->capacity), KEY_BYTES);
        if (!partition->kept)
            return OPSIFT_ERROR_MEMORY;
        run_partition_passes(call, pass, 1, 0);
        /* Doubling ends the loop even if another thread is changing the line. */
        wanted = max64(partition->counts[INSIDE], 2 * pass->capacity);
    } while (partition->counts[INSIDE] > pass->capacity);
    return OPSIFT_OK;
}

struct kept_store {
    const struct partition_pass *pass;
    char *elements;
};

/* Threads append their kept keys in any order. Following the blocks restores that of the line. */
static void store_kept_share(void *argument, int worker) {
    const struct kept_store *const store = argument;
    const struct partition *const partition = store->pass->partitions;
    char *elements = store->elements;
    for (int earlier = 0; earlier < worker; earlier++)
        elements += partition->parts[earlier].counts[INSIDE] * KEY_BYTES;
    const struct range blocks = blocks_of_worker(store->pass, worker);
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        const struct block_tally *const tally = &partition->tallies[block];
        store_elements(store->pass->codec, elements, partition->kept + tally->kept_at,
                       tally->counts[INSIDE]);
        elements += (int64_t)tally->counts[INSIDE] * KEY_BYTES;
    }
}

opsift_status sieve_line(struct call *call, const struct lines *line, struct sieve_query *query) {
    const struct codec codec = codec_for(line->starts.dtypes[LINES_INPUT], false);
    const int64_t blocks = ceil_div(line->length, PARTITION_BLOCK_ELEMENTS);
    const int workers = workers_for(call, line->length * KEY_BYTES);
    struct line_group_walk groups;
    start_line_groups(&groups, line, (struct range){0, 1}, 1);
    next_line_group(&groups);

    struct partition partition = {
        .bracket = {key_of(codec, query->low), key_of(codec, query->high)},
        .tallies = call_scratch(call, blocks, sizeof(struct block_tally)),
        .parts = call_scratch(call, workers, sizeof(struct worker_partition))};
    struct partition_pass pass = {.group = &groups.group,
                                  .codec = codec,
                                  .counts_nans = has_nans(codec),
                                  .partitions = &partition,
                                  .partition_count = 1,
                                  .workers = workers,
                                  .staging =
                                      call_scratch(call, lines_are_contiguous(line) ? 0 : workers,
                                                   staging_pitch(PARTITION_BLOCK_ELEMENTS))};
    if (!partition.tallies || !partition.parts || !pass.staging)
        return OPSIFT_ERROR_MEMORY;
    TRY(run_until_all_are_kept(call, &pass));

    query->between = call_scratch(call, partition.counts[INSIDE], KEY_BYTES);
    if (!query->between)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, workers, store_kept_share, &(struct kept_store){&pass, query->between});
    int64_t *const counts = query->counts;
    counts[OPSIFT_BELOW] = partition.below;
    counts[OPSIFT_AT_LOW] = partition.counts[AT_LOW];
    counts[OPSIFT_BETWEEN] = partition.counts[INSIDE];
    counts[OPSIFT_AT_HIGH] = partition.counts[AT_HIGH];
    counts[OPSIFT_ABOVE] = line->length - counts[OPSIFT_BELOW] - counts[OPSIFT_AT_LOW] -
                           counts[OPSIFT_BETWEEN] - counts[OPSIFT_AT_HIGH];
    counts[OPSIFT_NANS] = partition.nans;
    return OPSIFT_OK;
}
