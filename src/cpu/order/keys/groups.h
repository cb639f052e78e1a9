/* Lines are taken in groups of neighbours. Lines that run across memory are then read a cache line
 * at a time and transposed, and never gathered element by element. */
#ifndef OPSIFT_CPU_ORDER_KEYS_GROUPS_H
#define OPSIFT_CPU_ORDER_KEYS_GROUPS_H

#include "cpu/order/keys/keys.h"

struct group {
    const struct lines *lines;
    char *starts[3]; /* of the first line, in each operand */
    int64_t count;
};

struct group_walk {
    struct group group;
    int64_t most, row, col;
    struct walk walk;
};

INLINE void groups_start(struct group_walk *groups, const struct lines *lines, struct range range,
                         int64_t most) {
    groups->group = (struct group){.lines = lines};
    groups->most = most;
    groups->row = groups->col = 0;
    walk_start(&groups->walk, &lines->starts, range);
}

INLINE bool groups_next(struct group_walk *groups) {
    struct walk *const walk = &groups->walk;
    groups->col += groups->group.count;
    if (groups->col == walk->cols) {
        groups->col = 0;
        if (++groups->row >= walk->rows) {
            groups->row = 0;
            if (!walk_next(walk))
                return false;
        }
    }
    groups->group.count = min64(groups->most, walk->cols - groups->col);
    for (int i = 0; i < walk->loop->operands; i++)
        groups->group.starts[i] = plane_at(walk_plane(walk, i), groups->row, groups->col).data;
    return true;
}

INLINE bool wants_indices(const struct lines *lines) {
    return lines->starts.operands > LINES_INDICES;
}

/* An operand of the group, with a row for each line. */
INLINE struct plane group_plane(const struct group *group, int operand) {
    const struct loop *const starts = &group->lines->starts;
    return (struct plane){group->starts[operand], starts->dims[0].strides[operand],
                          group->lines->strides[operand], starts->dtypes[operand]};
}

/* One line of a group, as a group that has only an input. */
INLINE struct group line_of_group(const struct group *group, int64_t line) {
    return (struct group){
        group->lines, {[LINES_INPUT] = plane_at(group_plane(group, LINES_INPUT), line, 0).data}, 1};
}

INLINE bool lines_are_contiguous(const struct lines *lines) {
    return lines->strides[LINES_INPUT] == KEY_BYTES;
}

/* How many strided lines to stage at once: those that share `bytes` of memory. */
INLINE int64_t neighbours_within(const struct lines *lines, int64_t bytes) {
    const struct loop_dim *const across = &lines->starts.dims[0];
    return clamp64(bytes / max64(abs64(across->strides[LINES_INPUT]), 1), 1, across->size);
}

/* The distance between staged lines, an odd number of cache lines so that they spread over sets. */
INLINE int64_t staging_pitch(int64_t length) {
    return (ceil_div(length * KEY_BYTES, CACHE_LINE) | 1) * CACHE_LINE;
}

/* Elements [begin, begin + count) of each line as contiguous rows, in `staging` if need be. */
INLINE struct plane contiguous_lines(const struct group *group, int64_t begin, int64_t count,
                                     char *staging) {
    const struct plane lines = plane_at(group_plane(group, LINES_INPUT), 0, begin);
    if (lines_are_contiguous(group->lines))
        return lines;
    const struct plane staged = {staging, staging_pitch(count), KEY_BYTES, lines.dtype};
    copy_plane(&staged, &lines, group->count, count);
    return staged;
}

/* Room for each of some threads to stage a group of whole lines. */
struct staging {
    int64_t group_size;
    char *memory; /* NULL if the lines are contiguous */
};

/* Groups span more cache lines while they still fit in the cache. */
INLINE int64_t staged_group_size(const struct lines *lines, int threads) {
    return min64(neighbours_within(lines, clamp64(4 * KIB / lines->length, 1, 4) * CACHE_LINE),
                 ceil_div(lines->starts.count, threads));
}

INLINE opsift_status make_staging(struct call *call, const struct lines *lines, int threads,
                                  struct staging *staging) {
    *staging = (struct staging){lines->starts.count, NULL};
    if (lines_are_contiguous(lines))
        return OPSIFT_OK;
    staging->group_size = staged_group_size(lines, threads);
    staging->memory =
        call_scratch(call, threads * staging->group_size, staging_pitch(lines->length));
    return staging->memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

INLINE struct plane staged_lines(const struct staging *staging, int thread,
                                 const struct group *group) {
    const int64_t length = group->lines->length;
    if (!staging->memory)
        return group_plane(group, LINES_INPUT);
    return contiguous_lines(group, 0, length,
                            staging->memory + thread * staging->group_size * staging_pitch(length));
}

#endif
