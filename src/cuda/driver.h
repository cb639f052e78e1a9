/* Launches, through a driver that is loaded at the first use of a GPU. */
#ifndef OPSIFT_CUDA_DRIVER_H
#define OPSIFT_CUDA_DRIVER_H

#include "core/call.h"

enum module { MOVE_MODULE, ORDER_64_MODULE, ORDER_128_MODULE, MODULE_COUNT };

/* The compiled modules, or else why the build has none. */
extern const struct images {
    const void *of[MODULE_COUNT];
    const char *absence;
} cuda_images PRIVATE(cuda_images);

extern const struct accelerator cuda_accelerator PRIVATE(cuda_accelerator);

/* Waits for the work on the call's stream. */
opsift_status cuda_synchronize(const struct call *call) PRIVATE(cuda_synchronize);

/* Waits for that work, and copies its result to host memory. */
opsift_status cuda_copy_to_host(const struct call *call, void *to, const void *from, size_t bytes)
    PRIVATE(cuda_copy_to_host);

enum { MOST_GPUS = 64 };

/* A static one for each kernel, which remembers its handle on each GPU. */
struct kernel {
    enum module module;
    const char *name;
    void *_Atomic handles[MOST_GPUS];
};

#define KERNEL_NAMED(module_, name_)                                                               \
    { .module = (module_), .name = "opsift_kernel_" #name_ }

/* Queues the kernel on the call's stream, with a copy of `*job`. Kernels loop over their work, so
 * `blocks` may be any positive number. */
opsift_status launch(const struct call *call, struct kernel *kernel, int64_t blocks, int threads,
                     const void *job) PRIVATE(launch);

#endif
