/* The few entry points of the CUDA driver that opsift uses. Each returns 0 or an error code. */
#ifndef OPSIFT_CUDA_DRIVER_API_H
#define OPSIFT_CUDA_DRIVER_API_H

#include <stddef.h>

#define DRIVER_LIBRARY "libcuda.so.1"

enum { DRIVER_OUT_OF_MEMORY = 2 };

/* Its device pointers are 64-bit integers, which the ABI passes as it does pointers. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit, unsigned flags)                                                                      \
    X(cuGetErrorString, int code, const char **text)                                               \
    X(cuDeviceGet, int *device, int ordinal)                                                       \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                                        \
    X(cuCtxPushCurrent_v2, void *context)                                                          \
    X(cuCtxPopCurrent_v2, void **context)                                                          \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuModuleLoadData, void **module, const void *image)                                          \
    X(cuModuleGetFunction, void **function, void *module, const char *name)                        \
    X(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,           \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,   \
      void **parameters, void **extra)                                                             \
    X(cuMemAlloc_v2, void **memory, size_t bytes)                                                  \
    X(cuMemFree_v2, void *memory)                                                                  \
    X(cuMemAllocAsync, void **memory, size_t bytes, void *stream)                                  \
    X(cuMemFreeAsync, void *memory, void *stream)                                                  \
    X(cuMemcpyDtoHAsync_v2, void *to, const void *from, size_t bytes, void *stream)                \
    X(cuStreamSynchronize, void *stream)

#endif
