/* cc cuda.c $(pkg-config --cflags --libs opsift)
 *
 * The median of a million numbers on a GPU. A real program has its device pointers and its stream
 * from CUDA's runtime; this one borrows three functions of the driver, so as to need no toolkit. */
#include <opsift.h>

#include <dlfcn.h>
#include <stdio.h>

enum { COUNT = 1000001 };

static int fail(const char *problem) {
    fprintf(stderr, "%s\n", problem);
    return 1;
}

int main(void) {
    const opsift_device gpu = {OPSIFT_CUDA, 0};
    if (opsift_synchronize(NULL, gpu) != OPSIFT_OK) {
        printf("this example needs a GPU (%s)\n", opsift_last_error());
        return 0;
    }

    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *primary;
    int (*retain)(void **, int), (*make_current)(void *), (*copy)(void *, void *, size_t, void *);
    *(void **)&retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    *(void **)&make_current = dlsym(driver, "cuCtxSetCurrent");
    *(void **)&copy = dlsym(driver, "cuMemcpyAsync");
    if (retain(&primary, gpu.index) || make_current(primary))
        return fail("the GPU could not be opened");
    const opsift_context context = {.stream = (void *)2}; /* CUDA's name for this thread's own */

    static float numbers[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        numbers[i] = (float)(i * 7919 % COUNT);
    const opsift_tensor like = {
        .dtype = OPSIFT_FLOAT32, .ndim = 1, .shape = (int64_t[]){COUNT}, .device = gpu};
    opsift_tensor x = {0}, median = {0};
    float answer;
    if (opsift_prepare_output(&context, &like, &x) != OPSIFT_OK)
        return fail(opsift_last_error());
    if (copy(x.data, numbers, sizeof numbers, context.stream))
        return fail("the numbers could not be copied to the GPU");

    /* The call only queues the work. */
    if (opsift_median(&context, &x, OPSIFT_ALL_DIMS, false, &median, NULL) != OPSIFT_OK)
        return fail(opsift_last_error());
    if (copy(&answer, median.data, sizeof answer, context.stream))
        return fail("the answer could not be copied back");
    if (opsift_synchronize(&context, gpu) != OPSIFT_OK)
        return fail(opsift_last_error());
    printf("the median is %g\n", answer);
    opsift_free(&x);
    opsift_free(&median);
    return 0;
}
