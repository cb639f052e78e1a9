/* A block of CPU memory from malloc(), aligned to a cache line, that can change its size. */
#ifndef OPSIFT_CORE_BLOCK_H
#define OPSIFT_CORE_BLOCK_H

#include "core/base.h"

/* The header of a block. It lies just before the memory that the caller gets. */
struct block {
    void *base; /* what malloc() returned */
    int64_t bytes;
    int64_t huge_bytes; /* at its end, for which huge pages were requested */
};

/* NULL if there is no memory. */
struct block *block_create(int64_t bytes) PRIVATE(block_create);

void block_free(struct block *block) PRIVATE(block_free);

/* Changes the size and keeps the pages, but not the contents. If that would take a copy, it frees
 * `block` and returns NULL. */
struct block *block_resize(struct block *block, int64_t bytes) PRIVATE(block_resize);

#endif
