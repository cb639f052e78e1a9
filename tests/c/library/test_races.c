/* A mask or an index that another thread keeps changing. The results are unspecified: what is
 * tested is that no access reaches a guard page, and that no input is written. */
#include "support/suite.h"

/* Enough entries for the check of the index to be a parallel pass of its own. */
enum { ENTRIES = 50000, ROUNDS = 6 };

typedef struct race {
    volatile int64_t *index;
    volatile uint8_t *mask;
    _Atomic bool is_past_first_pass, is_over;
} race;

/* The race is the point, so ThreadSanitizer is not shown these stores. */
__attribute__((no_sanitize("thread"))) static void rewrite(const race *shared, int64_t sweep,
                                                           bool out_of_bounds) {
    const int64_t bad[] = {ENTRIES, -ENTRIES - 1, INT64_MAX, INT64_MIN, 1 << 30};
    const int64_t periods[] = {1, ENTRIES, 2, 100};
    for (int64_t i = 0; i < ENTRIES; i++) {
        shared->mask[i] = i % periods[sweep % COUNT_OF(periods)] == 0;
        shared->index[i] = out_of_bounds ? bad[i % COUNT_OF(bad)] : (i + sweep) % ENTRIES;
    }
}

/* An index that is bad from the start would only ever be refused. */
static void *keep_rewriting(void *argument) {
    const race *shared = argument;
    for (int64_t sweep = 0; !shared->is_over; sweep++)
        rewrite(shared, sweep, shared->is_past_first_pass);
    return NULL;
}

/* Whatever the scheduler does, each later pass finds bad indices and a full mask. */
static void run_then_rewrite(void *user, int tasks, opsift_task *task, void *argument) {
    race *shared = user;
    for (int i = 0; i < tasks; i++)
        task(argument, i);
    shared->is_past_first_pass = true;
    rewrite(shared, 0, true);
}

typedef struct arguments {
    const opsift_context *context;
    const opsift_tensor *input, *target, *index, *mask, *source;
} arguments;

enum { FIRST_WITH_INDEX = 5, OPERATOR_COUNT = 18 };

static opsift_status call_operator(int which, arguments a, opsift_tensor *out) {
    const opsift_context *c = a.context;
    switch (which) {
    case 0: return opsift_masked_select(c, a.source, a.mask, out);
    case 1: return opsift_index(c, a.source, 0, a.mask, 1, out);
    case 2: return opsift_masked_fill_(c, a.target, a.mask, OPSIFT_INT(1));
    case 3: return opsift_masked_scatter_(c, a.target, a.mask, a.source);
    case 4: return opsift_index_put_(c, a.target, 0, a.mask, 1, OPSIFT_INT(1));
    case 5: return opsift_index_fill_(c, a.target, 0, a.index, OPSIFT_INT(1));
    case 6: return opsift_index_put_(c, a.target, 0, a.index, 1, a.source);
    case 7: return opsift_scatter_(c, a.target, 0, a.index, a.source);
    case 8: return opsift_scatter(c, a.input, 0, a.index, a.source, out);
    case 9: return opsift_index_select(c, a.input, 0, a.index, out);
    case 10: return opsift_take(c, a.input, a.index, out);
    case 11: return opsift_gather(c, a.input, 0, a.index, out);
    case 12: return opsift_index_copy_(c, a.target, 0, a.index, a.source);
    case 13: return opsift_index_copy(c, a.input, 0, a.index, a.source, out);
    case 14: return opsift_index_put_add_(c, a.target, 0, a.index, 1, a.source);
    case 15: return opsift_index_add_(c, a.target, 0, a.index, a.source, NULL);
    case 16:
        return opsift_scatter_reduce(c, a.input, 0, a.index, a.source, OPSIFT_MEAN, false, out);
    default: return opsift_index(c, a.input, 0, a.index, 1, out);
    }
}

static void changing_mask_and_index_stay_in_bounds(trial *t) {
    shape of = SHAPE(ENTRIES);
    const operand *input = zeros(t, OPSIFT_FLOAT64, of);
    const operand *source = zeros(t, OPSIFT_FLOAT64, of);
    opsift_context context = {.memory = t->context->memory};
    const arguments given = {&context,
                             &input->view,
                             &zeros(t, OPSIFT_FLOAT64, of)->view,
                             &zeros(t, OPSIFT_INT64, of)->view,
                             &zeros(t, OPSIFT_BOOL, of)->view,
                             &source->view};
    race shared = {.index = given.index->data, .mask = given.mask->data};
    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, keep_rewriting, &shared) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        context.threads = (opsift_threads){round % 3 ? run_then_rewrite : NULL, &shared, 3};
        for (int which = 0; which < OPERATOR_COUNT; which++) {
            bool takes_index = which >= FIRST_WITH_INDEX;
            /* Indices are checked in a separate pass only for an output that is the caller's. */
            opsift_tensor out = takes_index && round % 2 ? *given.target : (opsift_tensor){0};
            shared.is_past_first_pass = false;
            rewrite(&shared, 1 + round, false);
            opsift_status status = call_operator(which, given, &out);
            CHECK_THAT(status == OPSIFT_OK || (takes_index && status == OPSIFT_ERROR_INDEX), "%s",
                       opsift_last_error());
            opsift_free(&out);
        }
    }
    shared.is_over = true;
    CHECK(pthread_join(rival, NULL) == 0);
    check_operand_untouched(&t->memory, input);
    check_operand_untouched(&t->memory, source);
}

/* These read an element again after they have found its value, and may not find it then. */
static void changing_input_gives_indices_in_range(trial *t) {
    const opsift_tensor *input = &zeros(t, OPSIFT_INT64, SHAPE(ENTRIES))->view;
    race shared = {.index = input->data, .mask = zeros(t, OPSIFT_BOOL, SHAPE(ENTRIES))->view.data};
    opsift_tensor value = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, keep_rewriting, &shared) == 0);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const opsift_context context = {
            .threads = {round % 3 ? run_then_rewrite : NULL, &shared, 3}};
        shared.is_past_first_pass = false;
        rewrite(&shared, 1 + round, false);
        CHECK((round % 2 ? opsift_mode : opsift_max)(&context, input, 0, false, &value, &index) ==
              OPSIFT_OK);
        CHECK(*(uint64_t *)index.data < ENTRIES);
    }
    shared.is_over = true;
    CHECK(pthread_join(rival, NULL) == 0);
}

/* ---- Counts, labels and sorters, which are checked in one pass and used in the next ---------- */

/* Spoils the integers after each pass. */
static void run_then_spoil(void *user, int tasks, opsift_task *task, void *argument) {
    const int64_t bad[] = {-1, INT64_MAX, INT64_MIN, ENTRIES, 0};
    for (int i = 0; i < tasks; i++)
        task(argument, i);
    for (int64_t i = 0; i < ENTRIES; i++)
        ((int64_t *)user)[i] = bad[i % COUNT_OF(bad)];
}

static void changing_integers_stay_in_bounds(trial *t) {
    const opsift_tensor *input = &zeros(t, OPSIFT_FLOAT32, SHAPE(ENTRIES))->view;
    const opsift_tensor *integers = &zeros(t, OPSIFT_INT64, SHAPE(ENTRIES))->view;
    opsift_tensor *one_each = &zeros(t, OPSIFT_INT64, SHAPE(ENTRIES))->view;
    opsift_tensor *two_each = &zeros(t, OPSIFT_INT64, SHAPE(ENTRIES, 2))->view;
    const opsift_context context = {.threads = {run_then_spoil, integers->data, 3}};
    CHECK(opsift_fill(NULL, integers, OPSIFT_INT(1)) == OPSIFT_OK);
    CHECK(opsift_repeat_interleave(&context, NULL, integers, 0, -1, one_each) == OPSIFT_OK);
    CHECK(opsift_fill(NULL, integers, OPSIFT_INT(1)) == OPSIFT_OK);
    CHECK(opsift_one_hot(&context, integers, 2, two_each) == OPSIFT_OK);
    CHECK(opsift_fill(NULL, integers, OPSIFT_INT(1)) == OPSIFT_OK);
    CHECK(opsift_searchsorted(&context, input, input, false, false, integers, one_each) ==
          OPSIFT_OK);
    /* The boundaries themselves change, once they have been found to be sorted. */
    CHECK(opsift_fill(NULL, integers, OPSIFT_INT(1)) == OPSIFT_OK);
    CHECK(opsift_bucketize(&context, two_each, integers, false, true,
                           &zeros(t, OPSIFT_INT64, SHAPE(ENTRIES, 2))->view) == OPSIFT_OK);
}

SUITE(races,
      .examples = TESTS({"masks and indices", changing_mask_and_index_stay_in_bounds},
                        {"max and mode", changing_input_gives_indices_in_range},
                        {"counts", changing_integers_stay_in_bounds}),
      .not_under_qemu = true, .not_under_tsan = true);
