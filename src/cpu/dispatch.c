#include "cpu/dispatch.h"

#include "cpu/simd/shuffle_tables.h"
#include "cpu/tuning/processor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

extern const struct kernels portable_kernels SYMBOL("portable_kernels");
extern const struct kernels neon_kernels SYMBOL("neon_kernels");
extern const struct kernels avx2_kernels SYMBOL("avx2_kernels");
extern const struct kernels avx512_kernels SYMBOL("avx512_kernels");

struct isa {
    const char *name;
    const struct kernels *kernels;
    bool (*is_present)(void);
};

static bool always(void) {
    return true;
}

/* These check for the features that cmake/Kernels.cmake lets the compiler use. */
#ifdef OPSIFT_HAS_avx2
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}
#endif

#ifdef OPSIFT_HAS_avx512
static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2");
}
#endif

/* From the least capable to the most. */
static const struct isa isas[] = {
    {"portable", &portable_kernels, always},
#ifdef OPSIFT_HAS_neon
    {"neon", &neon_kernels, always},
#endif
#ifdef OPSIFT_HAS_avx2
    {"avx2", &avx2_kernels, has_avx2},
#endif
#ifdef OPSIFT_HAS_avx512
    {"avx512", &avx512_kernels, has_avx512},
#endif
};

static const struct isa *_Atomic chosen;

/* Takes the most capable set that the processor has, up to the one that OPSIFT_ISA names. It also
 * fills in the tables that kernels read, before any of them can run. */
static void choose(void) {
    const char *const cap = getenv("OPSIFT_ISA");
    const struct isa *best = isas;
    for (const struct isa *isa = isas; isa < isas + sizeof isas / sizeof *isas; isa++) {
        if (isa->is_present())
            best = isa;
        if (cap && strcmp(cap, isa->name) == 0)
            break;
    }
    fill_lane_tables();
    examine_processor();
    atomic_store_explicit(&chosen, best, memory_order_release);
}

static const struct isa *chosen_isa(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (UNLIKELY(!atomic_load_explicit(&chosen, memory_order_acquire)))
        pthread_once(&once, choose);
    return atomic_load_explicit(&chosen, memory_order_relaxed);
}

const struct kernels *cpu_kernels(void) {
    return chosen_isa()->kernels;
}

const char *opsift_isa(void) {
    return chosen_isa()->name;
}
