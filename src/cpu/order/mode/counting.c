/* Modes by comparing all pairs, with one line in each lane (see line_tiles.h) and no branch on the
 * data. Each element counts its equals up to itself, so the last of them has the full count:
 *
 *     line     5 3 5 3 8
 *     counts   1 1 2 2 1
 *
 * The highest count wins, then the smallest key, and then the last position. */
#include "cpu/order/mode/counting.h"

#include "cpu/order/keys/line_tiles.h"
#include "cpu/tuning/extremes.h"

struct mode_count {
    const struct lines *lines;
    struct codec codec;
    int64_t pitch; /* the vectors of lines side by side in a tile */
    struct workspace workspace;
};

struct modes {
    vec counts, keys, elements;
    union lanes positions;
};

bool suits_counting(const struct lines *lines) {
    return lines->length <=
           min64(MODE_COUNTED_MOST_ELEMENTS, MODE_COUNTED_ELEMENTS_PER_LANE * lanes_in_use(lines));
}

INLINE void challenge(struct modes *modes, struct codec codec, vec counts, vec keys, vec elements,
                      int64_t position) {
    if (has_nans(codec))
        counts =
            vec_select(vec_equal(keys, splat(KEY_MAX), KEY_BYTES), splat(1), counts, KEY_BYTES);
    /* A larger key needs a count of one more to win. */
    const vmask loses = vec_less(counts, count_less(modes->counts, modes->keys, keys), KEY_BYTES);
    modes->counts = vec_max(modes->counts, counts, KEY_BYTES);
    modes->keys = vec_select(loses, modes->keys, keys, KEY_BYTES);
    modes->elements = vec_select(loses, modes->elements, elements, KEY_BYTES);
    modes->positions.all = vec_select(loses, modes->positions.all, splat(position), KEY_BYTES);
}

/* Elements are counted in batches, up to the end of their batch. That cannot give one a higher
 * count than its last equal gets. */
INLINE struct modes modes_in_lanes(const struct mode_count *job, const vec *tile, vec *keys) {
    const struct codec codec = job->codec;
    const int64_t length = job->lines->length, pitch = job->pitch;
    for (int64_t i = 0; i < length; i++)
        keys[i] = keys_of(codec, tile[i * pitch]);
    struct modes modes = {0};
    for (int64_t first = 0; first < length; first += MODE_BATCH_ELEMENTS) {
        const int64_t last = min64(first + MODE_BATCH_ELEMENTS, length) - 1;
        vec counts[MODE_BATCH_ELEMENTS] = {0};
        for (int64_t other = 0; other <= last; other++) {
#pragma GCC unroll 4
            for (int i = 0; i < MODE_BATCH_ELEMENTS; i++)
                counts[i] = count_equal(counts[i], keys[min64(first + i, last)], keys[other]);
        }
#pragma GCC unroll 4
        for (int i = 0; i < MODE_BATCH_ELEMENTS; i++) {
            const int64_t position = min64(first + i, last);
            challenge(&modes, codec, counts[i], keys[position], tile[position * pitch], position);
        }
    }
    return modes;
}

static void store_results(const struct line_group *group, int operand, void *results) {
    const struct plane to = plane_transposed(group_plane(group, operand));
    const struct plane from = dense_plane(results, group->count, to.dtype);
    copy_plane(&to, &from, 1, group->count);
}

/* A worker's room holds the tile, the keys of one vector of lines, and the group's indices. The
 * values take the place of the tile's first position. */
static int64_t room_vectors(const struct mode_count *job) {
    return job->lines->length * (job->pitch + 1) + job->pitch * (8 / KEY_BYTES);
}

static void count_share(void *argument, int worker) {
    const struct mode_count *const job = argument;
    const int64_t length = job->lines->length;
    struct line_group_walk groups;
    vec *const tile = start_tile_groups(&groups, job->lines, &job->workspace, worker);
    vec *const keys = tile + length * job->pitch;
    char *const indices = (char *)(keys + length);
    const struct line_group *const group = &groups.group;
    while (next_line_group(&groups)) {
        fill_tile(tile, job->pitch, group, 0, length);
        for (int64_t first = 0; first < group->count; first += LANES) {
            const struct modes modes = modes_in_lanes(job, tile + first / LANES, keys);
            tile[first / LANES] = modes.elements;
            store_all_lanes(indices + first * 8, &modes.positions, 8);
        }
        store_results(group, LINES_VALUES, tile);
        store_results(group, LINES_INDICES, indices);
    }
}

opsift_status count_modes(struct call *call, const struct lines *lines) {
    struct mode_count job = {.lines = lines,
                             .codec = codec_for(lines->starts.dtypes[LINES_INPUT], false),
                             .pitch = tile_pitch(lines)};
    const int64_t line_cost =
        lines->length * (lines->length / 4 + 2) * KEY_BYTES + SCAN_LANE_COST_BYTES;
    TRY(make_tile_workspace(call, workers_for(call, lines->starts.count * line_cost),
                            room_vectors(&job), &job.workspace));
    run_workers(call, job.workspace.workers, count_share, &job);
    return OPSIFT_OK;
}
