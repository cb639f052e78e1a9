/* The device that the tensors of a trial are on: the CPU, unless main() chooses an emulated one. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <opsift.h>

struct trial;

/* The functions are NULL for the CPU. */
typedef struct test_device {
    opsift_device device;
    int64_t largest_k;                        /* for topk; also the longest line that it can sort */
    void (*begin)(struct trial *t);           /* called at the start of each trial */
    void (*adopt)(void *pages, size_t bytes); /* makes these pages the device's memory */
    void (*disown)(void *pages);              /* makes them the host's again */
    void (*hide_memory)(bool hidden);         /* while hidden, the host faults on device memory */
} test_device;

extern test_device device_under_test;

static inline bool tests_the_cpu(void) {
    return device_under_test.device.type == OPSIFT_CPU;
}

#endif
