/* Every use of the driver makes the GPU's primary context current, which is the one that the CUDA
 * runtime and PyTorch use, and then restores the caller's. */
#include "cuda/driver.h"

#include "cuda/driver_api.h"
#include "cuda/jobs.h"
#include "cuda/tuning.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define AS_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
#define AS_SYMBOL(name, ...) {#name, &driver.name},

static struct { DRIVER_FUNCTIONS(AS_MEMBER) } driver;

static char driver_problem[200]; /* empty if there is none */

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static struct gpu {
    void *_Atomic context;
    void *modules[MODULE_COUNT];
} gpus[MOST_GPUS];

static const char *text_of(int code) {
    const char *text = NULL;
    return driver.cuGetErrorString(code, &text) == 0 ? text : "unknown error";
}

static const char *start_driver(void) {
    const struct {
        const char *name;
        void *slot;
    } symbols[] = {DRIVER_FUNCTIONS(AS_SYMBOL)};
    void *const library = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    if (!library)
        return dlerror();
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        void *const address = dlsym(library, symbols[i].name);
        if (!address)
            return dlerror();
        memcpy(symbols[i].slot, (const void *)&address, sizeof address);
    }
    const int code = driver.cuInit(0);
    return code ? text_of(code) : NULL;
}

static void load_driver(void) {
    const char *const problem = start_driver();
    if (problem)
        (void)snprintf(driver_problem, sizeof driver_problem, "%s", problem);
}

static opsift_status check(const struct call *call, int code, const char *action) {
    if (code == 0)
        return OPSIFT_OK;
    set_last_error(call->name, "%s failed on CUDA device %d: %s", action, call->device.index,
                   text_of(code));
    return code == DRIVER_OUT_OF_MEMORY ? OPSIFT_ERROR_MEMORY : OPSIFT_ERROR_DEVICE;
}

/* The context is never released, so it does no harm if two threads both retain it. */
static opsift_status open_gpu(const struct call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int index = call->device.index;
    if (index < 0 || index >= MOST_GPUS)
        return FAIL(call, DEVICE, "there is no CUDA device %d", index);
    if (gpus[index].context)
        return OPSIFT_OK;
    if (cuda_images.absence)
        return FAIL(call, UNSUPPORTED, "this build has no CUDA kernels: %s", cuda_images.absence);
    pthread_once(&once, load_driver);
    if (driver_problem[0])
        return FAIL(call, DEVICE, "the CUDA kernels are built, but the driver does not start: %s",
                    driver_problem);
    int device;
    void *context;
    TRY(check(call, driver.cuDeviceGet(&device, index), "finding the GPU"));
    TRY(check(call, driver.cuDevicePrimaryCtxRetain(&context, device), "opening the GPU"));
    gpus[index].context = context;
    return OPSIFT_OK;
}

static int enter(opsift_device device) {
    return driver.cuCtxPushCurrent_v2(gpus[device.index].context);
}

/* Returns `code`. */
static int leave(int code) {
    void *context;
    (void)driver.cuCtxPopCurrent_v2(&context);
    return code;
}

/* The code of `expression`, evaluated with the device's context current. */
#define ON_DEVICE(device, expression) (enter(device) ?: leave(expression))

static opsift_status check_view(const struct call *call, const struct view *view) {
    TRY(open_gpu(call));
    int long_dims = 0;
    for (int dim = 0; dim < view->ndim; dim++)
        long_dims += view->shape[dim] > 1;
    if (view_count(view) == 0)
        return OPSIFT_OK;
    if (long_dims > SPACE_DIMS)
        return FAIL(call, UNSUPPORTED, "%s has more than %d dimensions above size 1", view->name,
                    SPACE_DIMS);
    if ((uintptr_t)view->data % (uintptr_t)view_width(view) != 0)
        return FAIL(call, UNSUPPORTED, "%s is not aligned to its elements", view->name);
    return OPSIFT_OK;
}

static void *allocate(const struct allocation *allocation, size_t bytes) {
    void *memory = NULL;
    const int code = ON_DEVICE(allocation->device,
                               allocation->is_scratch
                                   ? driver.cuMemAllocAsync(&memory, bytes, allocation->stream)
                                   : driver.cuMemAlloc_v2(&memory, bytes));
    return code == 0 ? memory : NULL;
}

/* Any stream may still be using an output. */
static int free_when_idle(void *memory) {
    (void)driver.cuCtxSynchronize();
    return driver.cuMemFree_v2(memory);
}

static void release(const struct allocation *allocation) {
    (void)ON_DEVICE(allocation->device,
                    allocation->is_scratch
                        ? driver.cuMemFreeAsync(allocation->base, allocation->stream)
                        : free_when_idle(allocation->base));
}

opsift_status cuda_synchronize(const struct call *call) {
    TRY(open_gpu(call));
    return check(call, ON_DEVICE(call->device, driver.cuStreamSynchronize(call->context->stream)),
                 "the stream's work");
}

opsift_status cuda_copy_to_host(const struct call *call, void *to, const void *from, size_t bytes) {
    void *const stream = call->context->stream;
    TRY(check(call, ON_DEVICE(call->device, driver.cuMemcpyDtoHAsync_v2(to, from, bytes, stream)),
              "a copy to the host"));
    return cuda_synchronize(call);
}

const struct accelerator cuda_accelerator = {.check_view = check_view,
                                             .allocate = allocate,
                                             .release = release,
                                             .copy_to_host = cuda_copy_to_host};

static int find_kernel(struct kernel *kernel, int index) {
    void **const module = &gpus[index].modules[kernel->module];
    void *loaded = NULL, *handle = NULL;
    pthread_mutex_lock(&loading);
    int code = *module ? 0 : driver.cuModuleLoadData(&loaded, cuda_images.of[kernel->module]);
    if (code == 0 && !*module)
        *module = loaded;
    code = code ?: driver.cuModuleGetFunction(&handle, *module, kernel->name);
    pthread_mutex_unlock(&loading);
    if (code == 0)
        kernel->handles[index] = handle;
    return code;
}

opsift_status launch(const struct call *call, struct kernel *kernel, int64_t blocks, int threads,
                     const void *job) {
    const int index = call->device.index;
    if (!kernel->handles[index])
        TRY(check(call, ON_DEVICE(call->device, find_kernel(kernel, index)), "loading a kernel"));
    void *parameters[] = {(void *)job};
    const unsigned grid = (unsigned)min64(blocks, CUDA_MOST_BLOCKS);
    const int code = ON_DEVICE(
        call->device, driver.cuLaunchKernel(kernel->handles[index], grid, 1, 1, (unsigned)threads,
                                            1, 1, 0, call->context->stream, parameters, NULL));
    return check(call, code, "a launch");
}
