/* The tuning constants of the default allocator. */
#ifndef OPSIFT_CORE_HEAP_TUNING_H
#define OPSIFT_CORE_HEAP_TUNING_H

#include "core/clock.h"

/* From this size on, malloc() may give a freed block's pages back to the system, so the block is
 * worth keeping. It is glibc's lowest threshold for mmap(). */
#define HEAP_LARGE_BLOCK_BYTES (128 * KIB)

/* The rest of the program cannot use what is kept, and nothing tells us when it needs memory. So
 * the cache is small enough to stay for good: the 64 MiB that glibc's malloc() may keep too. */
#define HEAP_MOST_KEPT_BYTES (64 * MIB)

enum {
    /* Each large allocation searches all of them under a lock. */
    HEAP_MOST_KEPT_BLOCKS = 32,
    /* A kept block serves requests within this factor of its size. Others leave it for a request
     * that fits it better. */
    HEAP_REUSE_SIZE_FACTOR = 2,
    /* A kept block that exceeds the request by at most one part in this many is used as it is,
     * which trades some memory for a system call. */
    HEAP_TOLERATED_WASTE_DIVISOR = 16
};

/* How long freed pages are likely to be quick to get again. Linux reports free pages to a virtual
 * machine's host some 2 seconds after they were freed. */
#define PAGES_WARM_NANOSECONDS SECOND

/* A huge page that takes longer to fault in is slow: small pages would fill as much memory in about
 * this time. */
#define PAGES_SLOW_FAULT_NANOSECONDS (700 * MICROSECOND)

enum {
    /* A smaller request, in huge pages, may not contain a whole aligned one. */
    PAGES_SMALLEST_REQUEST_HUGE_PAGES = 2,
    /* How many of a request are timed. Linux keeps a huge page or two for each CPU, so the very
     * first are quick even if no other is. */
    PAGES_TIMED_HUGE_PAGES = 4,
    /* After a request whose timed pages were all quick, this many that need only warm ones are not
     * timed. It bounds how long a loop goes on with huge pages that have become slow. */
    PAGES_UNTIMED_REQUESTS = 7,
    /* A request gets the warm huge pages, and some more that may be slow: one part in so many of
     * the warm ones, plus one part in so many of the request, but at least one page. */
    PAGES_EXTRA_OF_WARM_DIVISOR = 4,
    PAGES_EXTRA_OF_REQUEST_DIVISOR = 16
};

#endif
