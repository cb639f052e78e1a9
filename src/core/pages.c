/* Huge pages are a gamble. One that was freed a moment ago is filled 4 times faster than small
 * pages. Any other may be 4 times slower: the system may have to compact memory to find it, and a
 * virtual machine may have given it back to its host, which then faults it in piece by piece.
 *
 * So a first call gets small pages. A loop that keeps freeing and allocating large blocks gets the
 * huge pages that it has just freed, and a few more on each turn, which cost about what the others
 * save. After some 8 turns it has them throughout. The system may hand out other pages than those
 * just freed, so a request times its first few, and stops at one that is slow. No other thread can
 * help with that, so a loop that has settled is timed only now and then. */
#include "core/pages.h"

#include "core/clock.h"
#include "core/heap_tuning.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

/* The huge pages that were freed so recently that they count as warm, and until when they do.
 * Threads may lose each other's updates, which only makes the estimate rougher. */
static _Atomic int64_t warm_bytes, warm_until;

/* How many more requests may go untimed, since the last timed one was quick throughout. */
static _Atomic int untimed_requests;

void note_freed_pages(int64_t bytes, int64_t huge_bytes) {
    if (bytes < HUGE_PAGE)
        return;
    const int64_t now = wall_time();
    warm_bytes = (now < warm_until ? warm_bytes : 0) + huge_bytes;
    warm_until = now + PAGES_WARM_NANOSECONDS;
}

static bool advise_huge_pages(char *memory, int64_t bytes) {
#ifdef MADV_HUGEPAGE
    return madvise(memory, (size_t)bytes, MADV_HUGEPAGE) == 0;
#else
    (void)memory, (void)bytes;
    return false;
#endif
}

static bool faults_in_quickly(volatile char *page) {
    const int64_t start = wall_time();
    *page = 0;
    return wall_time() - start < PAGES_SLOW_FAULT_NANOSECONDS;
}

/* Advises up to `wanted` bytes that end at `end`, and returns how many. */
static int64_t advise_while_quick(char *end, int64_t wanted) {
    int64_t length = 0;
    untimed_requests = 0;
    while (length < min64(wanted, PAGES_TIMED_HUGE_PAGES * HUGE_PAGE)) {
        if (!advise_huge_pages(end - length - HUGE_PAGE, HUGE_PAGE))
            return length;
        length += HUGE_PAGE;
        if (!faults_in_quickly(end - length))
            return length;
    }
    untimed_requests = PAGES_UNTIMED_REQUESTS;
    return advise_huge_pages(end - wanted, wanted) ? wanted : length;
}

/* The same, but at once if the warm pages are enough for all, and have lately been quick. */
static int64_t advise(char *end, int64_t wanted, int64_t warm) {
    const int untimed = untimed_requests;
    if (wanted > warm || untimed == 0)
        return advise_while_quick(end, wanted);
    untimed_requests = untimed - 1;
    return advise_huge_pages(end - wanted, wanted) ? wanted : 0;
}

int64_t request_huge_pages(char *memory, int64_t bytes) {
    if (bytes < PAGES_SMALLEST_REQUEST_HUGE_PAGES * HUGE_PAGE || wall_time() >= warm_until)
        return 0;
    const int64_t warm = warm_bytes;
    const int64_t wanted =
        warm + max64(warm / PAGES_EXTRA_OF_WARM_DIVISOR + bytes / PAGES_EXTRA_OF_REQUEST_DIVISOR,
                     HUGE_PAGE);
    char *const end = align_up(memory + bytes + 1, HUGE_PAGE) - HUGE_PAGE;
    const int64_t length = advise(end, min64(wanted, end - memory) / HUGE_PAGE * HUGE_PAGE, warm);
    if (length == 0)
        return 0;
    warm_bytes = max64(warm - length, 0);
    return memory + bytes - (end - length);
}
