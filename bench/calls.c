/* The cost of one call from C, on float32 inputs from tiny to large.
 *
 * usage: opsift_calls [WORD...]
 * It times the cases whose "operator/shape" contains any WORD, such as "topk", "/tiny" or
 * "sort/long". OPSIFT_NUM_THREADS and OPSIFT_ISA apply. */
#define _POSIX_C_SOURCE 200809L

#include <opsift.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum { BATCHES = 7, MOST_OUTPUTS = 3 };

static const double BATCH_SECONDS = 0.002;

struct shape {
    const char *name;
    int64_t sizes[2];
};

static const struct shape SHAPES[] = {
    {"tiny", {4, 25}},
    {"rows", {4000, 1000}},
    {"long", {1, 4000000}},
};

struct inputs {
    opsift_tensor values;  /* uniform in [0, 1) */
    opsift_tensor labels;  /* int64, each a random column */
    opsift_tensor mask;    /* half true */
    opsift_tensor columns; /* a tenth as many random columns as there are */
};

typedef opsift_status operation(const struct inputs *in, opsift_tensor *out);

static opsift_status run_clone(const struct inputs *in, opsift_tensor *out) {
    return opsift_clone(NULL, &in->values, OPSIFT_CONTIGUOUS_FORMAT, out);
}

static opsift_status run_cast(const struct inputs *in, opsift_tensor *out) {
    return opsift_cast(NULL, &in->values, OPSIFT_BFLOAT16, out);
}

static opsift_status run_stack(const struct inputs *in, opsift_tensor *out) {
    const opsift_tensor pair[] = {in->values, in->values};
    return opsift_stack(NULL, pair, COUNT_OF(pair), 1, out);
}

static opsift_status run_where(const struct inputs *in, opsift_tensor *out) {
    return opsift_where(NULL, &in->mask, &in->values, OPSIFT_REAL(0), out);
}

static opsift_status run_masked_fill(const struct inputs *in, opsift_tensor *out) {
    return opsift_masked_fill(NULL, &in->values, &in->mask, OPSIFT_REAL(0), out);
}

static opsift_status run_masked_select(const struct inputs *in, opsift_tensor *out) {
    return opsift_masked_select(NULL, &in->values, &in->mask, out);
}

static opsift_status run_nonzero(const struct inputs *in, opsift_tensor *out) {
    return opsift_nonzero(NULL, &in->mask, out);
}

static opsift_status run_index_fill(const struct inputs *in, opsift_tensor *out) {
    return opsift_index_fill(NULL, &in->values, 1, &in->columns, OPSIFT_REAL(0), out);
}

static opsift_status run_index_select(const struct inputs *in, opsift_tensor *out) {
    return opsift_index_select(NULL, &in->values, 1, &in->columns, out);
}

static opsift_status run_gather(const struct inputs *in, opsift_tensor *out) {
    return opsift_gather(NULL, &in->values, 1, &in->labels, out);
}

static opsift_status run_scatter(const struct inputs *in, opsift_tensor *out) {
    return opsift_scatter(NULL, &in->values, 1, &in->labels, &in->values, out);
}

static opsift_status run_kthvalue(const struct inputs *in, opsift_tensor *out) {
    return opsift_kthvalue(NULL, &in->values, in->values.shape[1] / 3, 1, false, &out[0], &out[1]);
}

static opsift_status run_median(const struct inputs *in, opsift_tensor *out) {
    return opsift_median(NULL, &in->values, 1, false, &out[0], &out[1]);
}

static opsift_status run_quantile(const struct inputs *in, opsift_tensor *out) {
    return opsift_quantile(NULL, &in->values, OPSIFT_REAL(0.9), 1, false, OPSIFT_LINEAR, out);
}

static opsift_status run_topk(const struct inputs *in, opsift_tensor *out) {
    return opsift_topk(NULL, &in->values, 10, 1, true, true, &out[0], &out[1]);
}

static opsift_status run_sort(const struct inputs *in, opsift_tensor *out) {
    return opsift_sort(NULL, &in->values, 1, false, &out[0], &out[1]);
}

static opsift_status run_unique(const struct inputs *in, opsift_tensor *out) {
    return opsift_unique(NULL, &in->labels, OPSIFT_ALL_DIMS, &out[0], &out[1], &out[2]);
}

static const struct {
    const char *name;
    operation *run;
} OPERATIONS[] = {
    {"clone", run_clone},
    {"cast", run_cast},
    {"stack", run_stack},
    {"where", run_where},
    {"masked_fill", run_masked_fill},
    {"masked_select", run_masked_select},
    {"nonzero", run_nonzero},
    {"index_fill", run_index_fill},
    {"index_select", run_index_select},
    {"gather", run_gather},
    {"scatter", run_scatter},
    {"kthvalue", run_kthvalue},
    {"median", run_median},
    {"quantile", run_quantile},
    {"topk", run_topk},
    {"sort", run_sort},
    {"unique", run_unique},
};

static void check(opsift_status status) {
    if (status != OPSIFT_OK) {
        fprintf(stderr, "%s\n", opsift_last_error());
        exit(EXIT_FAILURE);
    }
}

static opsift_tensor allocate(opsift_dtype dtype, int ndim, const int64_t *shape) {
    opsift_tensor tensor = {0};
    check(opsift_prepare_output(
        NULL, &(opsift_tensor){.dtype = dtype, .ndim = ndim, .shape = shape}, &tensor));
    return tensor;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static struct inputs make_inputs(const int64_t *sizes) {
    const int64_t cols = sizes[1], picked = cols / 10;
    const struct inputs in = {allocate(OPSIFT_FLOAT32, 2, sizes), allocate(OPSIFT_INT64, 2, sizes),
                              allocate(OPSIFT_BOOL, 2, sizes), allocate(OPSIFT_INT64, 1, &picked)};
    uint64_t state = 1;
    for (int64_t i = 0; i < sizes[0] * cols; i++) {
        ((float *)in.values.data)[i] = (float)(next_random(&state) >> 8) * 0x1p-24F;
        ((int64_t *)in.labels.data)[i] = next_random(&state) % cols;
        ((bool *)in.mask.data)[i] = next_random(&state) >> 31;
    }
    for (int64_t i = 0; i < picked; i++)
        ((int64_t *)in.columns.data)[i] = next_random(&state) % cols;
    return in;
}

static void free_inputs(struct inputs *in) {
    opsift_free(&in->values);
    opsift_free(&in->labels);
    opsift_free(&in->mask);
    opsift_free(&in->columns);
}

static void free_outputs(opsift_tensor *out) {
    for (int i = 0; i < MOST_OUTPUTS && out[i].owner; i++)
        opsift_free(&out[i]);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_batch(operation *run, const struct inputs *in, opsift_tensor *out, int calls,
                         bool frees_outputs) {
    const double start = seconds_now();
    for (int i = 0; i < calls; i++) {
        check(run(in, out));
        if (frees_outputs)
            free_outputs(out);
    }
    return seconds_now() - start;
}

static int compare_times(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The median over batches that are long enough for the clock. */
static double seconds_per_call(operation *run, const struct inputs *in, bool frees_outputs) {
    opsift_tensor out[MOST_OUTPUTS] = {0};
    time_batch(run, in, out, 1, frees_outputs);
    int calls = 1;
    while (time_batch(run, in, out, calls, frees_outputs) < BATCH_SECONDS)
        calls *= 2;
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(run, in, out, calls, frees_outputs) / calls;
    free_outputs(out);
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 2];
}

static bool is_wanted(const char *name, char **words) {
    for (char **word = words; *word; word++)
        if (strstr(name, *word))
            return true;
    return !*words;
}

/* Returns the number of cases that were wanted. */
static int time_shape(const struct shape *shape, char **words) {
    struct inputs in = make_inputs(shape->sizes);
    const int64_t rows = shape->sizes[0], cols = shape->sizes[1];
    int timed = 0;
    for (int i = 0; i < COUNT_OF(OPERATIONS); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s/%s", OPERATIONS[i].name, shape->name);
        if (!is_wanted(name, words))
            continue;
        const double fresh = seconds_per_call(OPERATIONS[i].run, &in, true);
        const double reused = seconds_per_call(OPERATIONS[i].run, &in, false);
        printf("%-20s %5lld x %-8lld %12.3f %12.3f %12.3f\n", name, (long long)rows,
               (long long)cols, fresh * 1e6, reused * 1e6, reused * 1e9 / (double)(rows * cols));
        fflush(stdout);
        timed++;
    }
    free_inputs(&in);
    return timed;
}

int main(int argc, char **argv) {
    char **const words = argv + (argc > 0);
    printf("opsift %s, %s, %d threads. Outputs are allocated and freed (fresh), or reused.\n",
           opsift_version(), opsift_isa(), opsift_default_threads());
    printf("%-20s %-16s %12s %12s %12s\n", "case", "    shape", "fresh us", "reused us",
           "ns/element");
    int timed = 0;
    for (int i = 0; i < COUNT_OF(SHAPES); i++)
        timed += time_shape(&SHAPES[i], words);
    if (timed == 0)
        fprintf(stderr, "no case's name contains \"%s\"\n", *words);
    return timed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
