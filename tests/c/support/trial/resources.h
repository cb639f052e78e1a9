/* Contexts that watch what the library does with memory and threads. */
#ifndef TESTS_RESOURCES_H
#define TESTS_RESOURCES_H

#include "support/base/choices.h"

#include <opsift.h>
#include <pthread.h>

/* The records of an allocator for tests. Its memory lies between guard pages, is full of junk, and
 * is sometimes misaligned. It can make one request fail. */
typedef struct ledger {
    pthread_t owner;
    struct allocation *live;
    int64_t live_count;
    size_t live_bytes, peak_bytes;
    int64_t requests;
    int64_t failing_request; /* counted from 1; 0 fails none */
} ledger;

opsift_allocator ledger_allocator(ledger *books);
opsift_factory ledger_factory(ledger *books);

/* Counts the library's calls of malloc() on this thread as requests in `books`, so that they can
 * fail too. NULL stops that. */
void watch_malloc(ledger *books);

/* As on a large machine. So many always run as shuffled_tasks(), and never as real threads. */
enum { MANY_TASKS = 64 };
static const int THREAD_COUNTS[] = {1, 2, 7, MANY_TASKS};

/* A `run` callback that runs the tasks on the calling thread, in a random order. They serve that
 * thread until it calls this again. */
opsift_threads shuffled_tasks(choices *source, int count);

/* The most tasks that those have been given at once. */
int widest_shuffled_region(void);

/* One of THREAD_COUNTS, as the library's pool or as shuffled_tasks(). */
opsift_threads choose_threads(choices *source);

#endif
