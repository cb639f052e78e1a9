#include "core/memory.h"

#include "core/pages.h"
#include "core/view.h"

#include <stdlib.h>

void *memory_allocate(const opsift_allocator *allocator, const struct accelerator *accelerator,
                      struct allocation *allocation, int64_t bytes) {
    const opsift_device device = allocation->device;
    const size_t padded = (size_t)bytes + CACHE_LINE;
    if (allocator->allocate)
        allocation->base = allocator->allocate(allocator->user, padded, device);
    else if (is_host(device))
        allocation->base = opsift_allocate((size_t)bytes);
    else
        allocation->base = accelerator->allocate(allocation, padded);
    return allocation->base ? align_up(allocation->base, CACHE_LINE) : NULL;
}

void memory_release(const opsift_allocator *allocator, const struct accelerator *accelerator,
                    const struct allocation *allocation) {
    if (!allocator->allocate && is_host(allocation->device))
        opsift_release(allocation->base);
    else if (!allocator->allocate)
        accelerator->release(allocation);
    else if (allocator->release)
        allocator->release(allocator->user, allocation->base, allocation->device);
}

struct owner {
    opsift_allocator allocator;
    const struct accelerator *accelerator;
    struct allocation allocation;
    void *data;
    int64_t shape_and_strides[];
};

bool owned_tensor_create(const opsift_allocator *allocator, const struct accelerator *accelerator,
                         opsift_tensor *tensor, int64_t bytes) {
    const size_t dims_bytes = (size_t)tensor->ndim * sizeof(int64_t);
    struct owner *const owner = malloc(sizeof *owner + 2 * dims_bytes);
    if (!owner)
        return false;
    owner->allocator = *allocator;
    owner->accelerator = accelerator;
    owner->allocation = (struct allocation){.device = tensor->device};
    owner->data = memory_allocate(allocator, accelerator, &owner->allocation, bytes);
    if (!owner->data) {
        free(owner);
        return false;
    }
    tensor->data = owner->data;
    tensor->shape = memcpy(owner->shape_and_strides, tensor->shape, dims_bytes);
    tensor->strides = memcpy(owner->shape_and_strides + tensor->ndim, tensor->strides, dims_bytes);
    tensor->owner = owner;
    return true;
}

bool is_owned_tensor(const opsift_tensor *tensor) {
    const struct owner *const owner = tensor->owner;
    return owner && tensor->data == owner->data && tensor->shape == owner->shape_and_strides;
}

void opsift_free(opsift_tensor *tensor) {
    if (!tensor || !tensor->owner)
        return;
    struct owner *const owner = tensor->owner;
    memory_release(&owner->allocator, owner->accelerator, &owner->allocation);
    free(owner);
    *tensor = (opsift_tensor){0};
}
