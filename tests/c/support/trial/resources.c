#include "support/trial/resources.h"

#include "support/base/check.h"
#include "support/base/device.h"
#include "support/base/guarded.h"
#include "support/reference/dtypes.h"
#include "support/reference/shape.h"

#include <stdlib.h>

typedef struct allocation {
    struct allocation *next;
    guarded_block block;
    size_t bytes;
    shape shape; /* these two serve a factory's outputs */
    int64_t strides[OPSIFT_MAX_DIMS];
} allocation;

static void *allocate(void *user, size_t bytes, opsift_device device) {
    ledger *books = user;
    CHECK(pthread_equal(books->owner, pthread_self()));
    CHECK(device.type == OPSIFT_CPU || device.type == device_under_test.device.type);
    if (++books->requests == books->failing_request || bytes > (size_t)1 << 40)
        return NULL;
    allocation *entry = checked_calloc(sizeof(allocation));
    const bool is_on_cpu = device.type == OPSIFT_CPU;
    entry->block = guarded_allocate(bytes, true, (size_t)(is_on_cpu && books->requests % 3 == 0));
    if (!is_on_cpu)
        device_under_test.adopt(entry->block.pages, entry->block.page_bytes);
    entry->bytes = bytes;
    entry->next = books->live;
    books->live = entry;
    books->live_count++;
    books->live_bytes += bytes;
    if (books->live_bytes > books->peak_bytes)
        books->peak_bytes = books->live_bytes;
    return entry->block.data;
}

static void release(void *user, void *memory, opsift_device device) {
    ledger *books = user;
    CHECK(pthread_equal(books->owner, pthread_self()));
    CHECK(device.type == OPSIFT_CPU || device.type == device_under_test.device.type);
    allocation **link = &books->live;
    while (*link && (*link)->block.data != memory)
        link = &(*link)->next;
    allocation *entry = *link;
    CHECK_THAT(entry, "%p was released but is not allocated", memory);
    *link = entry->next;
    books->live_count--;
    books->live_bytes -= entry->bytes;
    guarded_release(entry->block);
    free(entry);
}

opsift_allocator ledger_allocator(ledger *books) {
    books->owner = pthread_self();
    return (opsift_allocator){.allocate = allocate, .release = release, .user = books};
}

static bool create_output(void *user, opsift_tensor *tensor) {
    ledger *books = user;
    shape wanted = shape_of(tensor);
    size_t bytes = (size_t)element_count(wanted) * DTYPES[tensor->dtype].width;
    void *data = allocate(books, bytes, tensor->device);
    if (!data)
        return false;
    allocation *entry = books->live;
    entry->shape = wanted;
    for (int dim = 0; dim < wanted.ndim; dim++)
        entry->strides[dim] = tensor->strides[dim];
    tensor->data = data;
    tensor->shape = entry->shape.sizes;
    tensor->strides = entry->strides;
    tensor->owner = entry;
    return true;
}

static void destroy_output(void *user, opsift_tensor *tensor) {
    release(user, tensor->data, tensor->device);
}

opsift_factory ledger_factory(ledger *books) {
    books->owner = pthread_self();
    return (opsift_factory){.create = create_output, .destroy = destroy_output, .user = books};
}

static _Thread_local ledger *malloc_watcher;

void watch_malloc(ledger *books) {
    malloc_watcher = books;
}

/* With --wrap=malloc, the linker sends calls of malloc() to __wrap_malloc(), and calls of this to
 * malloc(). */
void *__real_malloc(size_t bytes);

/* Visible, or the linker refuses any shared library that calls malloc(). */
__attribute__((visibility("default"))) void *__wrap_malloc(size_t bytes) {
    ledger *books = malloc_watcher;
    return books && ++books->requests == books->failing_request ? NULL : __real_malloc(bytes);
}

/* The state of run_shuffled(). It is not on the stack, where it would count against the call. */
static _Thread_local struct {
    choices source;
    int most_tasks;
    int order[MANY_TASKS];
    int widest_region;
} shuffler;

static void run_shuffled(void *user, int tasks, opsift_task *task, void *argument) {
    (void)user;
    CHECK_THAT(tasks <= shuffler.most_tasks, "%d tasks for %d threads", tasks, shuffler.most_tasks);
    if (tasks > shuffler.widest_region)
        shuffler.widest_region = tasks;
    for (int i = 0; i < tasks; i++) { /* Fisher and Yates's shuffle, inside out */
        const int64_t place = choose_below(&shuffler.source, i + 1);
        shuffler.order[i] = shuffler.order[place];
        shuffler.order[place] = i;
    }
    for (int i = 0; i < tasks; i++)
        task(argument, shuffler.order[i]);
}

opsift_threads shuffled_tasks(choices *source, int count) {
    note("%d tasks, shuffled", count);
    shuffler.source = choices_for_bulk(source);
    shuffler.most_tasks = count;
    shuffler.widest_region = 0;
    return (opsift_threads){.run = run_shuffled, .count = count};
}

int widest_shuffled_region(void) {
    return shuffler.widest_region;
}

opsift_threads choose_threads(choices *source) {
    const int count = THREAD_COUNTS[choose_below(source, COUNT_OF(THREAD_COUNTS))];
    if (count == MANY_TASKS || one_in(source, 3))
        return shuffled_tasks(source, count);
    note("%d threads", count);
    return (opsift_threads){.count = count};
}
