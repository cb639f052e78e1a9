/* Loop interchange and strip mining for gathers and scatters.
 *
 * Kernels take the two inner dimensions of a loop at a time, so the choice of those decides
 * their speed. At most one dimension is moved inward, for the first of three reasons that
 * applies: to read the index in sequence, to expose a transposition, or to make the inner loops
 * longer. For example, a gather of 3 strided elements from each of 10,000 rows runs down the
 * rows instead, one strip of them at a time. */
#include "cpu/index/loop_order.h"

#include "cpu/simd/quad.h"
#include "cpu/tuning/copy.h"

INLINE int64_t stride_of(const struct loop *loop, int dim, int operand) {
    return loop->dims[dim].strides[operand];
}

/* Whether `dim` may change its place in the loop. In a scatter, two positions can store to the
 * same element only if they differ along dimensions in which the base's stride is 0. Those must
 * keep their order among themselves, so one of them may move only if there is no other. */
static bool may_reorder(const struct loop *loop, int dim, bool scatters) {
    if (!scatters || stride_of(loop, dim, INDEXING_BASE) != 0)
        return true;
    for (int other = 0; other < loop->ndim; other++)
        if (other != dim && loop->dims[other].size > 1 && !stride_of(loop, other, INDEXING_BASE))
            return false;
    return true;
}

/* A dimension other than the first along which `operand` is contiguous and the indices stay the
 * same; 0 if there is none. */
static int contiguous_dim(const struct loop *loop, int operand, bool scatters) {
    const int width = dtype_width(loop->dtypes[operand]);
    for (int dim = 1; dim < loop->ndim; dim++)
        if (stride_of(loop, dim, operand) == width && !indices_vary(loop, dim) &&
            may_reorder(loop, dim, scatters))
            return dim;
    return 0;
}

/* A dimension outside `place` that is far longer than the one there: the innermost that makes a
 * good loop, or else the longest. It is 0 if there is none. */
static int longer_dim(const struct loop *loop, int place, bool scatters) {
    int best = 0;
    int64_t size = INDEX_LONGER_DIM_FACTOR * loop->dims[place].size - 1;
    for (int dim = place + 1; dim < loop->ndim && (!best || size < INDEX_LONG_DIM_STEPS); dim++) {
        if (loop->dims[dim].size > size && may_reorder(loop, dim, scatters)) {
            best = dim;
            size = loop->dims[dim].size;
        }
    }
    return best;
}

/* Whether each row has a single index, and is one contiguous copy or fill. */
static bool has_runs(const struct loop *loop) {
    const int width = dtype_width(loop->dtypes[INDEXING_BASE]);
    const int64_t dense = stride_of(loop, 0, INDEXING_DENSE);
    return !indices_vary(loop, 0) && stride_of(loop, 0, INDEXING_BASE) == width &&
           (dense == dtype_width(loop->dtypes[INDEXING_DENSE]) ||
            (dense == 0 && loop->dims[0].size * width >= QUAD_BYTES));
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

/* The arguments for run_in_strips(): `dim` moves to `place`, and is taken `strip` steps at a
 * time. */
struct reordering {
    int dim, place;
    int64_t strip; /* 0 leaves the loop as it is */
};

/* How many steps along `dim` touch no more memory than the nearest cache can keep. */
static int64_t strip_for(const struct loop *loop, int dim) {
    int64_t bytes = 1;
    for (int i = 0; i < loop->operands; i++)
        bytes += min64(abs64(stride_of(loop, dim, i)), CACHE_LINE);
    return INDEX_STRIP_BYTES / bytes;
}

/* The loop is in the memory order of the operand that is written, so the one that is read may be
 * strided along the rows. If it is contiguous along another dimension, bringing that one inward
 * turns the planes into transpositions. */
static struct reordering for_transposition(const struct indexing *indexing, const struct loop *loop,
                                           bool scatters) {
    const int read = scatters ? INDEXING_DENSE : INDEXING_BASE;
    const int width = dtype_width(loop->dtypes[read]);
    const bool varies = indices_vary(loop, 0);
    const int64_t step = varies ? indexing->axes[0].stride : stride_of(loop, 0, read);
    const int dim = abs64(step) > width ? contiguous_dim(loop, read, scatters) : 0;
    const int64_t size = loop->dims[dim].size, cols = loop->dims[0].size;
    if (dim == 0 || size * cols < INDEX_TRANSPOSED_PLANE_LEAST_ELEMENTS ||
        (varies && (scatters || size * width < QUAD_BYTES)))
        return (struct reordering){0};
    return (struct reordering){dim, varies ? 0 : 1, size};
}

/* A scatter's loop is in the memory order of its base. But with an index for each element,
 * reading the index is more traffic than writing the base. So if the index is strided, the
 * dimension along which it is contiguous becomes the first. The base is then written out of
 * order, which is allowed only if the cache holds the lines that one row of the index reaches. */
static struct reordering for_index_order(const struct indexing *indexing, const struct loop *loop) {
    const int width = dtype_width(loop->dtypes[INDEXING_FIRST_INDEX]);
    if (abs64(stride_of(loop, 0, INDEXING_FIRST_INDEX)) <= width)
        return (struct reordering){0};
    for (int dim = 1; dim < loop->ndim; dim++) {
        const bool is_along_axis = stride_of(loop, dim, INDEXING_BASE) == 0;
        const int64_t lines = is_along_axis ? indexing->axes[0].size : loop->dims[dim].size;
        if (stride_of(loop, dim, INDEXING_FIRST_INDEX) == width &&
            lines <= INDEX_REVISITED_MOST_LINES &&
            (loop->ndim == 2 || loop->dims[dim].size >= MOVE_SHORT_ROW_ELEMENTS) &&
            may_reorder(loop, dim, true))
            return (struct reordering){dim, 0, loop->dims[dim].size};
    }
    return (struct reordering){0};
}

/* Whether `rows` runs of `bytes` each are too little to repay the setting up of a kernel. */
static bool are_few_runs(int64_t rows, int64_t bytes) {
    return rows < INDEX_FEW_RUNS_ROWS ? bytes < INDEX_LONG_RUN_BYTES
                                      : rows < INDEX_FEW_SHORT_RUNS_ROWS && bytes <= CACHE_LINE;
}

/* Replaces an inner dimension that is too short, or cuts rows so long that they would push the
 * cache lines which the next row needs out of the cache. */
static struct reordering for_long_loops(const struct indexing *indexing, const struct loop *loop,
                                        bool scatters) {
    const int64_t cols = loop->dims[0].size, rows = loop->dims[1].size;
    const bool are_runs = has_runs(loop);
    /* Many short rows with an index for each element are still best taken in memory order, if a
     * kernel can take them all in one call: by_index.c for int64 indices, or tiles.c with one
     * list of offsets for all rows. */
    const bool streams = rows >= INDEX_LONG_DIM_STEPS && indices_vary(loop, 0) &&
                         (indices_vary(loop, 1) ? loop->dtypes[INDEXING_FIRST_INDEX] == OPSIFT_INT64
                                                : offsets_repeat(loop));
    int dim =
        cols < MOVE_SHORT_ROW_ELEMENTS && !are_runs && !streams ? longer_dim(loop, 0, scatters) : 0;
    if (dim > 0)
        return (struct reordering){dim, 0, strip_for(loop, dim)};
    const int64_t bytes = cols * dtype_width(loop->dtypes[INDEXING_BASE]);
    if (are_runs ? are_few_runs(rows, bytes) : rows * cols < INDEX_SMALL_PLANE_ELEMENTS)
        dim = longer_dim(loop, 1, scatters);
    if (dim > 0)
        return (struct reordering){dim, 1, strip_for(loop, dim)};
    if (cols > INDEX_STRIP_COLS && rows_share_lines(indexing, loop) &&
        may_reorder(loop, 0, scatters))
        return (struct reordering){0, 0, INDEX_STRIP_COLS};
    return (struct reordering){0};
}

void run_in_best_order(const struct indexing *indexing, struct loop *loop, bool scatters,
                       loop_task *task, void *argument, struct room room) {
    struct reordering plan = {0};
    if (!loop->is_serial && loop->dims[0].size < loop->count) {
        if (scatters)
            plan = for_index_order(indexing, loop);
        if (!plan.strip)
            plan = for_transposition(indexing, loop, scatters);
        if (!plan.strip)
            plan = for_long_loops(indexing, loop, scatters);
    }
    if (plan.strip)
        run_in_strips(loop, plan.dim, plan.place, plan.strip, task, argument, room);
    else
        task(loop, argument, room);
}
