/* The arguments of the kernels that move data. The host and the kernels both include this file.
 *
 * A kernel takes one struct, by value. Tables travel in it too, so nothing is ever uploaded, and a
 * CUDA graph that captures a launch holds all that the launch needs. */
#ifndef OPSIFT_CUDA_JOBS_H
#define OPSIFT_CUDA_JOBS_H

#include "core/dtype.h"

enum { WARP = 32, BLOCK = 256, LARGEST_BLOCK = 512 };

/* A thread starts this many loads before it waits for the first. */
enum { BATCH = 4, TILE = BLOCK * BATCH };

/* One element, or several that one instruction moves. The unused bytes are zero. */
struct __attribute__((aligned(MAX_WIDTH))) unit {
    uint32_t words[4];
};

/* A number with its reciprocal, so that a kernel can divide by multiplying. */
struct divisor {
    uint64_t value, reciprocal; /* (2^64 - 1) / value */
};

enum { SPACE_DIMS = 24, SPACE_OPERANDS = 6 };

/* A loop, as a kernel sees it. */
struct space {
    int64_t count;
    int ndim;
    char *data[SPACE_OPERANDS];
    struct space_dim {
        struct divisor size;
        int64_t strides[SPACE_OPERANDS];
    } dims[SPACE_DIMS];
};

/* An operand that is read. If it is a value from the host, its data in the space is NULL. */
struct source {
    struct unit value; /* repeated to fill the unit */
    opsift_dtype dtype;
    bool repeats; /* one element serves all the lanes of a unit */
};

enum { MAP_OUT, MAP_CONDITION, MAP_TRUE, MAP_FALSE, MAP_OPERANDS };

struct map_job {
    struct space space;
    struct source condition, if_true, if_false;
    opsift_dtype dtype;
};

struct join_head {
    struct unit padding;
    int64_t row_stride, col_stride, tiles;
    opsift_dtype dtype;
    int piece_count;
};

struct join_piece {
    char *to;
    const char *from; /* NULL for the padding */
    int64_t row_stride, col_stride;
    struct divisor cols;
    int64_t count, first_tile;
    opsift_dtype dtype;
    int width; /* of what one position moves */
};

/* A large argument makes a launch slower, so there are two sizes. */
enum { FEW_PIECES = 32, MANY_PIECES = 448 };

struct short_join_job {
    struct join_head head;
    struct join_piece pieces[FEW_PIECES];
};

struct long_join_job {
    struct join_head head;
    struct join_piece pieces[MANY_PIECES];
};

/* Each thread of a block has one word of a tile's bits. */
enum { MASK_TILE = BLOCK * 32 };

struct bitmap {
    uint32_t *words;
    int64_t *starts; /* how many bits are set before each tile, and then in all */
    int64_t tiles;
};

struct snapshot_job {
    struct space space;
    struct bitmap bitmap;
    opsift_dtype dtype;
    bool is_dense; /* and aligned to a unit */
};

struct sum_job {
    struct bitmap bitmap;
    int64_t *total;
};

struct nonzero_job {
    struct bitmap bitmap;
    char *out;
    int64_t row_stride, col_stride;
    int ndim;
    struct divisor shape[OPSIFT_MAX_DIMS];
};

enum { DENSE, BASE, FIRST_INDEX, MOST_INDICES = SPACE_OPERANDS - FIRST_INDEX };

struct masking_job {
    struct bitmap bitmap;
    struct space items, rest;
    struct source dense;
    struct divisor item_size;
    int64_t dense_stride;
    int64_t parts; /* blocks that share a tile */
    int width;
    bool scatters, items_are_inner;
};

struct index_axis {
    int64_t lowest, size, stride;
    int width;
};

struct indexing_job {
    struct space space;
    struct source dense;
    struct index_axis axes[MOST_INDICES];
    int axis_count, width;
    bool scatters, asserts;
};

struct index_check_job {
    struct space space;
    struct index_axis axis;
    uint64_t *first_bad; /* a position; NULL asserts that there is none */
};

#endif
