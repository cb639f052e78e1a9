/* The driver's entry points. Work is done as soon as it is queued. */
#include "emulator.h"

#include "cuda/driver_api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_DEVICE = 101, NOT_FOUND = 500, LAUNCH_REFUSED = 701, ASSERTION_FAILED = 710 };
enum { MOST_PARAMETER_BYTES = 32764 };

#define AS_PROTOTYPE(name, ...) EXPORTED int name(__VA_ARGS__);
DRIVER_FUNCTIONS(AS_PROTOTYPE)

struct emulator emulator;

static bool is_initialised;
static char contexts[EMULATED_GPUS];
static void *current;

/* A function belongs to the context in which its module was loaded. */
static struct function {
    const struct emulated_kernel *kernel;
    void *context;
} functions[128];
static size_t function_count;

void stop_emulator(const char *problem) {
    (void)fprintf(stderr, "emulator: %s\n", problem);
    if (launched.kernel)
        (void)fprintf(stderr, "in %s, block %lld, thread %d\n", launched.kernel->name,
                      (long long)launched.block, launched.thread);
    abort();
}

void fail_assertion(const char *text) {
    (void)text;
    emulator.is_poisoned = true;
}

static int health(void) {
    INSIST(current == &contexts[emulator.gpu], "the GPU's context is not current");
    return emulator.is_poisoned ? ASSERTION_FAILED : 0;
}

static int health_of(const void *stream) {
    INSIST(stream == emulator.stream, "work for another stream than the caller's");
    return health();
}

int cuInit(unsigned flags) {
    is_initialised = flags == 0;
    return 0;
}

int cuGetErrorString(int code, const char **text) {
    *text = code == ASSERTION_FAILED ? "an assertion failed" : "the emulator refuses";
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    INSIST(is_initialised, "the driver is not initialised");
    *device = ordinal;
    return ordinal < EMULATED_GPUS ? 0 : INVALID_DEVICE;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = &contexts[device];
    return 0;
}

int cuCtxPushCurrent_v2(void *context) {
    INSIST(context && !current, "a context is missing, or was never popped");
    current = context;
    return 0;
}

int cuCtxPopCurrent_v2(void **context) {
    INSIST(current, "no context is current");
    *context = current;
    current = NULL;
    return 0;
}

int cuCtxSynchronize(void) {
    emulator.waits++;
    return health();
}

int cuStreamSynchronize(void *stream) {
    emulator.waits++;
    return health_of(stream);
}

int cuModuleLoadData(void **module, const void *image) {
    INSIST(image, "a module with no image");
    *module = current;
    return health();
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    INSIST(module == current, "a module of another context");
    INSIST(function_count < sizeof functions / sizeof *functions, "functions are not remembered");
    const struct emulated_kernel *const kernel = dlsym(RTLD_DEFAULT, name);
    functions[function_count] = (struct function){kernel, current};
    *function = &functions[function_count++];
    return kernel ? health() : NOT_FOUND;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra) {
    const struct function *const loaded = function;
    const struct emulated_kernel *const kernel = loaded->kernel;
    INSIST(loaded->context == current, "a function of another context");
    INSIST(grid_x >= 1 && grid_x <= INT32_MAX, "a grid out of range");
    INSIST(block_x >= 1 && block_x <= (unsigned)kernel->most_threads, "a block out of range");
    INSIST(block_x % 32 == 0, "a partial warp");
    INSIST(kernel->job_bytes <= MOST_PARAMETER_BYTES, "an argument that is too large");
    INSIST(grid_y * grid_z * block_y * block_z == 1 && !shared_bytes && !extra,
           "a kind of launch that is not emulated");
    if (health_of(stream) || emulator.refuses_launches)
        return health() ?: LAUNCH_REFUSED;
    void *const job = malloc(kernel->job_bytes);
    INSIST(job, "no memory");
    const bool is_capped = emulator.most_blocks > 0 && grid_x > emulator.most_blocks;
    launched = (struct launched){.kernel = kernel,
                                 .job = memcpy(job, parameters[0], kernel->job_bytes),
                                 .blocks = is_capped ? emulator.most_blocks : grid_x,
                                 .threads = (int)block_x};
    expose_memory(true);
    run_grid();
    expose_memory(false);
    launched.kernel = NULL;
    free(job);
    emulator.launches++;
    return 0;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    INSIST(bytes > 0, "an allocation of nothing");
    if (health())
        return health();
    *memory = emulator.refuses_memory ? NULL : allocate_pages(bytes);
    emulator.allocations += *memory != NULL;
    return *memory ? 0 : DRIVER_OUT_OF_MEMORY;
}

int cuMemFree_v2(void *memory) {
    free_pages(memory);
    emulator.allocations--;
    return health();
}

int cuMemAllocAsync(void **memory, size_t bytes, void *stream) {
    return health_of(stream) ?: cuMemAlloc_v2(memory, bytes);
}

int cuMemFreeAsync(void *memory, void *stream) {
    (void)health_of(stream);
    return cuMemFree_v2(memory);
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    expose_memory(true);
    memcpy(to, checked_address(from, bytes, 1), bytes);
    expose_memory(false);
    return health_of(stream);
}
