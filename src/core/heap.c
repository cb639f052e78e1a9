/* The default host memory: malloc(), with a small cache of large blocks.
 *
 * malloc() gives large blocks back to the system, the largest at once and others when a few are
 * freed together. Faulting the next one in takes several times as long as filling it. So a released
 * block is kept, for a caller who allocates the like again in a loop. */
#include "core/block.h"
#include "core/heap_tuning.h"

#include <pthread.h>

static struct {
    pthread_mutex_t mutex;
    int count;
    int64_t bytes;
    struct block *blocks[HEAP_MOST_KEPT_BLOCKS]; /* the oldest first */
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

/* The cache is emptied before a fork. Afterwards its pages would be copy-on-write, and so slow to
 * reuse in both processes. */
static void watch_for_forks(void) {
    pthread_atfork(lock_and_free_all, unlock, unlock);
}

static void lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&kept.mutex);
}

/* Takes the kept block that is nearest in size, since a loop's sizes often drift. A block that is
 * far too large is left for another request. So is one that is far too small, unless the cache has
 * no room for both it and a new block. */
static struct block *take_nearest(int64_t bytes) {
    lock();
    const int64_t least =
        kept.bytes + bytes > HEAP_MOST_KEPT_BYTES ? 0 : bytes / HEAP_REUSE_SIZE_FACTOR;
    int nearest = -1;
    int64_t nearest_gap = INT64_MAX;
    for (int i = 0; i < kept.count; i++) {
        const int64_t size = kept.blocks[i]->bytes, gap = abs64(size - bytes);
        if (size >= least && size / HEAP_REUSE_SIZE_FACTOR < bytes && gap <= nearest_gap) {
            nearest = i;
            nearest_gap = gap;
        }
    }
    struct block *const block = nearest >= 0 ? take_kept(nearest) : NULL;
    unlock();
    return block;
}

static struct block *allocate_large(int64_t bytes) {
    struct block *block = take_nearest(bytes);
    if (block &&
        (block->bytes < bytes || block->bytes - bytes > bytes / HEAP_TOLERATED_WASTE_DIVISOR))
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
    struct block *const block = bytes < HEAP_LARGE_BLOCK_BYTES ? block_create((int64_t)bytes)
                                                               : allocate_large((int64_t)bytes);
    return block ? block + 1 : NULL;
}

/* Shrinks a block to at most `room` bytes, and returns what is left of it or NULL. It drops the
 * part that has huge pages, because a block with those cannot grow again. */
static struct block *shrink_to_fit(struct block *block, int64_t room) {
    const int64_t bytes = min64(room, block->bytes - block->huge_bytes);
    if (bytes >= HEAP_LARGE_BLOCK_BYTES)
        return block_resize(block, bytes);
    block_free(block);
    return NULL;
}

static bool keep_if_room(struct block *block) {
    lock();
    const bool has_room =
        kept.count < HEAP_MOST_KEPT_BLOCKS && kept.bytes + block->bytes <= HEAP_MOST_KEPT_BYTES;
    if (has_room) {
        kept.blocks[kept.count++] = block;
        kept.bytes += block->bytes;
    }
    unlock();
    return has_room;
}

/* Shrinks or frees the oldest kept block, to make room for `bytes`. That may take milliseconds, so
 * the lock is not held meanwhile. */
static void make_room(int64_t bytes) {
    lock();
    const bool lacks_slot = kept.count == HEAP_MOST_KEPT_BLOCKS;
    struct block *oldest = kept.count > 0 ? take_kept(0) : NULL;
    const int64_t room = lacks_slot ? 0 : HEAP_MOST_KEPT_BYTES - kept.bytes - bytes;
    unlock();
    if (oldest && (oldest = shrink_to_fit(oldest, room)) && !keep_if_room(oldest))
        block_free(oldest);
}

void opsift_release(void *memory) {
    if (!memory)
        return;
    struct block *block = (struct block *)memory - 1;
    if (block->bytes < HEAP_LARGE_BLOCK_BYTES) {
        block_free(block);
        return;
    }
    if (block->bytes > HEAP_MOST_KEPT_BYTES)
        block = shrink_to_fit(block, HEAP_MOST_KEPT_BYTES);
    while (block && !keep_if_room(block))
        make_room(block->bytes);
}
