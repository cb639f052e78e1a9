/* Memory from a context's allocator, or from the default one. */
#ifndef OPSIFT_CORE_MEMORY_H
#define OPSIFT_CORE_MEMORY_H

#include "core/accelerator.h"

struct allocation {
    void *base;
    opsift_device device;
    bool is_scratch; /* only the work on `stream` uses it */
    void *stream;
};

/* Returns `bytes` aligned to a cache line, or NULL. `allocation` arrives with all but its base. If
 * `allocator` is zeroed, host memory comes from our heap and device memory from `accelerator`. */
void *memory_allocate(const opsift_allocator *allocator, const struct accelerator *accelerator,
                      struct allocation *allocation, int64_t bytes) PRIVATE(memory_allocate);

void memory_release(const opsift_allocator *allocator, const struct accelerator *accelerator,
                    const struct allocation *allocation) PRIVATE(memory_release);

/* Allocates the data of `tensor`, and copies of its shape and strides, which all last until
 * opsift_free(). False if there is no memory. */
bool owned_tensor_create(const opsift_allocator *allocator, const struct accelerator *accelerator,
                         opsift_tensor *tensor, int64_t bytes) PRIVATE(owned_tensor_create);

/* False for a borrowed view, and for one that was derived from an owned tensor. */
bool is_owned_tensor(const opsift_tensor *tensor) PRIVATE(is_owned_tensor);

#endif
