#include "device.h"

#include "cpu/dispatch.h"

const struct kernels *kernels_for(const struct call *call) {
    (void)call;
    return cpu_kernels();
}
