/* An arena: allocations that are all freed together, at the end of a trial. */
#ifndef TESTS_ARENA_H
#define TESTS_ARENA_H

#include <stddef.h>

typedef struct arena {
    struct arena_block *newest;
} arena;

/* Zeroed and never NULL. */
void *arena_allocate(arena *memory, size_t bytes);
void arena_release(arena *memory);

#endif
