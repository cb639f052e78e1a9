/* Large inputs and long runs. */
#include "library/workloads.h"
#include "support/base/cost.h"
#include "support/base/stack.h"
#include "support/suite.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1024, THREADS = 2, FIXED_SCRATCH = THREADS * 256 * KIB, MOST_CHECKS = 1 << 22 };

/* Measures allocations. A ledger would fill them with junk, which at these sizes takes longer than
 * the call. */
typedef struct meter {
    size_t live_bytes, peak_bytes;
} meter;

static void *allocate(void *user, size_t bytes, opsift_device device) {
    (void)device;
    meter *used = user;
    void *memory = malloc(bytes);
    used->live_bytes += malloc_usable_size(memory);
    if (used->live_bytes > used->peak_bytes)
        used->peak_bytes = used->live_bytes;
    return memory;
}

static void release(void *user, void *memory, opsift_device device) {
    (void)device;
    ((meter *)user)->live_bytes -= malloc_usable_size(memory);
    free(memory);
}

static workload_args args_with_rows(trial *t, int64_t rows) {
    array *matrix = new_array(&t->memory, OPSIFT_UINT8, SHAPE(rows, COLUMNS));
    for (int i = 0; i < COLUMNS; i++)
        matrix->bytes[i] = (uint8_t)i;
    for (int64_t row = 1; row < rows; row++)
        memcpy(element_at(matrix, row * COLUMNS), matrix->bytes, COLUMNS);
    opsift_tensor *views = arena_allocate(&t->memory, 3 * sizeof(opsift_tensor));
    views[0] = views[1] = view_of(matrix);
    views[1].ndim = 1;
    views[1].shape = &matrix->count;
    views[2] = views[1];
    views[2].dtype = OPSIFT_BOOL;
    return (workload_args){.rows = rows,
                           .count = matrix->count,
                           .matrix = views,
                           .flat = views + 1,
                           .mask = views + 2};
}

static long double entry_of(const opsift_tensor *tensor, int64_t i) {
    int64_t offset = 0;
    for (int dim = tensor->ndim - 1; dim >= 0; i /= tensor->shape[dim--])
        offset += i % tensor->shape[dim] * tensor->strides[dim];
    size_t bytes = (size_t)offset * DTYPES[tensor->dtype].width;
    return load_number(tensor->dtype, (const uint8_t *)tensor->data + bytes).real;
}

/* Evenly spaced entries from the last one down, at a step that visits every column. */
static void check_entries(const workload *load, const workload_args *args, int64_t most_checks) {
    int64_t count = element_count(shape_of(args->out));
    CHECK_THAT(count > 0 && load->entry(args, count) == -1, "%s gave only %" PRId64 " entries",
               load->name, count);
    int64_t step = 1 + count / most_checks;
    for (int64_t i = count - 1; i >= 0; i -= step + (step % COLUMNS == 0))
        CHECK_THAT(entry_of(args->out, i) == load->entry(args, i),
                   "entry %" PRId64 " of %s is %Lg, not %" PRId64, i, load->name,
                   entry_of(args->out, i), load->entry(args, i));
}

static void free_outputs(workload_args *args) {
    for (int64_t i = 0; i < COUNT_OF(args->out); i++)
        opsift_free(&args->out[i]);
}

static void run_within_bounds(const workload *load, workload_args args) {
    meter used = {0};
    args.context =
        &(opsift_context){.memory = {allocate, release, &used}, .threads.count = THREADS};
    double started = cpu_seconds();
    confine_stack();
    opsift_status status = load->call(&args);
    release_stack();
    CHECK_THAT(status == OPSIFT_OK, "%s", opsift_last_error());
    size_t scratch = used.peak_bytes - used.live_bytes;
    report_cost(load->name, args.count, cpu_seconds() - started, scratch);
    CHECK_THAT((double)scratch <= FIXED_SCRATCH + load->scratch_per_element * (double)args.count,
               "%s took %zu bytes of scratch", load->name, scratch);
    check_entries(load, &args, MOST_CHECKS);
    free_outputs(&args);
    CHECK(used.live_bytes == 0);
}

static void run_each_workload(trial *t, int64_t elements) {
    workload_args args = args_with_rows(t, elements / COLUMNS);
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        run_within_bounds(&WORKLOADS[i], args);
}

static void small_workloads(trial *t) {
    run_each_workload(t, 20000);
}

static void usual_and_tenfold_workloads(trial *t) {
    workload_args usual = args_with_rows(t, 10000000 / COLUMNS);
    workload_args tenfold = args_with_rows(t, 10 * usual.rows);
    for (int i = 0; i < WORKLOAD_COUNT; i++) {
        run_within_bounds(&WORKLOADS[i], usual);
        run_within_bounds(&WORKLOADS[i], tenfold);
    }
}

/* So far past 2^31 elements that a result with all but one column is past it too. */
static void huge_workloads(trial *t) {
    run_each_workload(t, ((int64_t)1 << 31) + (1 << 24));
}

/* Even a plain copy of this many bytes is shared among MANY_TASKS. */
static void workloads_on_many_tasks(trial *t) {
    enum { ELEMENTS = 13000000, SAMPLED_CHECKS = 20000 };
    workload_args args = args_with_rows(t, ELEMENTS / COLUMNS);
    int fully_shared = 0;
    for (int i = 0; i < WORKLOAD_COUNT; i++) {
        note("%s", WORKLOADS[i].name);
        args.context = &(opsift_context){.threads = shuffled_tasks(t->choices, MANY_TASKS)};
        CHECK_THAT(WORKLOADS[i].call(&args) == OPSIFT_OK, "%s", opsift_last_error());
        check_entries(&WORKLOADS[i], &args, SAMPLED_CHECKS);
        free_outputs(&args);
        fully_shared += widest_shuffled_region() == MANY_TASKS;
    }
    CHECK_THAT(fully_shared >= WORKLOAD_COUNT * 3 / 4, "only %d used every task", fully_shared);
}

/* ---- Long runs ------------------------------------------------------------------------------- */

typedef struct footprint {
    size_t heap_bytes;
    int64_t threads;
    int64_t mapped_kib;
} footprint;

static int64_t status_figure(const char *name) {
    char text[4 * KIB] = {0};
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status && fread(text, 1, sizeof text - 1, status) > 0 && fclose(status) == 0);
    const char *line = strstr(text, name);
    CHECK(line);
    return strtoll(line + strlen(name), NULL, 10);
}

static footprint measure_footprint(void) {
    footprint now = {.threads = status_figure("Threads:"), .mapped_kib = status_figure("VmSize:")};
    struct mallinfo2 heap = mallinfo2();
    now.heap_bytes = heap.uordblks + heap.hblkhd;
    return now;
}

/* Calls with the default context: mostly tiny, some on the pool, and some that fail. */
static void make_calls(workload_args *tiny, workload_args *threaded, int64_t calls) {
    for (int64_t call = 0; call < calls; call++) {
        const workload *load = &WORKLOADS[call % WORKLOAD_COUNT];
        workload_args *args = call / WORKLOAD_COUNT % 1000 == 0 ? threaded : tiny;
        CHECK_THAT(load->call(args) == OPSIFT_OK, "%s", opsift_last_error());
        free_outputs(args);
        CHECK(opsift_sort(NULL, tiny->flat, 0, false, NULL, NULL) == OPSIFT_ERROR_PARAMETER);
    }
}

/* The growth that is allowed is for malloc's caches. If one operator leaked one small block per
 * call, that would come to 1 MiB. */
static void a_million_calls_do_not_grow_the_process(trial *t) {
    workload_args tiny = args_with_rows(t, 2);
    workload_args threaded = args_with_rows(t, 4000);
    make_calls(&tiny, &threaded, 50000);
    footprint before = measure_footprint();
    make_calls(&tiny, &threaded, 1000000);
    footprint after = measure_footprint();
    printf("heap %zu -> %zu bytes, mapped %" PRId64 " -> %" PRId64 " KiB\n", before.heap_bytes,
           after.heap_bytes, before.mapped_kib, after.mapped_kib);
    CHECK(after.heap_bytes <= before.heap_bytes + 16 * KIB);
    CHECK(after.mapped_kib <= before.mapped_kib + 256);
    CHECK(after.threads == before.threads);
}

SUITE(workloads, .examples = TESTS({"workloads", small_workloads}));

SUITE(shared_workloads, .examples = TESTS({"workloads", workloads_on_many_tasks}),
      .ignores_isa = true, .not_under_tsan = true);

SUITE(growth, .examples = TESTS({"workloads", usual_and_tenfold_workloads}), .ignores_isa = true,
      .slow = true, .runs_alone = true);

/* It needs 19 GiB of memory. */
SUITE(huge, .examples = TESTS({"workloads", huge_workloads}), .ignores_isa = true, .slow = true,
      .runs_alone = true);

SUITE(endurance, .examples = TESTS({"workloads", a_million_calls_do_not_grow_the_process}),
      .ignores_isa = true, .slow = true, .runs_alone = true);
