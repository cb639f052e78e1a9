/* Short lines are taken one in each lane, so that nothing is shuffled and nothing branches on the
 * data. A group is transposed into a tile: element i of vector v of its lines is at
 * tile[i * pitch + v]. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LANES_H
#define OPSIFT_CPU_ORDER_KEYS_LANES_H

#include "cpu/order/keys/groups.h"

enum { SMALLEST_TILE = 64 };

/* The shortest lines are transposed many vectors at a time. */
INLINE int64_t tile_pitch(const struct lines *lines) {
    return clamp64(SMALLEST_TILE / lines->length, 1, ceil_div(lines->starts.dims[0].size, LANES));
}

INLINE int64_t lanes_in_use(const struct lines *lines) {
    return min64(LANES, lines->starts.dims[0].size);
}

/* Gives each worker `vectors`, after whatever lane_groups_start() takes. */
INLINE opsift_status make_lane_workspace(struct call *call, int workers, int64_t vectors,
                                         struct workspace *workspace) {
    const int64_t part_bytes = workers > 1 ? round_up(sizeof(struct lines), CACHE_LINE) : 0;
    *workspace = call_workspace(call, workers, part_bytes + vectors * VEC_BYTES);
    if (workspace->bytes < vectors * VEC_BYTES)
        return FAIL(call, MEMORY, "no memory for a tile of %" PRId64 " bytes", vectors * VEC_BYTES);
    return OPSIFT_OK;
}

/* Starts on a worker's share, and returns its vectors. Where the first dimension is not the
 * innermost in memory, workers divide that one, or they would write to the same cache lines. */
INLINE vec *lane_groups_start(struct group_walk *groups, const struct lines *lines,
                              const struct workspace *workspace, int worker) {
    const struct loop *const starts = &lines->starts;
    const struct loop_dim *const across = &starts->dims[0], *const down = across + 1;
    const int64_t most = tile_pitch(lines) * LANES;
    const int workers = workspace->workers;
    struct room room = room_of(workspace, worker);
    if (workers == 1 || down->size == 1 ||
        abs64(across->strides[LINES_INPUT]) <= abs64(down->strides[LINES_INPUT])) {
        groups_start(groups, lines, share_in_units(starts->count, LANES, worker, workers), most);
    } else {
        struct lines *const part = take_room(&room, round_up(sizeof *part, CACHE_LINE));
        *part = *lines;
        loop_slice(&part->starts, starts, 0, share_of(across->size, worker, workers));
        groups_start(groups, part, loop_all(&part->starts), most);
    }
    return (vec *)(void *)room.memory;
}

/* Takes elements [begin, begin + count) of each line. */
INLINE void fill_tile(vec *tile, int64_t pitch, const struct group *group, int64_t begin,
                      int64_t count) {
    const struct plane given =
        plane_transposed(plane_at(group_plane(group, LINES_INPUT), 0, begin));
    const struct plane staged = dense_plane(tile, pitch * LANES, given.dtype);
    for (int64_t i = 0; group->count % LANES != 0 && i < count; i++)
        tile[i * pitch + group->count / LANES] = (vec){0};
    copy_plane(&staged, &given, count, group->count);
}

/* Stores every lane as a contiguous integer of `width` bytes. */
INLINE void store_all_lanes(char *restrict to, const union lanes *lanes, int width) {
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
    for (int64_t lane = 0; lane < LANES; lane++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): they were stored as one vector
        store_integer(to + lane * width, lanes->each[lane], width);
}

#endif
