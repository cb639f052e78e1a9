#include "cpu/tuning/processor.h"

#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* The sizes stay as here where the system does not tell them, as on most Arm machines. */
struct processor processor = {.l1_bytes = 32 * KIB, .l2_bytes = MIB};

static void ask_for_cache_sizes(void) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
    const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE};
    int64_t *const sizes[] = {&processor.l1_bytes, &processor.l2_bytes};
    for (size_t level = 0; level < sizeof names / sizeof *names; level++) {
        const long bytes = sysconf(names[level]);
        if (bytes > 0)
            *sizes[level] = bytes;
    }
#endif
}

static bool has_enhanced_rep_movsb(void) {
#ifdef __x86_64__
    enum { FEATURES_LEAF = 7, ERMS_BIT = 1 << 9 };
    unsigned a, b, c, d;
    return __get_cpuid_count(FEATURES_LEAF, 0, &a, &b, &c, &d) && (b & ERMS_BIT);
#else
    return false;
#endif
}

void examine_processor(void) {
    ask_for_cache_sizes();
    processor.has_fast_string_copy = has_enhanced_rep_movsb();
}
