/* What operators ask of a device: a table of kernels, each a whole algorithm.
 *
 * Arguments have been checked, and a job has at least one element. A kernel takes all its scratch
 * before its first store, so that running out of memory leaves the outputs as they were. Those
 * that copy, blend, join, gather and scatter take only workspace, and so never run out.
 *
 * A loop is too large to copy on a small stack, so a kernel may overwrite one that is not const. */
#ifndef OPSIFT_DEVICE_H
#define OPSIFT_DEVICE_H

#include "core/call.h"
#include "core/loop.h"
#include "core/rank.h"

enum { COPY_TO, COPY_FROM };
enum { WHERE_OUT, WHERE_CONDITION, WHERE_TRUE, WHERE_FALSE };

/* A matrix of elements, with strides in bytes. */
struct plane {
    char *data;
    int64_t row_stride, col_stride;
    opsift_dtype dtype;
};

enum { MOST_COPIES = 256 };

/* Copies that differ only in where their operands are. Their targets do not overlap. */
struct copies {
    struct loop loop;
    int64_t count;
    char *data[MOST_COPIES][2];
};

INLINE void aim_at_copy(struct loop *loop, const struct copies *copies, int64_t i) {
    loop->data[COPY_TO] = copies->data[i][COPY_TO];
    loop->data[COPY_FROM] = copies->data[i][COPY_FROM];
}

/* One of the many rectangles that a join copies. */
struct piece {
    struct plane from; /* NULL data stands for the join's padding */
    int64_t offset;    /* of its row 0 in the output, in bytes */
    int64_t first_row, rows, cols;
};

struct join {
    struct plane to;
    struct piece *pieces; /* in CPU memory; they do not overlap in the output */
    int64_t piece_count;
    int64_t count;       /* of elements in all pieces */
    int64_t shared_rows; /* if the pieces lie side by side within the same rows; else 0 */
    /* One element in CPU memory, or NULL. In shared rows it may also be stored above and below a
     * piece. */
    const void *padding;
};

/* Which elements of a mask are nonzero, as they were when it was scanned. */
struct mask_snapshot {
    int64_t length; /* of the mask */
    int64_t count;  /* of its nonzero elements */
    void *state;    /* the device's own, in scratch */
};

enum { INDEXING_DENSE, INDEXING_BASE, INDEXING_FIRST_INDEX };
enum { MAX_INDICES = LOOP_OPERANDS - INDEXING_FIRST_INDEX };

/* A dimension that an index tensor selects from. Indices are int32 or int64, within
 * [lowest, size); negative ones count from the end. */
struct axis {
    int64_t lowest, size;
    int64_t stride; /* in bytes */
};

/* At each position of the loop, an element moves between the dense operand and the base operand
 * displaced by every index along its axis. An index out of range acts as 0. */
struct indexing {
    struct loop loop;
    struct axis axes[MAX_INDICES];
    /* If not NULL, the one axis counts the positions of this loop, whose strides apply. */
    const struct loop *flattened;
};

#define MOST_FLATTENED ((int64_t)1 << 50)

/* The items of the base that a scanned mask picks pair with consecutive items of the dense operand.
 * An item is all of `rest`, whose operands are those of an indexing. */
struct masking {
    const struct mask_snapshot *snapshot;
    struct loop items; /* the base along the mask's dimensions, in row-major order */
    struct loop rest;
    int64_t dense_stride; /* from one item to the next, in bytes */
};

enum { LINES_INPUT, LINES_VALUES, LINES_INDICES };

/* The lines of an input along one dimension, and the matching lines of its outputs. */
struct lines {
    struct loop starts; /* it lacks LINES_INDICES if they are not wanted */
    int64_t length;     /* of an input line */
    int64_t strides[3]; /* along the lines, in bytes */
};

/* The first `k` entries of the stable sort of each line. */
struct sorting {
    int64_t k;
    bool descending;
    bool in_input_order;
    bool skips_values; /* that operand is a stand-in */
};

/* One line against two bounds, which are elements in CPU memory. */
struct sieve_query {
    const void *low, *high;
    int64_t counts[OPSIFT_SIEVE_COUNTS];
    char *between; /* dense, in scratch */
};

/* The rows of a dense matrix, sorted unless only neighbours are to merge, fall into runs of equal
 * ones. */
struct uniqueness {
    const char *data;
    opsift_dtype dtype;
    int64_t rows, cols;
    bool is_consecutive, wants_inverse;
    int64_t count; /* of runs, once they are found */
    void *state;   /* the device's own, in scratch */
};

/* Dense outputs; all but the values may be NULL. */
struct unique_outputs {
    char *values, *inverse, *counts;
};

/* It sets `*met_bad_index` if it did, or cannot tell. */
typedef opsift_status indexing_kernel(struct call *call, struct indexing *indexing,
                                      bool *met_bad_index);

/* The kernels that depend on the order of elements. */
struct order_kernels {
    opsift_status (*select)(struct call *call, struct lines *lines, const struct rank_rule *rule);
    /* The line has no outputs: its results go into `sieve_query`. */
    opsift_status (*sieve)(struct call *call, const struct lines *line,
                           struct sieve_query *sieve_query);
    opsift_status (*sort)(struct call *call, struct lines *lines, const struct sorting *sorting);
    opsift_status (*find_unique)(struct call *call, struct uniqueness *uniqueness);
    opsift_status (*store_unique)(struct call *call, const struct uniqueness *uniqueness,
                                  const struct unique_outputs *outputs);
};

struct kernels {
    /* Casts as well. */
    opsift_status (*copy)(struct call *call, struct loop *loop);
    opsift_status (*copy_each)(struct call *call, struct copies *copies);
    /* Casts both choices to the output's dtype. The condition is one byte wide. */
    opsift_status (*where)(struct call *call, struct loop *loop);
    opsift_status (*join)(struct call *call, const struct join *join);

    /* Stores the count as an int64 on the device. */
    opsift_status (*count_nonzero)(struct call *call, const struct loop *mask, void *count);
    /* The loop is in row-major order. */
    opsift_status (*snapshot_mask)(struct call *call, const struct loop *mask,
                                   struct mask_snapshot *snapshot);
    /* Stores a row of coordinates in `mask` for each nonzero element. */
    opsift_status (*nonzero)(struct call *call, const struct mask_snapshot *snapshot,
                             const struct view *mask, const struct plane *out);

    /* From base to dense, and back. */
    opsift_status (*masked_gather)(struct call *call, struct masking *masking);
    opsift_status (*masked_scatter)(struct call *call, struct masking *masking);

    /* Sets `*bad` to the first index outside `axis`, and otherwise leaves `*found` false. */
    opsift_status (*find_bad_index)(struct call *call, struct loop *index, const struct axis *axis,
                                    bool *found, int64_t *bad);
    indexing_kernel *gather;  /* from base to dense */
    indexing_kernel *scatter; /* and back; of the positions that meet, the last one wins */
    /* The device keeps no order among positions, so the dense operand must be one element. */
    bool scatters_one_value;

    struct order_kernels order;
};

const struct kernels *kernels_for(const struct call *call) PRIVATE(kernels_for);

/* For the entries that a device may lack: `sieve` and those of unique. */
#define REQUIRE_KERNEL(call, entry)                                                                \
    TRY(kernels_for(call)->entry ? OPSIFT_OK : FAIL(call, UNSUPPORTED, "it runs only on the CPU"))

#endif
