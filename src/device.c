/* The one place that knows which back ends there are. */
#include "device.h"

#include "cpu/dispatch.h"
#include "cuda/driver.h"
#include "cuda/table.h"

void call_begin(struct call *call, const opsift_context *context, const char *name) {
    call_init(call, context, name, &cuda_accelerator);
}

const struct kernels *kernels_for(const struct call *call) {
    return UNLIKELY(call->device.type == OPSIFT_CUDA) ? &cuda_kernels : cpu_kernels();
}
