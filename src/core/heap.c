/* The default CPU memory: malloc(), with a small cache of large blocks.
 *
 * malloc() gives large blocks back to the system, the largest at once and others when a few are
 * freed together. Faulting the next one in takes several times as long as filling it. So a released
 * block is kept for the next turn of the caller's loop.
 *
 * The rest of the program cannot use what is kept, and nothing tells us when it needs memory. So
 * the cache is small enough to stay for good: the 64 MiB that glibc's malloc() may keep too. */
#include "core/block.h"

#include <pthread.h>

#define MOST_KEPT_BYTES (64 * MIB)

enum { MOST_KEPT = 32 };

static struct {
    pthread_mutex_t mutex;
    int count;
    int64_t bytes;
    struct block *blocks[MOST_KEPT]; /* the oldest first */
} kept = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static struct block *take_kept(int i) {
    struct block *const block = kept.blocks[i];
    kept.bytes -= block->bytes;
    for (kept.count--; i < kept.count; i++)
        kept.blocks[i] = kept.blocks[i + 1];
    return block;
}

static void lock_and_free_all(void) {
    pthread_mutex_lock(&kept.mutex);
    while (kept.count > 0)
        block_free(take_kept(0));
}

static void unlock(void) {
    pthread_mutex_unlock(&kept.mutex);
}

/* After a fork, whoever wrote to a kept block would have to copy its pages first. */
static void watch_for_forks(void) {
    pthread_atfork(lock_and_free_all, unlock, unlock);
}

static void lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&kept.mutex);
}

/* Takes the kept block that is nearest in size, since a loop's sizes often drift. One that is over
 * twice as large is left for another request, and so is one under half while both fit the cache. */
static struct block *take_nearest(int64_t bytes) {
    lock();
    const int64_t least = kept.bytes + bytes > MOST_KEPT_BYTES ? 0 : bytes / 2;
    int nearest = -1;
    int64_t nearest_gap = INT64_MAX;
    for (int i = 0; i < kept.count; i++) {
        const int64_t size = kept.blocks[i]->bytes, gap = abs64(size - bytes);
        if (size >= least && size / 2 < bytes && gap <= nearest_gap) {
            nearest = i;
            nearest_gap = gap;
        }
    }
    struct block *const block = nearest >= 0 ? take_kept(nearest) : NULL;
    unlock();
    return block;
}

static struct block *allocate_large(int64_t bytes) {
    enum { TOLERATED_WASTE = 16 }; /* one part in so many */
    struct block *block = take_nearest(bytes);
    if (block && (block->bytes < bytes || block->bytes - bytes > bytes / TOLERATED_WASTE))
        block = block_resize(block, bytes);
    if (!block)
        block = block_create(bytes);
    if (block)
        return block;
    lock_and_free_all();
    unlock();
    return block_create(bytes);
}

void *opsift_allocate(size_t bytes) {
    if (bytes > INT64_MAX / 2)
        return NULL;
    struct block *const block =
        bytes < LARGE_BLOCK_BYTES ? block_create((int64_t)bytes) : allocate_large((int64_t)bytes);
    return block ? block + 1 : NULL;
}

/* Frees all but at most `room` bytes of a block, and returns what is left or NULL. That part has
 * small pages, so that it can grow again. */
static struct block *cut_to_fit(struct block *block, int64_t room) {
    const int64_t bytes = min64(room, block->bytes - block->huge_bytes);
    if (bytes >= LARGE_BLOCK_BYTES)
        return block_resize(block, bytes);
    block_free(block);
    return NULL;
}

static bool keep_if_room(struct block *block) {
    lock();
    const bool has_room = kept.count < MOST_KEPT && kept.bytes + block->bytes <= MOST_KEPT_BYTES;
    if (has_room) {
        kept.blocks[kept.count++] = block;
        kept.bytes += block->bytes;
    }
    unlock();
    return has_room;
}

/* The oldest block gives up what it must. That may take milliseconds, so the lock is not held. */
static void make_room(int64_t bytes) {
    lock();
    const bool lacks_slot = kept.count == MOST_KEPT;
    struct block *oldest = kept.count > 0 ? take_kept(0) : NULL;
    const int64_t room = lacks_slot ? 0 : MOST_KEPT_BYTES - kept.bytes - bytes;
    unlock();
    if (oldest && (oldest = cut_to_fit(oldest, room)) && !keep_if_room(oldest))
        block_free(oldest);
}

void opsift_release(void *memory) {
    if (!memory)
        return;
    struct block *block = (struct block *)memory - 1;
    if (block->bytes < LARGE_BLOCK_BYTES) {
        block_free(block);
        return;
    }
    if (block->bytes > MOST_KEPT_BYTES)
        block = cut_to_fit(block, MOST_KEPT_BYTES);
    while (block && !keep_if_room(block))
        make_room(block->bytes);
}
