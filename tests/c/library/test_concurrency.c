/* The thread pool under fork and under many callers, and inputs that change during a call. */
#include "support/reference/patterns.h"
#include "support/suite.h"

#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 4, THREADED_ELEMENTS = 1 << 20 };

/* Large enough to start threads whatever the random cases happen to draw. */
static void use_the_pool(void) {
    arena memory = {0};
    array *ones = new_array(&memory, OPSIFT_UINT8, SHAPE(THREADED_ELEMENTS));
    array *count = new_array(&memory, OPSIFT_INT64, SHAPE_0D);
    opsift_tensor input = view_of(ones);
    opsift_tensor out = view_of(count);
    const opsift_context context = {.threads.count = 7};
    CHECK(opsift_fill(&context, &input, OPSIFT_INT(1)) == OPSIFT_OK);
    CHECK(opsift_count_nonzero(&context, &input, &out) == OPSIFT_OK);
    CHECK(*int64s(count) == THREADED_ELEMENTS);
    arena_release(&memory);
}

static void *call_every_operator(void *source) {
    const test_list cases = all_random_cases();
    for (int64_t i = 0; i < cases.count; i++) {
        use_the_pool();
        run_test(&cases.items[i], source, (trial_plan){.length = 300, .max_elements = 100000});
    }
    return NULL;
}

static void many_threads_call_at_once(trial *t) {
    pthread_t callers[CALLERS];
    choices sources[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        sources[i] = choices_for_bulk(t->choices);
        CHECK(pthread_create(&callers[i], NULL, call_every_operator, &sources[i]) == 0);
    }
    for (int i = 0; i < CALLERS; i++)
        CHECK(pthread_join(callers[i], NULL) == 0);
}

static void use_the_pool_in_descendants(int generations) {
    use_the_pool();
    if (generations == 0)
        return;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        use_the_pool_in_descendants(generations - 1);
        _exit(0);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 0);
    use_the_pool();
}

static void pool_survives_fork(trial *t) {
    (void)t;
    use_the_pool_in_descendants(2);
}

static void *fail_elsewhere(void *unused) {
    CHECK(opsift_fill(NULL, NULL, NULL) == OPSIFT_ERROR_PARAMETER);
    CHECK(strstr(opsift_last_error(), "fill"));
    return unused;
}

static void each_thread_has_its_own_error(trial *t) {
    (void)t;
    CHECK(opsift_nonzero(NULL, NULL, NULL) == OPSIFT_ERROR_PARAMETER);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, fail_elsewhere, NULL) == 0);
    CHECK(pthread_join(other, NULL) == 0);
    CHECK(strstr(opsift_last_error(), "nonzero"));
}

/* Stands in for another thread: it rewrites an input between the passes of a call. */
typedef struct meddler {
    const operand *victim;
    choices *source;
} meddler;

static void run_and_meddle(void *user, int tasks, opsift_task *task, void *argument) {
    const meddler *other = user;
    array *contents = other->victim->contents;
    for (int i = 0; i < tasks; i++)
        task(argument, i);
    fill_with_pattern(other->source, contents, (pattern)choose_below(other->source, PATTERN_COUNT));
    scatter(contents, other->victim->view.data, other->victim->layout.strides);
}

/* The results are unspecified. What is tested is that no access reaches a guard page. */
static void changing_input_stays_in_bounds(trial *t) {
    shape of = SHAPE(200000);
    meddler other = {zeros(t, OPSIFT_INT32, of), t->choices};
    const opsift_tensor *input = &other.victim->view;
    const opsift_context context = {.memory = t->context->memory,
                                    .threads = {.run = run_and_meddle, .user = &other, .count = 3}};
    for (int round = 0; round < 12; round++) {
        opsift_tensor coordinates = {0};
        opsift_tensor value = {0};
        opsift_tensor index = {0};
        CHECK(opsift_nonzero(&context, input, &coordinates) == OPSIFT_OK);
        CHECK(opsift_kthvalue(&context, input, 70000, 0, false, &value, &index) == OPSIFT_OK);
        CHECK(*(int64_t *)index.data >= 0 && *(int64_t *)index.data < of.sizes[0]);
        opsift_free(&coordinates);
        opsift_free(&value);
        opsift_free(&index);
    }
}

/* By default, ThreadSanitizer kills a forked child that starts threads. */
SUITE(concurrency,
      .examples = TESTS({"pool", pool_survives_fork}, {"pool", many_threads_call_at_once},
                        {"last_error", each_thread_has_its_own_error},
                        {"nonzero and kthvalue", changing_input_stays_in_bounds}),
      .ignores_isa = true, .environment = "TSAN_OPTIONS=die_after_fork=0");
