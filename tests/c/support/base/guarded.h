/* Memory between two inaccessible pages, so that a stray access faults even in a vector kernel
 * that the sanitizers cannot see into. */
#ifndef TESTS_GUARDED_H
#define TESTS_GUARDED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What fresh memory holds: not zero, since a kernel might rely on that. */
enum { JUNK_BYTE = 0xa5 };

typedef struct guarded_block {
    uint8_t *pages; /* all that is accessible */
    size_t page_bytes;
    uint8_t *data; /* the bytes asked for */
} guarded_block;

/* Allocates `bytes` that end `margin` bytes before the upper guard page, or else start that far
 * after the lower one. */
guarded_block guarded_allocate(size_t bytes, bool at_upper_guard, size_t margin);
void guarded_release(guarded_block block);

#endif
