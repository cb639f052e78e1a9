/* A call of each operator whose result is known at any size, with no reference to compute.
 *
 * The input is a matrix of bytes in which each element is the number of its column. */
#ifndef TESTS_WORKLOADS_H
#define TESTS_WORKLOADS_H

#include <opsift.h>

/* A prime, so that an offset which wraps at a power of two lands in the wrong column. */
enum { COLUMNS = 251 };

typedef struct workload_args {
    const opsift_context *context;
    int64_t rows, count;
    const opsift_tensor *matrix;
    const opsift_tensor *flat;
    const opsift_tensor *mask; /* `flat` as bool: all but the first column */
    opsift_tensor out[2];
} workload_args;

/* Entry `i` of the first output, in row-major order; -1 past its end. */
typedef int64_t entry_formula(const workload_args *args, int64_t i);

typedef struct workload {
    const char *name;
    opsift_status (*call)(workload_args *args);
    entry_formula *entry;
    double scratch_per_element; /* in bytes, beyond a fixed amount for each thread */
} workload;

extern const workload WORKLOADS[];
extern const int WORKLOAD_COUNT;

#endif
