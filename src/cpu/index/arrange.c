#include "cpu/index/arrange.h"

#include "cpu/copy/move.h"

enum { LONG_ENOUGH = 16, SMALL_PLANE = 128, FEWEST_ROWS = 8, LONG_RUN_BYTES = 2048 };
enum { STRETCH_BYTES = 24 << 10, STRETCH_OF_ROWS = 1024, MOST_REVISITED_LINES = 4096 };

INLINE int64_t stride_of(const struct loop *loop, int dim, int operand) {
    return loop->dims[dim].strides[operand];
}

/* Stores meet only along dimensions where the base stands still, so one alone may move freely. */
static bool may_move(const struct loop *loop, int dim, bool scatters) {
    if (!scatters || stride_of(loop, dim, INDEXING_BASE) != 0)
        return true;
    for (int other = 0; other < loop->ndim; other++)
        if (other != dim && loop->dims[other].size > 1 && !stride_of(loop, other, INDEXING_BASE))
            return false;
    return true;
}

/* A dimension past the first along which `operand` is contiguous under the same indices, or 0. */
static int contiguous_dim(const struct loop *loop, int operand, bool scatters) {
    const int width = dtype_width(loop->dtypes[operand]);
    for (int dim = 1; dim < loop->ndim; dim++)
        if (stride_of(loop, dim, operand) == width && !indices_vary(loop, dim) &&
            may_move(loop, dim, scatters))
            return dim;
    return 0;
}

/* The innermost dimension past `place` that is long enough, or else the longest, provided that it
 * is far longer than the one there; 0 if there is none. */
static int longer_dim(const struct loop *loop, int place, bool scatters) {
    int best = 0;
    int64_t size = 2 * loop->dims[place].size - 1;
    for (int dim = place + 1; dim < loop->ndim && (!best || size < LONG_ENOUGH); dim++) {
        if (loop->dims[dim].size > size && may_move(loop, dim, scatters)) {
            best = dim;
            size = loop->dims[dim].size;
        }
    }
    return best;
}

static bool has_runs(const struct loop *loop) {
    const int width = dtype_width(loop->dtypes[INDEXING_BASE]);
    const int64_t dense = stride_of(loop, 0, INDEXING_DENSE);
    return !indices_vary(loop, 0) && stride_of(loop, 0, INDEXING_BASE) == width &&
           (dense == width || (dense == 0 && loop->dims[0].size * width >= QUAD_BYTES));
}

/* Whether the next rows come back to the cache lines that a row of some operand has crossed. */
static bool rows_share_lines(const struct indexing *indexing, const struct loop *loop) {
    bool share = false;
    for (int i = 0; i < loop->operands; i++) {
        int64_t down = abs64(stride_of(loop, 1, i));
        if (i == INDEXING_BASE && indices_vary(loop, 1))
            down += abs64(indexing->axes[0].stride);
        share |= down != 0 && down < min64(abs64(stride_of(loop, 0, i)), CACHE_LINE);
    }
    return share;
}

struct stretching {
    int dim, place;
    int64_t stretch; /* 0 leaves the loop as it is */
};

/* As much of a dimension as keeps what it crosses in the nearest cache. */
static int64_t stretch_of(const struct loop *loop, int dim) {
    int64_t bytes = 1;
    for (int i = 0; i < loop->operands; i++)
        bytes += min64(abs64(stride_of(loop, dim, i)), CACHE_LINE);
    return STRETCH_BYTES / bytes;
}

/* The loop follows the memory of the operand that is written, and the other may run across it. */
static struct stretching for_transposition(const struct indexing *indexing, const struct loop *loop,
                                           bool scatters) {
    const int read = scatters ? INDEXING_DENSE : INDEXING_BASE;
    const int width = dtype_width(loop->dtypes[read]);
    const bool varies = indices_vary(loop, 0);
    const int64_t step = varies ? indexing->axes[0].stride : stride_of(loop, 0, read);
    const int dim = abs64(step) > width ? contiguous_dim(loop, read, scatters) : 0;
    const int64_t size = loop->dims[dim].size, cols = loop->dims[0].size;
    if (dim == 0 || size * cols < SMALL_PLANE / 4 ||
        (varies && (scatters || size * width < QUAD_BYTES)))
        return (struct stretching){0};
    return (struct stretching){dim, varies ? 0 : 1, size};
}

/* An index for each element is more to read than the base is to write. So follow the index, if the
 * cache holds the lines of the base that one row of it reaches. */
static struct stretching for_index_order(const struct indexing *indexing, const struct loop *loop) {
    const int width = dtype_width(loop->dtypes[INDEXING_FIRST_INDEX]);
    if (abs64(stride_of(loop, 0, INDEXING_FIRST_INDEX)) <= width)
        return (struct stretching){0};
    for (int dim = 1; dim < loop->ndim; dim++) {
        const bool is_along_axis = stride_of(loop, dim, INDEXING_BASE) == 0;
        const int64_t lines = is_along_axis ? indexing->axes[0].size : loop->dims[dim].size;
        if (stride_of(loop, dim, INDEXING_FIRST_INDEX) == width && lines <= MOST_REVISITED_LINES &&
            (loop->ndim == 2 || loop->dims[dim].size >= SHORT_ROW) && may_move(loop, dim, true))
            return (struct stretching){dim, 0, loop->dims[dim].size};
    }
    return (struct stretching){0};
}

static struct stretching for_long_loops(const struct indexing *indexing, const struct loop *loop,
                                        bool scatters) {
    const int64_t cols = loop->dims[0].size, rows = loop->dims[1].size;
    const bool are_runs = has_runs(loop);
    /* Many rows are read best as they lie, however short, unless each would be a tile. */
    const bool streams = rows >= LONG_ENOUGH && indices_vary(loop, 0) &&
                         (indices_vary(loop, 1) ? loop->dtypes[INDEXING_FIRST_INDEX] == OPSIFT_INT64
                                                : offsets_repeat(loop));
    int dim = cols < SHORT_ROW && !are_runs && !streams ? longer_dim(loop, 0, scatters) : 0;
    if (dim > 0)
        return (struct stretching){dim, 0, stretch_of(loop, dim)};
    const int64_t bytes = cols * dtype_width(loop->dtypes[INDEXING_BASE]);
    if (are_runs ? rows < FEWEST_ROWS && bytes < LONG_RUN_BYTES : rows * cols < SMALL_PLANE)
        dim = longer_dim(loop, 1, scatters);
    if (dim > 0)
        return (struct stretching){dim, 1, stretch_of(loop, dim)};
    if (cols > STRETCH_OF_ROWS && rows_share_lines(indexing, loop) && may_move(loop, 0, scatters))
        return (struct stretching){0, 0, STRETCH_OF_ROWS};
    return (struct stretching){0};
}

void run_arranged(const struct indexing *indexing, struct loop *loop, bool scatters,
                  loop_task *task, void *job, struct room room) {
    struct stretching plan = {0};
    if (!loop->is_serial && loop->dims[0].size < loop->count) {
        if (scatters)
            plan = for_index_order(indexing, loop);
        if (!plan.stretch)
            plan = for_transposition(indexing, loop, scatters);
        if (!plan.stretch)
            plan = for_long_loops(indexing, loop, scatters);
    }
    if (plan.stretch)
        run_in_stretches(loop, plan.dim, plan.place, plan.stretch, task, job, room);
    else
        task(loop, job, room);
}
