/* Figures for people to read. No test asserts on a time. */
#ifndef TESTS_COST_H
#define TESTS_COST_H

#include <stddef.h>
#include <stdint.h>

/* Of all threads, so that other processes disturb it little. */
double cpu_seconds(void);

void report_cost(const char *name, int64_t elements, double seconds, size_t scratch_bytes);

#endif
