/* The interface between operators and devices: a table of kernels, each a whole algorithm.
 *
 * An operator (src/ops/) checks its arguments, allocates its outputs, describes the work in one of
 * the structs below, and calls an entry of `kernels_for(call)`. It does not know which device that
 * is. The CPU fills in the table in cpu/table.c, and CUDA in cuda/table.c.
 *
 * A kernel may rely on this:
 * - The arguments are valid, except that indices may be out of range.
 * - There is at least one element to work on.
 * - It may overwrite any loop that is not const. A loop is too large to copy on a small stack.
 *
 * A kernel must promise this:
 * - It takes all its scratch before it first stores to an output, so that running out of memory
 *   leaves the outputs as they were.
 * - If it copies, joins, gathers, scatters or is `where`, it takes no scratch at all, but only
 *   workspace, which is never refused (core/call.h). Operators call these after other stores.
 *
 * All strides here are in bytes, and all data is on the call's device unless a comment says that it
 * is in host memory. */
#ifndef OPSIFT_DEVICE_H
#define OPSIFT_DEVICE_H

#include "core/call.h"
#include "core/loop.h"
#include "core/rank.h"

/* Copying and joining ---------------------------------------------------------------------------*/

/* The places of the operands in the loops of `copy` and `where`. */
enum { COPY_TO, COPY_FROM };
enum { WHERE_OUT, WHERE_CONDITION, WHERE_TRUE, WHERE_FALSE };

/* A strided matrix. Its sizes are given separately. */
struct plane {
    char *data;
    int64_t row_stride, col_stride;
    opsift_dtype dtype;
};

enum { MOST_COPIES = 256 };

/* A batch of copies with the same sizes, strides and dtypes, whose targets do not overlap. */
struct copies {
    struct loop loop; /* what they have in common */
    int64_t count;
    char *data[MOST_COPIES][2]; /* the addresses of each, by COPY_TO and COPY_FROM */
};

/* Turns `loop`, a copy of `copies->loop`, into the loop of copy `i`. */
INLINE void point_loop_at_copy(struct loop *loop, const struct copies *copies, int64_t i) {
    loop->data[COPY_TO] = copies->data[i][COPY_TO];
    loop->data[COPY_FROM] = copies->data[i][COPY_FROM];
}

/* A rectangle of `rows` x `cols` elements that a join copies. Its element (r, c) goes to
 *
 *     to.data + offset + (first_row + r) * to.row_stride + c * to.col_stride
 */
struct piece {
    struct plane from; /* if its data is NULL, the rectangle is filled with the join's padding */
    int64_t offset;
    int64_t first_row, rows, cols;
};

/* Many rectangles that go into one output, as for cat, stack, padding and packing. */
struct join {
    struct plane to;
    struct piece *pieces; /* in host memory; they do not overlap in the output */
    int64_t piece_count;
    int64_t count; /* of the elements in all pieces */
    /* If the pieces lie side by side within the same rows of the output, the number of those rows.
     * Otherwise 0. */
    int64_t shared_rows;
    /* One element in host memory, or NULL. With both padding and shared rows, the rows above and
     * below each piece are to hold padding in the end, so a kernel may store it there too. */
    const void *padding;
};

/* Indices and masks -----------------------------------------------------------------------------*/

/* The places of the operands in the loop of a gather or scatter. The base is the tensor that is
 * indexed. The dense operand is walked in step with the indices: it is the output of a gather and
 * the source of a scatter, and may have any strides.
 *
 *     gather:  dense[i] = base[index[i]]
 *     scatter: base[index[i]] = dense[i]
 */
enum { INDEXING_DENSE, INDEXING_BASE, INDEXING_FIRST_INDEX };
enum { MAX_INDICES = LOOP_OPERANDS - INDEXING_FIRST_INDEX };

/* The dimension of the base that one index tensor chooses along. Its indices are int32 or int64,
 * and are valid within [lowest, size). Negative ones count from the end. */
struct axis {
    int64_t lowest, size;
    int64_t stride;
};

/* At each position of the loop, one element moves between the dense operand and the address
 *
 *     base + index[0] * axes[0].stride + index[1] * axes[1].stride + ...
 *
 * where `base` and each `index` are the loop's operands at that position. A kernel treats an index
 * that is out of range as 0, so that it never leaves the base. */
struct indexing {
    struct loop loop;
    struct axis axes[MAX_INDICES];
    /* NULL except for `take` from a base that one stride cannot walk. Then there is one axis, an
     * index is a position in this loop over the base, and the loop's strides give its address. */
    const struct loop *flattened;
    const struct combination *combination; /* NULL except for a scatter that accumulates */
};

/* A `flattened` base has at most this many elements, and spans at most this many bytes. */
#define MOST_FLATTENED ((int64_t)1 << 50)

/* On success `*met_bad_index` says whether the operator should look for an index that is out of
 * range: because the kernel met one, or because it cannot tell. */
typedef opsift_status indexing_kernel(struct call *call, struct indexing *indexing,
                                      bool *met_bad_index);

/* A record of which elements of a mask are nonzero. Later kernels read this and not the mask, so
 * they pick exactly `count` items even if the mask changes meanwhile. */
struct mask_snapshot {
    int64_t length; /* of the mask */
    int64_t count;  /* of its nonzero elements */
    void *state;    /* in scratch, in a form that the device chooses, such as a bitmap */
};

/* A gather or scatter through a mask. Each element of the mask stands for an item of the base, and
 * the n-th item that is picked moves to or from item n of the dense operand. For x[mask], with x of
 * shape (5, 3) and a mask of shape (5), `items` walks the 5 rows and `rest` the 3 columns. */
struct compaction {
    const struct mask_snapshot *snapshot;
    struct loop items;    /* the base along the mask's dimensions, in row-major order */
    struct loop rest;     /* the elements of one item, in INDEXING_DENSE and INDEXING_BASE */
    int64_t dense_stride; /* from one item of the dense operand to the next */
};

/* Ordering --------------------------------------------------------------------------------------*/

/* The places of the operands in `struct lines`. */
enum { LINES_INPUT, LINES_VALUES, LINES_INDICES };

/* A line is the vector of elements along the dimension that is ordered, such as a row of a matrix
 * for dim = 1. Each line of the input has a matching line in each output. */
struct lines {
    /* Walks the first elements of all lines. It has no LINES_INDICES if none are wanted. */
    struct loop starts;
    int64_t length;     /* of a line of the input */
    int64_t strides[3]; /* along the lines of each operand */
};

/* Asks for the first `k` entries of the stable sort of each line, and their indices. */
struct sorting {
    int64_t k;
    bool descending;
    bool in_input_order; /* store those entries by rising index, and not sorted */
    bool skips_values;   /* store only indices: LINES_VALUES is a placeholder */
    bool skips_indices;  /* store only values, for a whole sort: there is no LINES_INDICES */
};

/* Compares the elements of one line with two bounds, as opsift_sieve() describes. */
struct sieve_query {
    const void *low, *high;              /* one element each, in host memory */
    int64_t counts[OPSIFT_SIEVE_COUNTS]; /* set by the kernel */
    char *between; /* set by the kernel: the elements between the bounds, contiguous in scratch */
};

/* Groups the rows of a contiguous matrix into runs of equal rows. They are sorted first, unless
 * `is_consecutive`. Unique elements are the case of one column. */
struct unique_rows {
    const char *data;
    opsift_dtype dtype;
    int64_t rows, cols;
    bool is_consecutive, wants_inverse, wants_counts;
    int64_t count; /* set by `find_unique`: the number of runs */
    void *state;   /* set by `find_unique`: what `store_unique` needs, in scratch */
};

/* They are contiguous. `inverse` and `counts` are int64, and NULL if they are not wanted. */
struct unique_outputs {
    char *values, *inverse, *counts;
};

/* A NaN is the extreme of its line in both directions. */
enum extreme { SMALLEST, LARGEST };

/* What an output gets of each line's first extreme: its value, or its int64 index. */
struct extreme_output {
    enum extreme extreme;
    bool is_index;
};

/* Finds the place of each value among a row of boundaries, as opsift_searchsorted() describes. The
 * values are divided evenly among the rows, in order. */
struct boundary_search {
    const struct loop *values; /* in row-major order */
    const char *boundaries;    /* a contiguous matrix */
    const char *sorter;        /* NULL, or a matrix of int64 like it */
    opsift_dtype dtype;        /* of the boundaries */
    int64_t rows, length;      /* the length may be 0 */
    bool values_fit;           /* `dtype` holds each of them exactly */
    bool right;
    char *out; /* contiguous */
    int out_width;
};

/* Finds which elements are members of a set. */
struct membership {
    struct loop elements; /* in row-major order */
    const char *members;  /* contiguous, and of the elements' dtype; they may repeat */
    int64_t member_count; /* it may be 0 */
    bool invert;
    char *out; /* contiguous bools */
};

/* The kernels that compare elements. The CPU has a set for each width of element. */
struct order_kernels {
    /* Stores the `rule->count` order statistics of each line along its output line. */
    opsift_status (*select)(struct call *call, struct lines *lines, const struct rank_rule *rule);
    /* There is one line, whose outputs are placeholders: the results go into `sieve_query`. */
    opsift_status (*sieve)(struct call *call, const struct lines *line,
                           struct sieve_query *sieve_query);
    opsift_status (*sort)(struct call *call, struct lines *lines, const struct sorting *sorting);
    /* Two steps, because the operator must know the count before it can allocate the outputs. */
    opsift_status (*find_unique)(struct call *call, struct unique_rows *unique_rows);
    opsift_status (*store_unique)(struct call *call, const struct unique_rows *unique_rows,
                                  const struct unique_outputs *outputs);
    /* `outputs` describes the one or two operands of `lines` that follow the input. */
    opsift_status (*extremes)(struct call *call, struct lines *lines,
                              const struct extreme_output *outputs);
    /* Stores the last extreme up to each position of each line, and its index. */
    opsift_status (*running_extremes)(struct call *call, struct lines *lines, enum extreme extreme);
    /* Stores the one element of each line that opsift_mode() describes, and its index. */
    opsift_status (*mode)(struct call *call, struct lines *lines);
    opsift_status (*search)(struct call *call, const struct boundary_search *search);
    opsift_status (*test_membership)(struct call *call, const struct membership *membership);
};

/* Repeating -------------------------------------------------------------------------------------*/

/* A total from here on only says that it is too large for any tensor. */
#define TOO_LARGE_TOTAL ((int64_t)1 << 52)

/* A contiguous vector of int32 or int64, and what `survey` finds out about it. */
struct survey {
    const char *data;
    int width;
    int64_t length;
    int64_t lowest, highest;
    int64_t total; /* it means nothing if `lowest` is negative */
    void *state;   /* what `repeat` needs, in scratch */
};

/* Stores each item as often as its count says. The counts apply anew to each row of items. */
struct repetition {
    const struct survey *counts;
    const char *items; /* contiguous; NULL stands for one row of the integers from 0 */
    int64_t rows, item_bytes;
    char *out; /* contiguous */
};

/* Histograms ------------------------------------------------------------------------------------*/

/* The places of the operands in a histogram's loop. There may be no weights. */
enum { HISTOGRAM_INPUT, HISTOGRAM_WEIGHTS };

enum { MOST_BINS = 1 << 30 };

/* How an element finds its bin. Floats do so in float32 unless they are float64. */
enum bin_rule {
    BIN_IS_VALUE,
    BIN_BY_SCALING, /* (element - low) * bins / (high - low), rounded down */
    BIN_BY_EDGES,   /* the last edge that is not above the element */
    /* The same, but only the edge that scaling gives and its two neighbours are looked at. If all
     * three are above the element, it is the one before them. */
    BIN_BY_NEARBY_EDGES
};

struct histogram {
    struct loop items; /* in the order in which the weights are to be added */
    enum bin_rule rule;
    int64_t bins;
    double low, high;         /* a float outside them is in no bin, and `high` is in the last */
    const char *edges;        /* NULL, or bins + 1 in the input's dtype, contiguous in scratch */
    char *totals;             /* one for each bin, contiguous and aligned */
    opsift_dtype total_dtype; /* int64 for counts, or the float32 or float64 that sums weights */
};

/* Accumulation ----------------------------------------------------------------------------------*/

enum combine_op { COMBINE_ADD, COMBINE_ADD_SCALED, COMBINE_MULTIPLY, COMBINE_MAX, COMBINE_MIN };

/* How a scatter combines a value of the dense operand with a cell, which is an element of the base.
 * opsift.h has the rules of the arithmetic. The loop of such a scatter is never serial. */
struct combination {
    enum combine_op op;
    char scale[MAX_WIDTH]; /* for COMBINE_ADD_SCALED: each value's factor, in the cells' dtype */
};

/* The dtype that the cells must have for values of `dtype`. */
INLINE opsift_dtype cell_dtype(enum combine_op op, opsift_dtype dtype) {
    if (op == COMBINE_MAX || op == COMBINE_MIN)
        return dtype;
    if (dtype == OPSIFT_FLOAT16 || dtype == OPSIFT_BFLOAT16)
        return OPSIFT_FLOAT32;
    return dtype == OPSIFT_COMPLEX32 ? OPSIFT_COMPLEX64 : dtype;
}

/* The places of the operands in the loop of `divide_by_counts`. */
enum { MEANS_CELLS, MEANS_COUNTS };

/* Counts ----------------------------------------------------------------------------------------*/

/* The places of the operands in the loop over the results. */
enum { NONZERO_INPUT, NONZERO_OUT };

/* A count is stored as an int64, and the other answers as a byte. */
enum nonzero_question { COUNT_NONZERO, ANY_NONZERO, ALL_NONZERO };

struct nonzero_reduction {
    enum nonzero_question question;
    struct loop results;  /* walks each result and its first element */
    struct loop elements; /* walks the elements of the first result */
};

/* What a device supports and prefers ------------------------------------------------------------*/

/* What a device may lack. An operator asks `check_feature` before it writes anything. A device
 * that refuses a feature may leave the kernels that only it uses NULL. */
enum feature {
    FEATURE_SIEVE,
    FEATURE_UNIQUE,
    FEATURE_EXTREMES,
    FEATURE_MODE,
    FEATURE_COUNTING, /* histograms, and counts along dimensions */
    FEATURE_SEARCH,
    FEATURE_CUMSUM,
    FEATURE_REPEAT,
    FEATURE_ACCUMULATE,
    /* A scatter of more than one value. Where indices repeat, the last value must win, and that
     * takes a device which keeps the order of its stores. */
    FEATURE_SCATTER_MANY_VALUES
};

/* The sizes of an index_fill. */
struct slice_fill {
    int64_t elements;     /* in the whole output */
    int64_t slices;       /* along the indexed dimension */
    int64_t indices;      /* how many of them are filled, counting repeats */
    int64_t slice_stride; /* from one to the next, not negative */
    int width;            /* of an element, in bytes */
    bool in_place;
};

/* Where an operator has two ways to the same result, the device says which is faster. */
struct cost_model {
    /* Whether to turn the indices into a mask for one `where`, or else to copy and `scatter`. */
    bool (*prefers_fill_by_mask)(const struct slice_fill *fill);
    /* Evenly spaced rectangles of one shape can be pieces of a `join`, or together one `copy`.
     * Returns from how many on the copy is faster, or INT64_MAX. Each has at most `rows` rows. */
    int64_t (*fewest_pieces_for_copy)(int64_t rows, int64_t row_bytes);
    /* Whether to `repeat` the slices' numbers and `gather` by those, or else to `repeat` the items.
     * A device without FEATURE_REPEAT may leave it NULL. */
    bool (*prefers_repeat_by_index)(const struct repetition *repetition);
    /* A bad index must leave the target of an accumulation as it was. Returns whether to work on a
     * copy of the target, or else to check the indices first. Only FEATURE_ACCUMULATE needs it. */
    bool (*prefers_copy_to_check)(int64_t target_bytes, int64_t index_bytes);
};

/* The table -------------------------------------------------------------------------------------*/

struct kernels {
    /* Copies COPY_FROM to COPY_TO, and casts it if their dtypes differ. */
    opsift_status (*copy)(struct call *call, struct loop *loop);
    opsift_status (*copy_each)(struct call *call, struct copies *copies);
    /* Casts both choices to the output's dtype. The condition is one byte wide. */
    opsift_status (*where)(struct call *call, struct loop *loop);
    opsift_status (*join)(struct call *call, const struct join *join);

    /* Stores the count as an int64. */
    opsift_status (*count_nonzero)(struct call *call, const struct loop *mask, void *count);
    /* The loop is in row-major order. `snapshot` arrives with its length. */
    opsift_status (*snapshot_mask)(struct call *call, const struct loop *mask,
                                   struct mask_snapshot *snapshot);
    /* Stores a row of int64 coordinates for each nonzero element. `mask` gives the shape. */
    opsift_status (*nonzero)(struct call *call, const struct mask_snapshot *snapshot,
                             const struct view *mask, const struct plane *out);
    opsift_status (*masked_gather)(struct call *call, struct compaction *compaction);
    opsift_status (*masked_scatter)(struct call *call, struct compaction *compaction);

    /* If an index is out of range for `axis`, sets `*found`, and sets `*bad` to the first such
     * index. Otherwise it changes neither. If the context defers checks, a device may instead queue
     * a check that asserts. */
    opsift_status (*find_bad_index)(struct call *call, struct loop *index, const struct axis *axis,
                                    bool *found, int64_t *bad);
    indexing_kernel *gather;
    /* If several positions of the loop store to the same element, the last one wins. With a
     * combination, the element takes all their values in that order. */
    indexing_kernel *scatter;
    /* Turns sums into means, and rounds integers down. The cells are those of COMBINE_ADD, but not
     * bools. The counts are int32 or int64, and 0 acts as 1. It takes no scratch. */
    opsift_status (*divide_by_counts)(struct call *call, struct loop *loop);

    /* Stores the running sums of each line in LINES_VALUES, which may be the input. Neither is
     * complex. The input has the same dtype, unless the sums are float32 or float64 or both are
     * integers. It takes no scratch. */
    opsift_status (*cumsum)(struct call *call, struct lines *lines);
    opsift_status (*survey)(struct call *call, struct survey *survey);
    opsift_status (*repeat)(struct call *call, const struct repetition *repetition);
    /* Stores a row of `classes` int64 for each label, contiguously. */
    opsift_status (*one_hot)(struct call *call, const struct survey *labels, int64_t classes,
                             char *out);

    struct order_kernels order;

    /* Stores the totals. */
    opsift_status (*histogram)(struct call *call, const struct histogram *histogram);
    /* Finds the largest of a vector of integers, with their bits read as unsigned. `bins` arrives
     * as the fewest that are wanted. It may count on the way: `totals` then has enough bins, in
     * scratch, and is otherwise NULL. */
    opsift_status (*survey_bins)(struct call *call, struct histogram *histogram, uint64_t *largest);
    opsift_status (*reduce_nonzero)(struct call *call, const struct nonzero_reduction *reduction);

    /* Fails with OPSIFT_ERROR_UNSUPPORTED if the device lacks the feature that `operand` needs. */
    opsift_status (*check_feature)(const struct call *call, enum feature feature,
                                   const struct view *operand);
    /* Waits for the work that has been queued on the call's stream. */
    opsift_status (*synchronize)(const struct call *call);
    struct cost_model costs;
};

/* Starts a call of the operator `name`, which call_end() ends. `context` may be NULL. */
void call_begin(struct call *call, const opsift_context *context, const char *name)
    PRIVATE(call_begin);

/* The table of the call's device, which its first input has settled. */
const struct kernels *kernels_for(const struct call *call) PRIVATE(kernels_for);

#endif
