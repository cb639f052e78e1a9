/* The tuning constants of the code that launches kernels. Those that the kernels share with it are
 * in jobs.h and order_jobs.h. None has been timed on a GPU. */
#ifndef OPSIFT_CUDA_TUNING_H
#define OPSIFT_CUDA_TUNING_H

#include "cuda/jobs.h"

enum {
    /* Enough to keep every GPU busy, and far below the limit of a grid. */
    CUDA_MOST_BLOCKS = 1 << 20,
    /* Inner lines that do not divide into 16-byte units need a second launch for their ends. For
     * shorter lines than this, one launch by single elements is cheaper. */
    CUDA_MAP_SHORTEST_SPLIT_ELEMENTS = 4096,
    /* Blocks that share a tile of a mask each list its set bits again, so each should have several
     * batches to move. */
    CUDA_MASKING_POSITIONS_PER_BLOCK = 8 * TILE
};

/* Selection and topk. */
enum {
    /* From this length on, rounds of sampling and sieving spread a line over many blocks. */
    CUDA_SELECT_LONG_LINE_ELEMENTS = 1 << 15,
    /* The rounds go on until one block has at most this many entries to finish with. */
    CUDA_SELECT_MOST_CANDIDATES = 1 << 16,
    /* The size of a sample is the square of these, and must be a multiple of any batch. A larger
     * sample takes one block longer to search, and leaves fewer candidates. */
    CUDA_SELECT_SMALL_SAMPLE_ROOT = 64,
    CUDA_SELECT_LARGE_SAMPLE_ROOT = 128,
    CUDA_SELECT_LARGE_SAMPLE_FROM_ENTRIES = 1 << 21,
    /* The room for candidates beyond their expected number, in eighths of it. */
    CUDA_SELECT_SPARE_EIGHTHS = 3,
    /* The blocks that sieve all lines together: a few times what a GPU runs at once. */
    CUDA_SELECT_SIEVE_BLOCKS = 4096,
    /* With this many lines, a small block for each fills a GPU. With fewer, blocks are large,
     * unless the lines are at most the second length and could not keep their threads busy. */
    CUDA_SELECT_MANY_LINES = 512,
    CUDA_SELECT_SMALL_BLOCK_ELEMENTS = 4 * TILE
};

#endif
