/* Sorts short lines with one in each lane. Keys carry their positions through the comparisons, and
 * only a strictly smaller key moves ahead, which keeps ties in order. */
#include "cpu/network.h"
#include "cpu/order/sort.h"

/* Comparisons for each lane, above which a line is better sorted on its own. */
enum { MOST_STEPS_PER_LANE = 40, BATCH = 4 };

struct job {
    const struct lines *lines;
    const struct sorting *sorting;
    int workers;
};

struct tile {
    vec elements[LONGEST_NETWORK];
    vec keys[LONGEST_NETWORK + BATCH];
    union lanes positions[LONGEST_NETWORK + BATCH];
};

static int64_t insertion_steps(int64_t length, int64_t k) {
    return k * length - k * k / 2;
}

bool suits_lanes(const struct lines *lines, const struct sorting *sorting) {
    const int64_t lanes = min64(LANES, lines->starts.dims[0].size);
    return lines->length <= LONGEST_NETWORK &&
           insertion_steps(lines->length, sorting->k) <= lanes * MOST_STEPS_PER_LANE;
}

/* An element on its way into the sorted entries. Once it has found its place, it goes on as the
 * entry that it displaced; the original key tells when that has happened. */
struct traveller {
    vec original, key, position;
};

INLINE void meet(struct traveller *traveller, vec *entry, vec *position) {
    const vmask displaces = vec_less(traveller->original, *entry, KEY_BYTES);
    const vec old_entry = *entry, old_position = *position;
    *entry = vec_min(old_entry, traveller->key, KEY_BYTES);
    *position = vec_select(displaces, traveller->position, old_position, KEY_BYTES);
    traveller->key = vec_max(old_entry, traveller->key, KEY_BYTES);
    traveller->position = vec_select(displaces, old_position, traveller->position, KEY_BYTES);
}

/* Inserts `count` elements from `first` on, which pass each entry together while it is loaded. */
INLINE void insert(struct tile *tile, struct codec codec, int64_t first, int count, int64_t k) {
    struct traveller travellers[BATCH];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const vec keys = keys_of(codec, tile->elements[first + i]);
        travellers[i] = (struct traveller){keys, keys, splat(first + i)};
    }
    for (int64_t place = 0; place < min64(first, k); place++) {
        vec entry = tile->keys[place], position = tile->positions[place].all;
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            meet(&travellers[i], &entry, &position);
        tile->keys[place] = entry;
        tile->positions[place].all = position;
    }
    if (first >= k)
        return;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int later = i + 1; later < count; later++)
            meet(&travellers[later], &travellers[i].key, &travellers[i].position);
        tile->keys[first + i] = travellers[i].key;
        tile->positions[first + i].all = travellers[i].position;
    }
}

static void store_entries(const struct job *job, const struct group *group,
                          const struct tile *tile) {
    const struct plane values = group_plane(group, LINES_VALUES);
    const struct plane indices = group_plane(group, LINES_INDICES);
    const int64_t k = job->sorting->k, count = group->count;
    const bool stores_values = !job->sorting->skips_values;
    for (int64_t line = 0; line < count; line++) {
        const char *const elements = (const char *)tile->elements + line * KEY_BYTES;
        for (int64_t i = 0; i < k; i++) {
            const int64_t position = tile->positions[i].each[line];
            store_integer(plane_at(indices, line, i).data, position, 8);
            if (stores_values)
                copy_bytes(plane_at(values, line, i).data, elements + position * VEC_BYTES,
                           KEY_BYTES);
        }
    }
}

static void sort_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct lines *const lines = job->lines;
    const struct codec codec =
        codec_for(lines->starts.dtypes[LINES_INPUT], job->sorting->descending);
    struct tile tile;
    struct group_walk groups;
    groups_start(&groups, lines, share_in_units(lines->starts.count, LANES, worker, job->workers),
                 LANES);
    while (groups_next(&groups)) {
        load_tile(tile.elements, &groups.group);
        int64_t first = 0;
        for (; first < lines->length % BATCH; first++)
            insert(&tile, codec, first, 1, job->sorting->k);
        for (; first < lines->length; first += BATCH)
            insert(&tile, codec, first, BATCH, job->sorting->k);
        store_entries(job, &groups.group, &tile);
    }
}

void sort_short_lines(struct call *call, const struct lines *lines, const struct sorting *sorting) {
    const int64_t line_cost = insertion_steps(lines->length, sorting->k) * KEY_BYTES +
                              lines->length * KEY_BYTES * 2 + sorting->k * 32;
    struct job job = {lines, sorting, workers_for(call, lines->starts.count * line_cost)};
    run_workers(call, job.workers, sort_share, &job);
}
