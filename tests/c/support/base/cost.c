#include "support/base/cost.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

void report_cost(const char *name, int64_t elements, double seconds, size_t scratch_bytes) {
    printf("%-32s %11" PRId64 " elements %10.2f ms of CPU %11zu bytes of scratch\n", name, elements,
           1000 * seconds, scratch_bytes);
    (void)fflush(stdout);
}
