/* What the ordering operators promise whatever the data: bounded scratch, and no stray access or
 * endless loop while another thread changes the input. */
#include "order/ranking.h"
#include "support/base/cost.h"
#include "support/base/stack.h"
#include "support/reference/patterns.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>

typedef enum operation { MEDIAN, QUANTILE, TOPK, SORT, UNIQUE, UNIQUE_CONSECUTIVE } operation;

/* A call on a row-major matrix with `lines` lines along `dim`. */
typedef struct request {
    operation operation;
    opsift_dtype dtype;
    int64_t lines, length;
    int dim;
    int amount;  /* k, or the number of fractions */
    bool option; /* skip NaNs, leave topk unsorted, sort in descending order, give the inverse */
} request;

/* One for each algorithm. unique takes a single line as elements, and several as slices. */
static const request REQUESTS[] = {
    {MEDIAN, OPSIFT_FLOAT16, 4000, 16, 1, 1, true},
    {MEDIAN, OPSIFT_FLOAT32, 8, 9000, 0, 1, false},
    {MEDIAN, OPSIFT_INT8, 1, 600000, 1, 1, false},
    {MEDIAN, OPSIFT_FLOAT64, 1, 70000, 1, 1, true},
    {MEDIAN, OPSIFT_FLOAT32, 5, 30000, 0, 1, false},
    {QUANTILE, OPSIFT_FLOAT32, 1, 40000, 1, 12, true},
    {QUANTILE, OPSIFT_FLOAT64, 1, 30000, 1, 13, true},
    {QUANTILE, OPSIFT_FLOAT32, 20, 2000, 0, 3, false},
    {TOPK, OPSIFT_BFLOAT16, 2000, 32, 1, 4, false},
    {TOPK, OPSIFT_FLOAT32, 1, 140000, 1, 1, false},
    {TOPK, OPSIFT_INT64, 1, 70000, 1, 50, false},
    {TOPK, OPSIFT_FLOAT32, 1, 60000, 1, 4000, true},
    {TOPK, OPSIFT_FLOAT16, 8, 5000, 0, 2000, false},
    {TOPK, OPSIFT_FLOAT32, 1, 40000, 1, 20000, false},
    {TOPK, OPSIFT_FLOAT64, 1, 40000, 1, 20000, true},
    {SORT, OPSIFT_FLOAT32, 40, 1000, 1, 0, false},
    {SORT, OPSIFT_BFLOAT16, 1, 30000, 1, 0, true},
    {SORT, OPSIFT_FLOAT64, 1, 30000, 1, 0, false},
    {SORT, OPSIFT_INT32, 6, 5000, 0, 0, true},
    {UNIQUE, OPSIFT_UINT8, 1, 60000, 1, 0, true},
    {UNIQUE, OPSIFT_FLOAT16, 1, 50000, 1, 0, false},
    {UNIQUE, OPSIFT_FLOAT32, 1, 40000, 1, 0, false},
    {UNIQUE, OPSIFT_INT64, 1, 30000, 1, 0, true},
    {UNIQUE, OPSIFT_FLOAT64, 1, 70000, 1, 0, true},
    {UNIQUE, OPSIFT_INT64, 4, 10000, 0, 0, true},
    {UNIQUE, OPSIFT_FLOAT32, 6, 10000, 1, 0, true},
    {UNIQUE_CONSECUTIVE, OPSIFT_INT32, 1, 100000, 1, 0, true},
};

static shape shape_for(const request *call) {
    return with_dim_inserted(SHAPE(call->lines), call->dim, call->length);
}

static bool is_unique(const request *call) {
    return call->operation == UNIQUE || call->operation == UNIQUE_CONSECUTIVE;
}

/* `out[1]` gets the indices or the inverse. */
static opsift_status perform(trial *t, const request *call, const opsift_tensor *input,
                             opsift_tensor out[3]) {
    const opsift_context *c = t->context;
    const double *fractions =
        VALUES(0.5, 0, 1, 0.125, 0.25, 0.375, 0.625, 0.75, 0.875, 0.1, 0.3, 0.6, 0.9);
    switch (call->operation) {
    case MEDIAN:
        return (call->option ? opsift_nanmedian : opsift_median)(c, input, call->dim, false, out,
                                                                 out + 1);
    case QUANTILE: {
        opsift_tensor q =
            view_of(array_of(&t->memory, call->dtype, SHAPE(call->amount), fractions));
        return (call->option ? opsift_nanquantile : opsift_quantile)(c, input, &q, call->dim, false,
                                                                     OPSIFT_LINEAR, out);
    }
    case TOPK:
        return opsift_topk(c, input, call->amount, call->dim, true, !call->option, out, out + 1);
    case SORT: return opsift_sort(c, input, call->dim, call->option, out, out + 1);
    default:
        return (call->operation == UNIQUE ? opsift_unique : opsift_unique_consecutive)(
            c, input, call->lines == 1 ? OPSIFT_ALL_DIMS : call->dim, out,
            call->option ? out + 1 : NULL, out + 2);
    }
}

/* Returns the peak of scratch. It checks the indices too: even in an unspecified result they must
 * be in bounds, since a caller may index with them. */
static size_t perform_within_bounds(trial *t, const request *call, const opsift_tensor *input) {
    opsift_tensor out[3] = {0};
    t->ledger.peak_bytes = 0;
    confine_stack();
    const opsift_status status = perform(t, call, input, out);
    release_stack();
    CHECK_THAT(status == OPSIFT_OK, "%s", opsift_last_error());
    const size_t scratch = t->ledger.peak_bytes - t->ledger.live_bytes;
    const int64_t limit = is_unique(call) ? out[2].shape[0] : call->length;
    const int64_t count = out[1].dtype ? element_count(shape_of(&out[1])) : 0;
    for (int64_t i = 0; i < count; i++)
        CHECK((uint64_t)((const int64_t *)out[1].data)[i] < (uint64_t)limit);
    for (int i = 0; i < 3; i++)
        opsift_free(&out[i]);
    return scratch;
}

/* ---- Scratch --------------------------------------------------------------------------------- */

enum { KIB = 1024, LONG_LINE = 16384, MOST_SEARCHED_FRACTIONS = 12 };

static double scratch_per_line(const request *call, int threads) {
    const double n = (double)call->length, w = (double)DTYPES[call->dtype].width;
    const double k = (double)call->amount;
    const bool is_strided = call->dim == 0;
    switch (call->operation) {
    case SORT: return 4 * n + (is_strided ? n * (2 * w + 8) : 0);
    case TOPK:
        return (3 * w + 20) * fmin(n, 46 * sqrt(n * k / w)) +
               (is_strided ? n * w + k * (w + 8) : 0);
    default:
        if (n < LONG_LINE || k > MOST_SEARCHED_FRACTIONS)
            return (is_strided ? 3 : 2) * n * w;
        return (k + fmin(k, threads)) * w * (n / 24 + 32 * KIB + 3 * KIB * threads);
    }
}

static double scratch_of_unique(const request *call) {
    const double n = (double)call->length, w = (double)DTYPES[call->dtype].width;
    const double copy = call->lines > 1 && call->dim > 0 ? (double)call->lines * n * w : 0;
    const bool sorts_positions = call->lines == 1 && call->option;
    const double order = call->operation == UNIQUE_CONSECUTIVE ? 0 : sorts_positions ? w + 12 : 8;
    const double hashing = call->operation != UNIQUE || call->lines > 1 ? 0 : call->option ? 8 : 3;
    return copy + n * (order + hashing) + n / 7;
}

/* A thread holds one line at a time if lines are contiguous. If they are strided, it holds as many
 * neighbouring lines as fill four cache lines. */
static double scratch_bound(const request *call, int threads) {
    const double group = call->dim == 0 ? 256 / (double)DTYPES[call->dtype].width : 1;
    const double lines_held = fmin(threads * group, (double)(2 * call->lines - 1));
    return 100 * KIB * threads + (is_unique(call) ? scratch_of_unique(call)
                                                  : lines_held * scratch_per_line(call, threads));
}

static void scratch_is_bounded(trial *t) {
    const pattern patterns[] = {PATTERN_RANDOM_BITS, PATTERN_SMALL, PATTERN_CLUSTERED};
    const int thread_counts[] = {1, 2, 7};
    t->own_context.outputs = (opsift_factory){0};
    for (int64_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        const request *call = &REQUESTS[i];
        array *elements = new_array(&t->memory, call->dtype, shape_for(call));
        const opsift_tensor input = view_of(elements);
        for (int64_t round = 0; round < COUNT_OF(thread_counts); round++) {
            /* Only unique's scratch depends on the data. */
            if (is_unique(call))
                fill_with_pattern(t->choices, elements, patterns[round]);
            t->own_context.threads = (opsift_threads){.count = thread_counts[round]};
            const size_t scratch = perform_within_bounds(t, call, &input);
            const double bound = scratch_bound(call, thread_counts[round]);
            CHECK_THAT((double)scratch <= bound, "request %d on %d threads took %zu bytes of %.0f",
                       (int)i, thread_counts[round], scratch, bound);
        }
    }
}

static void scratch_grows_within_its_bound(trial *t) {
    const char *const names[] = {"median", "quantile", "topk",
                                 "sort",   "unique",   "unique_consecutive"};
    t->own_context.outputs = (opsift_factory){0};
    t->own_context.threads = (opsift_threads){.count = 1};
    for (int64_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        request call = REQUESTS[i];
        char name[64];
        (void)snprintf(name, sizeof name, "%d: %s of %s", (int)i, names[call.operation],
                       DTYPES[call.dtype].name);
        for (int step = 0; step < 2; step++) {
            call.length *= 10;
            arena memory = {0};
            array *elements = new_array(&memory, call.dtype, shape_for(&call));
            fill_with_pattern(t->choices, elements, PATTERN_RANDOM_BITS);
            const opsift_tensor input = view_of(elements);
            const double started = cpu_seconds();
            const size_t scratch = perform_within_bounds(t, &call, &input);
            report_cost(name, elements->count, cpu_seconds() - started, scratch);
            CHECK_THAT((double)scratch <= scratch_bound(&call, 1), "the bound is %.0f bytes",
                       scratch_bound(&call, 1));
            arena_release(&memory);
        }
    }
}

/* ---- Inputs that change ---------------------------------------------------------------------- */

/* Overwrites the input with one pattern after another. */
typedef struct meddler {
    uint64_t *victim;
    size_t victim_words;
    const array *patterns[PATTERN_COUNT];
    choices source;
    _Atomic bool must_stop;
} meddler;

enum { PATTERN_WORDS = 2048 };

/* The race is the point of the test, so ThreadSanitizer is not shown this side of it. */
__attribute__((no_sanitize("thread"))) static void meddle(meddler *other) {
    const int64_t *words = int64s(other->patterns[choose_below(&other->source, PATTERN_COUNT)]);
    volatile uint64_t *victim = other->victim;
    for (size_t i = 0, count = other->victim_words; i < count; i++)
        victim[i] = (uint64_t)words[i % PATTERN_WORDS];
}

static void *meddle_until_stopped(void *other) {
    while (!((meddler *)other)->must_stop)
        meddle(other);
    return NULL;
}

/* A real thread changes the input only when it happens to be scheduled. This changes it before
 * every task, on any machine. */
static void meddle_before_each_task(void *other, int tasks, opsift_task *task, void *argument) {
    for (int i = 0; i < tasks; i++) {
        meddle(other);
        task(argument, i);
    }
}

static void changing_input_stays_in_bounds(trial *t) {
    t->own_context.outputs = (opsift_factory){0};
    for (int64_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        const request *call = &REQUESTS[i];
        const operand *input = zeros(t, call->dtype, shape_for(call));
        const size_t width = input->contents->width;
        meddler other = {.victim = input->view.data,
                         .victim_words = (size_t)input->contents->count * width / 8,
                         .source = choices_for_bulk(t->choices)};
        for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
            array *words = new_array(&t->memory, call->dtype, SHAPE(PATTERN_WORDS * 8 / width));
            fill_with_pattern(t->choices, words, kind);
            other.patterns[kind] = words;
        }
        note("request %d", (int)i);

        for (int count = 2; count <= 3; count++) {
            t->own_context.threads = (opsift_threads){meddle_before_each_task, &other, count};
            perform_within_bounds(t, call, &input->view);
        }

        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, meddle_until_stopped, &other) == 0);
        for (int count = 1; count <= 2; count++) {
            t->own_context.threads = (opsift_threads){.count = count};
            perform_within_bounds(t, call, &input->view);
        }
        other.must_stop = true;
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

SUITE(order_limits,
      .examples = TESTS({"ordering", scratch_is_bounded},
                        {"ordering", changing_input_stays_in_bounds}),
      .not_under_qemu = true, .not_under_tsan = true);

SUITE(order_growth, .examples = TESTS({"ordering", scratch_grows_within_its_bound}),
      .ignores_isa = true, .slow = true, .runs_alone = true);
