/* The first entries of short lines, by insertion: the cost is the length times their number. Only a
 * strictly smaller key moves ahead, which keeps ties in order. */
#include "cpu/order/keys/lanes.h"
#include "cpu/order/topk/sort.h"

enum { MOST_LEADERS = 127, INSERTED_AT_ONCE = 4, STEPS_TO_TRANSPOSE = 3 };
enum { TILE_LENGTH = 128, LONGEST_LINE = KEY_BITS == 8 ? INT8_MAX : 4096 };

_Static_assert(MOST_LEADERS <= OPSIFT_TOPK_ALWAYS_SORTED, "nobody may want them in input order");

/* Each array has room for k entries, and for the last ones inserted to overshoot. */
struct leaders {
    vec *keys;
    union lanes *positions;
};

/* The results of a group, laid out as its tile is. The values take the place of the elements. */
struct entries {
    union lanes *values;
    int64_t (*indices)[LANES];
};

struct job {
    const struct lines *lines;
    const struct sorting *sorting;
    struct codec codec;
    int64_t pitch;
    struct workspace workspace;
};

/* Where the parts of a worker's room begin, in vectors. The tile comes first. */
struct room_layout {
    int64_t indices, keys, positions, end;
};

static struct room_layout lay_out_room(const struct job *job) {
    const int64_t k = job->sorting->k, leaders = k + INSERTED_AT_ONCE;
    const int64_t indices = min64(job->lines->length, TILE_LENGTH) * job->pitch;
    const int64_t keys = indices + k * job->pitch * (8 / KEY_BYTES);
    return (struct room_layout){indices, keys, keys + leaders, keys + 2 * leaders};
}

/* A step is the comparison of an element with an entry. */
static int64_t insertion_steps(const struct lines *lines, int64_t k) {
    return (k + (lines_are_contiguous(lines) ? STEPS_TO_TRANSPOSE : 1)) * lines->length - k * k / 2;
}

bool sorts_in_lanes(const struct lines *lines, const struct sorting *sorting) {
    /* What the other ways cost for each line: a fixed part, a read, and any transposition. */
    const int64_t reading = lines->length * KEY_BYTES / (lines_are_contiguous(lines) ? 128 : 12);
    const int64_t line_steps = (sorting->k < lines->length ? 130 : 100) + reading;
    return lines->length <= LONGEST_LINE && sorting->k <= MOST_LEADERS &&
           insertion_steps(lines, sorting->k) <= lanes_in_use(lines) * line_steps;
}

/* An element on its way into the sorted entries. Once it has found its place, it goes on as the
 * entry that it displaced; the original key tells when that has happened. */
struct traveller {
    vec original, key, position;
};

INLINE void meet(struct traveller *traveller, vec *entry, vec *position) {
    const vmask displaces = vec_less(traveller->original, *entry, KEY_BYTES);
    const vec old_entry = *entry, old_position = *position;
    if (KEY_BITS == 64) {
        *entry = vec_select(displaces, traveller->key, old_entry, KEY_BYTES);
        traveller->key = vec_select(displaces, old_entry, traveller->key, KEY_BYTES);
    } else {
        *entry = vec_min(old_entry, traveller->key, KEY_BYTES);
        traveller->key = vec_max(old_entry, traveller->key, KEY_BYTES);
    }
    *position = vec_select(displaces, traveller->position, old_position, KEY_BYTES);
    traveller->position = vec_select(displaces, old_position, traveller->position, KEY_BYTES);
}

/* Inserts `count` elements, the first from position `first`. They pass each entry together. */
INLINE void insert(struct leaders leaders, struct codec codec, const vec *elements, int64_t pitch,
                   int64_t first, int count, int64_t k) {
    struct traveller travellers[INSERTED_AT_ONCE];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const vec keys = keys_of(codec, elements[i * pitch]);
        travellers[i] = (struct traveller){keys, keys, splat(first + i)};
    }
    for (int64_t place = 0; place < min64(first, k); place++) {
        vec entry = leaders.keys[place], position = leaders.positions[place].all;
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            meet(&travellers[i], &entry, &position);
        leaders.keys[place] = entry;
        leaders.positions[place].all = position;
    }
    if (first >= k)
        return;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int later = i + 1; later < count; later++)
            meet(&travellers[later], &travellers[i].key, &travellers[i].position);
        leaders.keys[first + i] = travellers[i].key;
        leaders.positions[first + i].all = travellers[i].position;
    }
}

static void insert_all(const struct job *job, struct leaders leaders, const vec *elements,
                       int64_t first, int64_t count) {
    const struct codec codec = job->codec;
    const int64_t pitch = job->pitch, k = job->sorting->k;
    int64_t i = 0;
    for (; i < count % INSERTED_AT_ONCE; i++)
        insert(leaders, codec, elements + i * pitch, pitch, first + i, 1, k);
    for (; i < count; i += INSERTED_AT_ONCE)
        insert(leaders, codec, elements + i * pitch, pitch, first + i, INSERTED_AT_ONCE, k);
}

/* Values follow from their keys, all but the zeros and the NaNs. */
static void take_entries(const struct job *job, struct entries entries, const struct group *group,
                         int64_t first, struct leaders leaders) {
    const struct codec codec = job->codec;
    const struct plane input = plane_at(group_plane(group, LINES_INPUT), first, 0);
    const bool fetches = has_nans(codec) && !job->sorting->skips_values;
    const uint64_t fetched = fetches ? low_bits(min64(group->count - first, LANES)) : 0;
    const int64_t k = job->sorting->k, pitch = job->pitch;
    for (int64_t i = 0, at = first / LANES; i < k; i++, at += pitch) {
        const vec keys = leaders.keys[i];
        store_all_lanes((char *)entries.indices[at], &leaders.positions[i], 8);
        entries.values[at].all = elements_of(codec, keys);
        for (uint64_t shared = lanes_with_shared_key(codec, keys) & fetched; shared;
             shared &= shared - 1) {
            const int lane = __builtin_ctzll(shared);
            copy_bytes(&entries.values[at].each[lane],
                       plane_at(input, lane, leaders.positions[i].each[lane]).data, KEY_BYTES);
        }
    }
}

static void deliver(const struct job *job, void *results, const struct group *group, int operand) {
    const struct plane to = group_plane(group, operand);
    const struct plane from = plane_transposed(dense_plane(results, job->pitch * LANES, to.dtype));
    copy_plane(&to, &from, group->count, job->sorting->k);
}

static void sort_share(void *argument, int worker) {
    const struct job *const job = argument;
    const int64_t length = job->lines->length;
    const struct room_layout layout = lay_out_room(job);
    struct group_walk groups;
    vec *const tile = lane_groups_start(&groups, job->lines, &job->workspace, worker);
    const struct leaders leaders = {tile + layout.keys, (void *)(tile + layout.positions)};
    const struct entries entries = {(void *)tile, (void *)(tile + layout.indices)};
    const struct group *const group = &groups.group;
    while (groups_next(&groups)) {
        for (int64_t first = 0; first < group->count; first += LANES) {
            for (int64_t begin = 0; begin < length; begin += TILE_LENGTH) {
                const int64_t count = min64(TILE_LENGTH, length - begin);
                if (first == 0) /* a group has either one tile or one vector of lines */
                    fill_tile(tile, job->pitch, group, begin, count);
                insert_all(job, leaders, tile + first / LANES, begin, count);
            }
            take_entries(job, entries, group, first, leaders);
        }
        if (!job->sorting->skips_values)
            deliver(job, entries.values, group, LINES_VALUES);
        deliver(job, entries.indices, group, LINES_INDICES);
    }
}

opsift_status sort_in_lanes(struct call *call, const struct lines *lines,
                            const struct sorting *sorting) {
    const int64_t line_cost = insertion_steps(lines, sorting->k) * KEY_BYTES + sorting->k * 16;
    struct job job = {.lines = lines,
                      .sorting = sorting,
                      .codec = codec_for(lines->starts.dtypes[LINES_INPUT], sorting->descending),
                      .pitch = tile_pitch(lines)};
    TRY(make_lane_workspace(call, workers_for(call, lines->starts.count * line_cost),
                            lay_out_room(&job).end, &job.workspace));
    run_workers(call, job.workspace.workers, sort_share, &job);
    return OPSIFT_OK;
}
