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

/* 1, 2 or 7 threads. They are the library's pool, or else a `run` callback that runs the tasks on
 * the calling thread, last first. */
opsift_threads choose_threads(choices *source);

#endif
