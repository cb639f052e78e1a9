#include "support/base/arena.h"

#include "support/base/check.h"

#include <stdlib.h>

typedef struct arena_block {
    struct arena_block *older;
    max_align_t data[];
} arena_block;

void *arena_allocate(arena *memory, size_t bytes) {
    arena_block *block = checked_calloc(sizeof(arena_block) + bytes);
    block->older = memory->newest;
    memory->newest = block;
    return block->data;
}

void arena_release(arena *memory) {
    while (memory->newest) {
        arena_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}
