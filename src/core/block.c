/* Blocks come from malloc() and not from mmap(), so that they and the rest of the program can reuse
 * the memory that the other has freed. */
#include "core/block.h"

#include "core/heap_tuning.h"
#include "core/pages.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define SMALLEST_PAGE (4 * KIB)
#define LARGEST_PAGE (64 * KIB)

/* Whether malloc() gave the block a mapping of its own, as glibc does for the largest. Then its
 * pages are fresh, advice about them ends with the block, and realloc() moves them with mremap()
 * instead of copying. Only such a block ends exactly at the end of a page. */
static bool has_own_mapping(const struct block *block) {
#ifdef __GLIBC__
    return block->bytes >= HEAP_LARGE_BLOCK_BYTES &&
           ((uintptr_t)block->base + malloc_usable_size(block->base)) % SMALLEST_PAGE == 0;
#else
    (void)block;
    return false;
#endif
}

static size_t with_overhead(int64_t bytes) {
    return sizeof(struct block) + (size_t)(bytes + CACHE_LINE);
}

/* Writes the header into the memory at `base`, and requests huge pages for all but the first
 * `touched_bytes`, which have their pages already. Blocks are not aligned to huge pages, since they
 * would then compete for the same sets of the cache. */
static struct block *place_block(struct block *base, int64_t bytes, int64_t touched_bytes) {
    char *const memory = align_up(base + 1, CACHE_LINE);
    struct block *const block = (struct block *)(void *)memory - 1;
    *block = (struct block){.base = base, .bytes = bytes};
    if (bytes > touched_bytes && has_own_mapping(block)) {
        const int64_t advised = request_huge_pages(memory + touched_bytes, bytes - touched_bytes);
        /* realloc() rounds up to whole pages. So to drop all the advised part, a block must shrink
         * by one page more. */
        block->huge_bytes = advised > 0 ? min64(advised + LARGEST_PAGE, bytes) : 0;
    }
    return block;
}

struct block *block_create(int64_t bytes) {
    struct block *const base = malloc(with_overhead(bytes));
    return base ? place_block(base, bytes, 0) : NULL;
}

void block_free(struct block *block) {
    if (has_own_mapping(block))
        note_freed_pages(block->bytes, block->huge_bytes);
    free(block->base);
}

struct block *block_resize(struct block *block, int64_t bytes) {
    const struct block before = *block;
    /* madvise() on part of a mapping splits it in two, and then mremap() cannot grow it. */
    const bool can_resize = has_own_mapping(block) && (bytes < before.bytes || !before.huge_bytes);
    struct block *const base = can_resize ? realloc(before.base, with_overhead(bytes)) : NULL;
    if (!base) {
        block_free(block);
        return NULL;
    }
    block = place_block(base, bytes, before.bytes);
    if (bytes < before.bytes) {
        block->huge_bytes = max64(before.huge_bytes - (before.bytes - bytes), 0);
        note_freed_pages(before.bytes - bytes, before.huge_bytes - block->huge_bytes);
    }
    return block;
}
