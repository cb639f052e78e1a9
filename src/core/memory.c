#include "core/memory.h"

#include "core/accelerator.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

static int64_t padding_to(const void *address, int64_t alignment) {
    return (int64_t)(-(uintptr_t)address & (uintptr_t)(alignment - 1));
}

void prefer_huge_pages(void *memory, int64_t bytes) {
#ifdef MADV_HUGEPAGE
    const int64_t skipped = padding_to(memory, HUGE_PAGE);
    if (bytes >= 2 * HUGE_PAGE)
        (void)madvise((char *)memory + skipped, (size_t)((bytes - skipped) & -HUGE_PAGE),
                      MADV_HUGEPAGE);
#else
    (void)memory;
    (void)bytes;
#endif
}

void fault_in_second_half(void *memory, int64_t bytes) {
#ifdef MADV_POPULATE_WRITE
    const int64_t skipped =
        bytes / 2 + padding_to((char *)memory + bytes / 2, HUGE_PAGE) - HUGE_PAGE;
    (void)madvise((char *)memory + skipped, (size_t)((bytes - skipped) & -HUGE_PAGE),
                  MADV_POPULATE_WRITE);
#else
    (void)memory;
    (void)bytes;
#endif
}

void *memory_allocate(const opsift_allocator *allocator, struct allocation *allocation,
                      int64_t bytes) {
    const opsift_device device = allocation->device;
    const bool is_ours = !allocator->allocate && device.type == OPSIFT_CPU;
    const int64_t alignment = is_ours && bytes >= 4 * HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    const size_t padded = (size_t)bytes + (size_t)alignment;
    if (allocator->allocate)
        allocation->base = allocator->allocate(allocator->user, padded, device);
    else
        allocation->base = is_ours ? malloc(padded) : accelerator_allocate(allocation, padded);
    if (!allocation->base)
        return NULL;
    char *const memory = (char *)allocation->base + padding_to(allocation->base, alignment);
    if (device.type == OPSIFT_CPU)
        prefer_huge_pages(memory, bytes);
    return memory;
}

void memory_release(const opsift_allocator *allocator, const struct allocation *allocation) {
    if (!allocator->allocate && allocation->device.type == OPSIFT_CPU)
        free(allocation->base);
    else if (!allocator->allocate)
        accelerator_release(allocation);
    else if (allocator->release)
        allocator->release(allocator->user, allocation->base, allocation->device);
}

struct owner {
    opsift_allocator allocator;
    struct allocation allocation;
    void *data;
    int64_t shape_and_strides[];
};

bool owned_tensor_create(const opsift_allocator *allocator, opsift_tensor *tensor, int64_t bytes) {
    const size_t dims_bytes = (size_t)tensor->ndim * sizeof(int64_t);
    struct owner *const owner = malloc(sizeof *owner + 2 * dims_bytes);
    if (!owner)
        return false;
    owner->allocator = *allocator;
    owner->allocation = (struct allocation){.device = tensor->device};
    owner->data = memory_allocate(allocator, &owner->allocation, bytes);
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
    memory_release(&owner->allocator, &owner->allocation);
    free(owner);
    *tensor = (opsift_tensor){0};
}
