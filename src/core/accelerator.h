/* What the core needs of a device that is not the CPU, as a table of functions. The back end fills
 * it in and the device layer hands it to each call, so the core depends on no back end. */
#ifndef OPSIFT_CORE_ACCELERATOR_H
#define OPSIFT_CORE_ACCELERATOR_H

#include "core/base.h"

struct allocation;
struct call;
struct view;

struct accelerator {
    /* Checks that the call's device works, and that its kernels can reach the elements of `view`.
     * A call asks this about its device before it uses any other function here. */
    opsift_status (*check_view)(const struct call *call, const struct view *view);

    /* Device memory, for a context that has no allocator. NULL if there is none. */
    void *(*allocate)(const struct allocation *allocation, size_t bytes);
    void (*release)(const struct allocation *allocation);

    /* Waits for the work on the call's stream, and copies its result to host memory. */
    opsift_status (*copy_to_host)(const struct call *call, void *to, const void *from,
                                  size_t bytes);
};

#endif
