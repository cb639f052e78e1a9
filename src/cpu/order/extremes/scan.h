/* How the kernels of this folder scan lines: each element once, in the order of memory.
 *
 * Neighbouring lines form a group, which is read a tile at a time. A tile holds a range of
 * positions of all the group's lines, in one of two ways:
 *
 *     across   a0 b0 c0 d0      along   a0 a1 a2 a3
 *              a1 b1 c1 d1              b0 b1 b2 b3
 *
 * Across, each lane of a vector has a line of its own. That suits lines that run across memory, and
 * short ones. Along suits long lines that are contiguous, or too few to fill the lanes. The tile is
 * the input itself where that has the right layout, and otherwise a copy.
 *
 * Teams divide the lines. If those are few, a team's workers each take one piece of every line. */
#ifndef OPSIFT_CPU_ORDER_EXTREMES_SCAN_H
#define OPSIFT_CPU_ORDER_EXTREMES_SCAN_H

#include "cpu/order/extremes/extreme_keys.h"
#include "cpu/order/keys/line_groups.h"
#include "cpu/tuning/extremes.h"

struct scan {
    const struct lines *lines;
    bool is_across;
    int64_t group_size;  /* across, a multiple of LANES */
    int64_t tile_length; /* in positions */
    int64_t tile_bytes;  /* of the room that a worker needs for read_tile() */
    int64_t share_unit;  /* teams divide the lines in multiples of this */
    struct teams teams;
};

/* With `is_running`, each element has results of its own, so tiles must be small enough that the
 * caller can make room for those. */
void plan_scan(const struct call *call, const struct lines *lines, bool is_running,
               struct scan *scan) PER_KEY(plan_scan);

/* The group's elements at `positions`, with a row for each line. If they are copied to `room` and
 * the scan is across, each position is padded to whole vectors. */
struct plane read_tile(const struct scan *scan, const struct line_group *group,
                       struct range positions, char *room) PER_KEY(read_tile);

INLINE int scan_workers(const struct scan *scan) {
    return scan->teams.count * scan->teams.workers;
}

INLINE struct range lines_of_team(const struct scan *scan, int team) {
    return scan->teams.count == 1 ? loop_all(&scan->lines->starts)
                                  : share_in_units(scan->lines->starts.count, scan->share_unit,
                                                   team, scan->teams.count);
}

INLINE struct range positions_of_piece(const struct scan *scan, int piece) {
    return share_of(scan->lines->length, piece, scan->teams.workers);
}

/* The positions of the tile that begins at `begin`, within `piece`. */
INLINE struct range tile_at(const struct scan *scan, struct range piece, int64_t begin) {
    return (struct range){begin, min64(begin + scan->tile_length, piece.end)};
}

/* Where to load the vector for `at` from, among `count` items. The last vector is moved back to
 * overlap the one before it. If there are too few items for that, they must be padded. */
INLINE int64_t vector_start(int64_t at, int64_t count) {
    return min64(at, max64(count - LANES, 0));
}

#endif
