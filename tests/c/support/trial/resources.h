/* Contexts that watch what the library does with memory and threads. */
#ifndef TESTS_RESOURCES_H
#define TESTS_RESOURCES_H

#include "support/base/choices.h"

#include <opsift.h>
#include <pthread.h>

/* The books of an allocator whose memory is guarded, unaligned and full of junk. */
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

/* Counts this thread's calls of malloc() from the library among the requests; NULL stops that. */
void watch_malloc(ledger *books);

/* 1, 2 or 7 threads of the library's pool, or a caller's `run` that takes the tasks backwards. */
opsift_threads choose_threads(choices *source);

#endif
