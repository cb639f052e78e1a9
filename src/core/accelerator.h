/* What the core needs of a device that is not the CPU. Its back end defines these. */
#ifndef OPSIFT_CORE_ACCELERATOR_H
#define OPSIFT_CORE_ACCELERATOR_H

#include "core/call.h"

/* Checks that the call's device works, and that its kernels can reach the elements of `view`. */
opsift_status accelerator_accept(const struct call *call, const struct view *view)
    PRIVATE(accelerator_accept);

/* The default allocator, for a device that has been accepted. */
void *accelerator_allocate(const struct allocation *allocation, size_t bytes)
    PRIVATE(accelerator_allocate);
void accelerator_release(const struct allocation *allocation) PRIVATE(accelerator_release);

/* Waits for the work on the call's stream. */
opsift_status accelerator_wait(const struct call *call) PRIVATE(accelerator_wait);

/* Copies to the host after that work, and waits. */
opsift_status accelerator_read(const struct call *call, void *to, const void *from, size_t bytes)
    PRIVATE(accelerator_read);

#endif
