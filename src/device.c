#include "device.h"

#include "cpu/dispatch.h"
#include "cuda/table.h"

const struct kernels *kernels_for(const struct call *call) {
    return UNLIKELY(call->device.type == OPSIFT_CUDA) ? &cuda_kernels : cpu_kernels();
}
