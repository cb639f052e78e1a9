#include "cpu/runtime/stable_partition.h"

static struct range *table_of(const struct stable_partition *partition, int worker) {
    return partition->places + worker * partition_table_pitch(partition->buckets);
}

static bool has_share(const struct stable_partition *partition, int worker) {
    return partition->count > 0 && worker < partition->workers;
}

static void count_share(void *argument, int worker) {
    const struct stable_partition *const partition = argument;
    if (!has_share(partition, worker))
        return;
    struct range *const places = table_of(partition, worker);
    memset(places, 0, (size_t)partition->buckets * sizeof *places);
    partition->count_items(partition->argument, worker,
                           share_of(partition->count, worker, partition->workers), places);
}

static void assign_places(void *argument, int unused) {
    const struct stable_partition *const partition = argument;
    (void)unused;
    int64_t place = 0;
    for (int bucket = 0; partition->count > 0 && bucket < partition->buckets; bucket++) {
        for (int worker = 0; worker < partition->workers; worker++) {
            struct range *const places = table_of(partition, worker) + bucket;
            places->begin = place;
            places->end = place += places->end;
        }
    }
}

static void deal_share(void *argument, int worker) {
    struct stable_partition *const partition = argument;
    if (!has_share(partition, worker))
        return;
    struct range *const places = table_of(partition, worker);
    partition->deal_items(partition->argument, worker,
                          share_of(partition->count, worker, partition->workers), places);
    for (int bucket = 0; bucket < partition->buckets; bucket++)
        if (length_of(places[bucket]) != 0)
            __atomic_store_n(&partition->is_complete, false, __ATOMIC_RELAXED);
}

void run_partitions(const struct call *call, struct stable_partition *first, int count,
                    int64_t stride) {
    struct teams teams = {count, 0};
    for (int team = 0; team < count; team++) {
        struct stable_partition *const partition = (void *)((char *)first + team * stride);
        partition->is_complete = true;
        if (partition->count > 0 && partition->workers > teams.workers)
            teams.workers = partition->workers;
    }
    if (teams.workers == 0)
        return;
    run_teams(call, teams, count_share, first, stride);
    run_teams(call, leaders_of(teams), assign_places, first, stride);
    run_teams(call, teams, deal_share, first, stride);
}
