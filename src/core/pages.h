/* Which fresh memory gets huge pages. Only Linux takes the advice. */
#ifndef OPSIFT_CORE_PAGES_H
#define OPSIFT_CORE_PAGES_H

#include "core/base.h"

INLINE char *align_up(void *address, int64_t alignment) {
    return (char *)address + (-(uintptr_t)address & (uintptr_t)(alignment - 1));
}

/* Asks for huge pages at the end of memory that has not been touched yet, as far as they are likely
 * to pay. Returns the length of that end in bytes, which may be 0. */
int64_t request_huge_pages(char *memory, int64_t bytes) PRIVATE(request_huge_pages);

/* Records that `bytes` went back to the system, `huge_bytes` of them in huge pages. */
void note_freed_pages(int64_t bytes, int64_t huge_bytes) PRIVATE(note_freed_pages);

#endif
