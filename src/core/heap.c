/* The default CPU memory: malloc(), aligned, with a short memory for large blocks.
 *
 * malloc() gives large blocks back to the system, the largest at once and others when a few are
 * freed together. Faulting the next one in takes several times as long as filling it. So a released
 * one is kept for the next turn of the caller's loop. A thread that lives only while blocks are
 * kept frees those that nobody came for. */
#include "core/pages.h"
#include "core/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define LARGE_BYTES (128 * KIB)
/* A smaller block may have small pages, which are slow to offer back. */
#define OFFERED_FROM (32 * MIB)
#define MOST_KEPT_BYTES (1024 * MIB)

enum { MOST_KEPT = 32, TICK_NANOSECONDS = 250 * 1000 * 1000, TICKS_KEPT = 4, SIZE_CLASS_BITS = 4 };

/* It lies just before the memory that the caller gets. */
struct block {
    void *base;
    int64_t bytes;
};

static struct {
    pthread_mutex_t mutex;
    bool has_reaper;
    int count;
    int64_t bytes, now;
    struct {
        struct block *block;
        int64_t since;
    } entries[MOST_KEPT]; /* the oldest first */
} kept = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static struct block *take_entry(int i) {
    struct block *const block = kept.entries[i].block;
    kept.bytes -= block->bytes;
    memmove(kept.entries + i, kept.entries + i + 1,
            (size_t)(--kept.count - i) * sizeof *kept.entries);
    return block;
}

static void free_kept_before(int64_t tick) {
    while (kept.count > 0 && kept.entries[0].since < tick)
        free(take_entry(0)->base);
}

static void lock(void) {
    pthread_mutex_lock(&kept.mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&kept.mutex);
}

/* A child would have no reaper, and would make the parent copy the pages that it uses again. */
static void lock_for_fork(void) {
    lock();
    free_kept_before(INT64_MAX);
}

static void unlock_in_child(void) {
    kept.has_reaper = false;
    unlock();
}

static void watch_for_forks(void) {
    pthread_atfork(lock_for_fork, unlock, unlock_in_child);
}

static void enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    lock();
}

static void *reap(void *unused) {
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = TICK_NANOSECONDS}, NULL);
        lock();
        free_kept_before(++kept.now - TICKS_KEPT + 1);
        goes_on = kept.has_reaper = kept.count > 0;
        unlock();
    }
    return unused;
}

static bool keep(struct block *block) {
    if (block->bytes >= OFFERED_FROM)
        offer_pages_back(block + 1, block->bytes);
    enter();
    const bool is_kept = kept.has_reaper = kept.has_reaper || start_thread(reap);
    if (is_kept) {
        while (kept.count == MOST_KEPT || kept.bytes + block->bytes > MOST_KEPT_BYTES)
            free(take_entry(0)->base);
        kept.entries[kept.count].block = block;
        kept.entries[kept.count++].since = kept.now;
        kept.bytes += block->bytes;
    }
    unlock();
    return is_kept;
}

/* Blocks aligned to huge pages would compete for the same sets of the cache. */
static void *new_block(int64_t bytes) {
    struct block *const base = malloc(sizeof *base + (size_t)(bytes + CACHE_LINE));
    if (!base)
        return NULL;
    struct block *const block = (struct block *)(void *)align_up(base + 1, CACHE_LINE) - 1;
    *block = (struct block){base, bytes};
    return block + 1;
}

static void *take_kept(int64_t bytes) {
    void *memory = NULL;
    enter();
    for (int i = kept.count - 1; i >= 0 && !memory; i--)
        if (kept.entries[i].block->bytes == bytes)
            memory = take_entry(i) + 1;
    unlock();
    return memory;
}

/* Sizes are rounded up to a few classes, so that one that drifts still finds its block. */
static void *allocate_large(int64_t bytes) {
    bytes = round_up(bytes, (int64_t)1 << (bit_length((uint64_t)bytes) - SIZE_CLASS_BITS));
    void *memory = take_kept(bytes);
    if (!memory)
        memory = new_block(bytes);
    if (memory)
        return memory;
    lock();
    free_kept_before(INT64_MAX);
    unlock();
    return new_block(bytes);
}

void *opsift_allocate(size_t bytes) {
    if (bytes < LARGE_BYTES)
        return new_block((int64_t)bytes);
    return bytes <= INT64_MAX / 2 ? allocate_large((int64_t)bytes) : NULL;
}

void opsift_release(void *memory) {
    if (!memory)
        return;
    struct block *const block = (struct block *)memory - 1;
    if (block->bytes < LARGE_BYTES || block->bytes > MOST_KEPT_BYTES || !keep(block))
        free(block->base);
}
