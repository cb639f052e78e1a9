/* What src/cuda/kernels/gpu.h offers, for a C compiler. Blocks run one after another, so a static
 * variable serves as shared memory; threads switch only where they meet, so nothing is atomic. */
#ifndef TESTS_EMULATED_GPU_H
#define TESTS_EMULATED_GPU_H

#include "emulator.h"

#define KERNEL(name, job_type, most_threads)                                                       \
    INLINE void name##_body(const struct job_type *job);                                           \
    static void name##_entry(const void *job) {                                                    \
        name##_body(job);                                                                          \
    }                                                                                              \
    EXPORTED const struct emulated_kernel opsift_kernel_##name = {                                 \
        #name, name##_entry, sizeof(struct job_type), most_threads};                               \
    INLINE void name##_body(const struct job_type *job)

#define SHARED static
#define UNROLL
#define ROLLED
#define OUT_OF_LINE static __attribute__((unused))

#define GLOBAL(type, address) (*(type *)checked_address(address, sizeof(type), _Alignof(type)))

#define THREAD (launched.thread)
#define THREADS (launched.threads)
#define BLOCK_INDEX (launched.block)
#define BLOCKS (launched.blocks)

#define sync_block() meet_block(__COUNTER__)
#define warp_ballot(predicate) ballot_of(meet_warp(__COUNTER__, (predicate) != 0))
#define warp_sum(value) sum_of(meet_warp(__COUNTER__, (uint32_t)(value)))
#define warp_read(value, lane) meet_warp(__COUNTER__, (uint64_t)(value))[(lane) & (WARP - 1)]

#define shared_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)
#define global_add(counter, amount) shared_add(&GLOBAL(uint64_t, counter), amount)
#define global_min(least, value) lower_to(&GLOBAL(uint64_t, least), value)

#define count_ones(word) __builtin_popcount(word)
#define lowest_one(word) (__builtin_ffs((int)(word)) - 1)
#define multiply_high(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
#define square_root(value) __builtin_sqrtf(value)

INLINE uint32_t ballot_of(const uint64_t *lanes) {
    uint32_t bits = 0;
    for (int lane = 0; lane < WARP; lane++)
        bits |= (uint32_t)lanes[lane] << lane;
    return bits;
}

INLINE uint32_t sum_of(const uint64_t *lanes) {
    uint32_t sum = 0;
    for (int lane = 0; lane < WARP; lane++)
        sum += (uint32_t)lanes[lane];
    return sum;
}

INLINE void lower_to(uint64_t *least, uint64_t value) {
    *least = value < *least ? value : *least;
}

#endif
