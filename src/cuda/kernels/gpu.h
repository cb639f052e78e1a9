/* All that kernels use of CUDA. The emulator has a header with the same names, which is why the
 * kernels keep to what C and C++ have in common. */
#ifndef OPSIFT_CUDA_KERNELS_GPU_H
#define OPSIFT_CUDA_KERNELS_GPU_H

#include "cuda/jobs.h"

#ifndef __CUDACC__
#include <emulated_gpu.h>
#else

/* Precedes the body of a kernel, which sees its argument as `job`. */
#define KERNEL(name, job_type, most_threads)                                                       \
    INLINE void name##_body(const struct job_type *job);                                           \
    extern "C" __global__ void __launch_bounds__(most_threads, 1)                                  \
        opsift_kernel_##name(const __grid_constant__ struct job_type job) {                        \
        name##_body(&job);                                                                         \
    }                                                                                              \
    INLINE void name##_body(const struct job_type *job)

#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define OUT_OF_LINE static __device__ __noinline__

/* An object in the device's memory. Every access to that memory goes through this. */
#define GLOBAL(type, address) (*(type *)(address))

#define THREAD ((int)threadIdx.x)
#define THREADS ((int)blockDim.x)
#define BLOCK_INDEX ((int64_t)blockIdx.x)
#define BLOCKS ((int64_t)gridDim.x)

/* Every thread of the block, or of the warp, must reach the same one of these. */
#define sync_block() __syncthreads()
#define warp_ballot(predicate) __ballot_sync(UINT32_MAX, predicate)
#define warp_sum(value) __reduce_add_sync(UINT32_MAX, (unsigned)(value))
#define warp_read(value, lane) __shfl_sync(UINT32_MAX, (unsigned long long)(value), lane)

#define shared_add(counter, amount) atomicAdd(counter, (unsigned)(amount))
#define global_add(counter, amount) atomicAdd((unsigned long long *)(counter), amount)
#define global_min(least, value) atomicMin((unsigned long long *)(least), value)

#define count_ones(word) __popc(word)
#define lowest_one(word) (__ffs((int)(word)) - 1)
#define multiply_high(a, b) __umul64hi(a, b)
#define square_root(value) sqrtf(value)

/* Stops the kernel and poisons the context, as a failed assert() does. */
#define fail_assertion(text) __assert_fail(text, "opsift", __LINE__, __func__)

#endif
#endif
