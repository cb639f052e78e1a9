/* Huge pages are a gamble. One that was freed a moment ago is filled 4 times faster than small
 * pages. Any other may be 4 times slower: the system may have to compact memory to find it, and a
 * virtual machine may have given it back to its host, which then faults it in piece by piece.
 *
 * So a first call gets small pages. A loop that keeps freeing and allocating large blocks gets the
 * huge pages that it has just freed, and a few more on each turn, which cost about what the others
 * save. After some 8 turns it has them throughout. */
#include "core/pages.h"

#include "core/clock.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

/* Linux reports free pages to a virtual machine's host some 2 seconds after they were freed. */
#define STAYS_WARM SECOND

/* The few more: these fractions of the huge pages just freed, and of the whole request. */
enum { EXTRA_PER_WARM = 4, EXTRA_PER_REQUEST = 16 };

/* Threads may lose each other's updates, which only makes the estimate rougher. */
static _Atomic int64_t warm_bytes, warm_until;

void note_freed_pages(int64_t bytes, int64_t huge_bytes) {
    if (bytes < HUGE_PAGE)
        return;
    const int64_t now = wall_time();
    warm_bytes = (now < warm_until ? warm_bytes : 0) + huge_bytes;
    warm_until = now + STAYS_WARM;
}

int64_t request_huge_pages(char *memory, int64_t bytes) {
#ifdef MADV_HUGEPAGE
    if (bytes < 2 * HUGE_PAGE || wall_time() >= warm_until)
        return 0;
    const int64_t warm = warm_bytes;
    const int64_t wanted = warm + warm / EXTRA_PER_WARM + bytes / EXTRA_PER_REQUEST;
    char *const end = align_up(memory + bytes + 1, HUGE_PAGE) - HUGE_PAGE;
    const int64_t length = min64(wanted, end - memory) / HUGE_PAGE * HUGE_PAGE;
    if (length == 0 || madvise(end - length, (size_t)length, MADV_HUGEPAGE) != 0)
        return 0;
    warm_bytes = max64(warm - length, 0);
    return memory + bytes - (end - length);
#else
    (void)memory, (void)bytes;
    return 0;
#endif
}
