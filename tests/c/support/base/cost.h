/* Prints times and scratch sizes for people to read. No test passes or fails on a time. */
#ifndef TESTS_COST_H
#define TESTS_COST_H

#include <stddef.h>
#include <stdint.h>

/* The CPU time of all the process's threads. Unlike wall time, it depends little on other load. */
double cpu_seconds(void);

void report_cost(const char *name, int64_t elements, double seconds, size_t scratch_bytes);

#endif
