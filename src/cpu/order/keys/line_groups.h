/* Walks over the lines of a tensor in groups of neighbours, and stages strided lines: copies them
 * to contiguous scratch, where the algorithms can read whole vectors.
 *
 * The columns of a row-major matrix are an example. Gathering one would use a single element of
 * each cache line that it loads. A group of 16 float32 columns uses all of it, and is copied by one
 * transposition. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LINE_GROUPS_H
#define OPSIFT_CPU_ORDER_KEYS_LINE_GROUPS_H

#include "cpu/order/keys/keys.h"

/* `count` lines that are neighbours along the first dimension of `lines->starts`. */
struct line_group {
    const struct lines *lines;
    char *starts[3]; /* of the first line, in each operand */
    int64_t count;
};

struct line_group_walk {
    struct line_group group;
    int64_t most, row, col;
    struct walk walk;
};

/* Prepares to visit the lines numbered within `range`, up to `most` at a time. */
INLINE void start_line_groups(struct line_group_walk *groups, const struct lines *lines,
                              struct range range, int64_t most) {
    groups->group = (struct line_group){.lines = lines};
    groups->most = most;
    groups->row = groups->col = 0;
    walk_start(&groups->walk, &lines->starts, range);
}

/* Moves `groups->group` to the next group, or returns false if there is none. */
INLINE bool next_line_group(struct line_group_walk *groups) {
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
INLINE struct plane group_plane(const struct line_group *group, int operand) {
    const struct loop *const starts = &group->lines->starts;
    return (struct plane){group->starts[operand], starts->dims[0].strides[operand],
                          group->lines->strides[operand], starts->dtypes[operand]};
}

/* One line of a group, as a group that has only an input. */
INLINE struct line_group line_of_group(const struct line_group *group, int64_t line) {
    return (struct line_group){
        group->lines, {[LINES_INPUT] = plane_at(group_plane(group, LINES_INPUT), line, 0).data}, 1};
}

INLINE bool lines_are_contiguous(const struct lines *lines) {
    return lines->strides[LINES_INPUT] == KEY_BYTES;
}

/* How many neighbouring lines start within `bytes` of memory. */
INLINE int64_t neighbours_within(const struct lines *lines, int64_t bytes) {
    const struct loop_dim *const across = &lines->starts.dims[0];
    return clamp64(bytes / max64(abs64(across->strides[LINES_INPUT]), 1), 1, across->size);
}

/* The bytes from one staged line to the next. An odd number of cache lines spreads the lines over
 * the sets of the cache, where a power of two would make them evict each other. */
INLINE int64_t staging_pitch(int64_t length) {
    return (ceil_div(length * KEY_BYTES, CACHE_LINE) | 1) * CACHE_LINE;
}

/* Elements [begin, begin + count) of each line as contiguous rows, in `staging` if need be. */
INLINE struct plane contiguous_lines(const struct line_group *group, int64_t begin, int64_t count,
                                     char *staging) {
    const struct plane lines = plane_at(group_plane(group, LINES_INPUT), 0, begin);
    if (lines_are_contiguous(group->lines))
        return lines;
    const struct plane staged = {staging, staging_pitch(count), KEY_BYTES, lines.dtype};
    copy_plane(&staged, &lines, group->count, count);
    return staged;
}

/* Room for each of some threads to stage a group of whole lines. */
struct line_staging {
    int64_t group_size;
    char *memory; /* NULL if the lines are contiguous */
};

/* How many lines to stage at once: those that share one cache line, or several if the copy still
 * fits in the cache, but few enough to leave a group for each thread. */
INLINE int64_t staged_group_size(const struct lines *lines, int threads) {
    const int64_t fitting = order_staged_bytes() / CACHE_LINE / lines->length;
    const int64_t cache_lines = clamp64(fitting, 1, ORDER_STAGED_MOST_CACHE_LINES);
    return min64(neighbours_within(lines, cache_lines * CACHE_LINE),
                 ceil_div(lines->starts.count, threads));
}

INLINE opsift_status make_staging(struct call *call, const struct lines *lines, int threads,
                                  struct line_staging *staging) {
    *staging = (struct line_staging){lines->starts.count, NULL};
    if (lines_are_contiguous(lines))
        return OPSIFT_OK;
    staging->group_size = staged_group_size(lines, threads);
    staging->memory =
        call_scratch(call, threads * staging->group_size, staging_pitch(lines->length));
    return staging->memory ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

/* The group's input as contiguous rows: in place, or copied to this thread's part of `staging`. */
INLINE struct plane staged_lines(const struct line_staging *staging, int thread,
                                 const struct line_group *group) {
    const int64_t length = group->lines->length;
    if (!staging->memory)
        return group_plane(group, LINES_INPUT);
    return contiguous_lines(group, 0, length,
                            staging->memory + thread * staging->group_size * staging_pitch(length));
}

#endif
