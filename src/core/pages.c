#include "core/pages.h"

#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

/* It reaches only the huge pages that lie wholly within the memory. */
__attribute__((unused)) static void advise(void *memory, int64_t bytes, int advice) {
    char *const first = align_up(memory, HUGE_PAGE);
    if (bytes >= 2 * HUGE_PAGE)
        (void)madvise(first, (size_t)(((char *)memory + bytes - first) & -HUGE_PAGE), advice);
}

void prefer_huge_pages(void *memory, int64_t bytes) {
    (void)memory, (void)bytes;
#ifdef MADV_HUGEPAGE
    advise(memory, bytes, MADV_HUGEPAGE);
#endif
}

void offer_pages_back(void *memory, int64_t bytes) {
    (void)memory, (void)bytes;
#ifdef MADV_FREE
    advise(memory, bytes, MADV_FREE);
#endif
}
