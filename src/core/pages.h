/* Advice to the system about CPU memory. Only Linux takes all of it. */
#ifndef OPSIFT_CORE_PAGES_H
#define OPSIFT_CORE_PAGES_H

#include "core/base.h"

INLINE char *align_up(void *address, int64_t alignment) {
    return (char *)address + (-(uintptr_t)address & (uintptr_t)(alignment - 1));
}

/* Call it on fresh memory: faulting small pages in costs more than filling them. */
void prefer_huge_pages(void *memory, int64_t bytes) PRIVATE(prefer_huge_pages);

/* The contents are not needed, so the system may take the pages back whenever it is short. */
void offer_pages_back(void *memory, int64_t bytes) PRIVATE(offer_pages_back);

#endif
