/* Transposes short lines into a tile, so that each lane of a vector works on a line of its own. The
 * algorithms then need no shuffle and no branch on the data. With four lanes:
 *
 *     lines   a0 a1 a2      vectors   [a0 b0 c0 d0]
 *             b0 b1 b2                [a1 b1 c1 d1]
 *             c0 c1 c2                [a2 b2 c2 d2]
 *             d0 d1 d2
 *
 * A tile may hold `pitch` such vectors of lines side by side. Element i of the v-th is then at
 * tile[i * pitch + v]. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LINE_TILES_H
#define OPSIFT_CPU_ORDER_KEYS_LINE_TILES_H

#include "cpu/order/keys/line_groups.h"

/* How many vectors of lines a tile holds: one, unless the lines are very short. */
INLINE int64_t tile_pitch(const struct lines *lines) {
    return clamp64(ORDER_TILE_FEWEST_VECTORS / lines->length, 1,
                   ceil_div(lines->starts.dims[0].size, LANES));
}

INLINE int64_t lanes_in_use(const struct lines *lines) {
    return min64(LANES, lines->starts.dims[0].size);
}

/* Gives each worker room for `vectors`, and for the copy of `lines` that start_tile_groups() may
 * make. */
INLINE opsift_status make_tile_workspace(struct call *call, int workers, int64_t vectors,
                                         struct workspace *workspace) {
    const int64_t part_bytes = workers > 1 ? round_up(sizeof(struct lines), CACHE_LINE) : 0;
    *workspace = call_workspace(call, workers, part_bytes + vectors * VEC_BYTES);
    if (workspace->bytes < vectors * VEC_BYTES)
        return FAIL(call, MEMORY, "no memory for a tile of %" PRId64 " bytes", vectors * VEC_BYTES);
    return OPSIFT_OK;
}

/* Starts the walk over a worker's share of the lines, and returns its vectors in the workspace.
 * Shares are normally ranges of line numbers. But if the first dimension of the starts has a larger
 * stride than the second, such shares would interleave in memory and write to the same cache lines,
 * so the first dimension is divided instead. */
INLINE vec *start_tile_groups(struct line_group_walk *groups, const struct lines *lines,
                              const struct workspace *workspace, int worker) {
    const struct loop *const starts = &lines->starts;
    const struct loop_dim *const across = &starts->dims[0], *const down = across + 1;
    const int64_t most = tile_pitch(lines) * LANES;
    const int workers = workspace->workers;
    struct room room = room_of(workspace, worker);
    if (workers == 1 || down->size == 1 ||
        abs64(across->strides[LINES_INPUT]) <= abs64(down->strides[LINES_INPUT])) {
        start_line_groups(groups, lines, share_in_units(starts->count, LANES, worker, workers),
                          most);
    } else {
        struct lines *const part = take_room(&room, round_up(sizeof *part, CACHE_LINE));
        *part = *lines;
        loop_slice(&part->starts, starts, 0, share_of(across->size, worker, workers));
        start_line_groups(groups, part, loop_all(&part->starts), most);
    }
    return (vec *)(void *)room.memory;
}

/* Transposes elements [begin, begin + count) of each line into the tile. Lanes that have no line
 * get zeros. */
INLINE void fill_tile(vec *tile, int64_t pitch, const struct line_group *group, int64_t begin,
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
