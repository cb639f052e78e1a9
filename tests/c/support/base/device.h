/* The device that the tensors of a trial are on: the CPU, unless main() chooses an emulated one. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <opsift.h>

struct trial;

/* The functions are set if it is not the CPU. */
typedef struct tested_device {
    opsift_device device;
    int64_t largest_k; /* of topk, and so the longest line that is sorted */
    void (*begin)(struct trial *t);
    void (*adopt)(void *pages, size_t bytes); /* they become the device's memory */
    void (*disown)(void *pages);
    void (*hide_memory)(bool hidden); /* from the host */
} tested_device;

extern tested_device tested;

static inline bool tests_the_cpu(void) {
    return tested.device.type == OPSIFT_CPU;
}

#endif
