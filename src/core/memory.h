/* Memory from a context's allocator, or from the default one. */
#ifndef OPSIFT_CORE_MEMORY_H
#define OPSIFT_CORE_MEMORY_H

#include "core/base.h"

struct allocation {
    void *base;
    opsift_device device;
    bool is_scratch; /* only the work on `stream` uses it */
    void *stream;
};

/* Returns `bytes` aligned to a cache line, or NULL. `allocation` arrives with all but its base. */
void *memory_allocate(const opsift_allocator *allocator, struct allocation *allocation,
                      int64_t bytes) PRIVATE(memory_allocate);

void memory_release(const opsift_allocator *allocator, const struct allocation *allocation)
    PRIVATE(memory_release);

/* Call it on fresh CPU memory: faulting small pages in costs more than filling them. */
void prefer_huge_pages(void *memory, int64_t bytes) PRIVATE(prefer_huge_pages);

/* Faults in, from this thread, the half of a very large output that a second thread will write.
 * Linux keeps freed pages for the CPU that freed them, and the others' may be far slower to touch:
 * in a virtual machine, the host may have taken them back. */
void fault_in_second_half(void *memory, int64_t bytes) PRIVATE(fault_in_second_half);

/* From this size, malloc() maps fresh pages every time. */
#define ALWAYS_FRESH_BYTES (32 * MIB)

/* Gives `tensor` data, and lasting copies of its shape and strides, for opsift_free() to undo. */
bool owned_tensor_create(const opsift_allocator *allocator, opsift_tensor *tensor, int64_t bytes)
    PRIVATE(owned_tensor_create);

/* False for a borrowed view, and for one that was derived from an owned tensor. */
bool is_owned_tensor(const opsift_tensor *tensor) PRIVATE(is_owned_tensor);

#endif
