/* Elements that change between the passes of a histogram. The totals are unspecified: what is
 * tested is that no access leaves a table or reaches a guard page. */
#include "support/suite.h"

enum { ELEMENTS = 60000 };

/* As integers these bits are huge, and as floats they are negative. */
static void run_then_rewrite(void *user, int tasks, opsift_task *task, void *argument) {
    for (int i = 0; i < tasks; i++)
        task(argument, i);
    memset(user, 0xc1, ELEMENTS * sizeof(int64_t));
}

static void changed_elements_stay_in_bounds(trial *t) {
    opsift_tensor input = zeros(t, OPSIFT_INT64, SHAPE(ELEMENTS))->view;
    const opsift_tensor *weights = &zeros(t, OPSIFT_FLOAT64, SHAPE(ELEMENTS))->view;
    const opsift_context context = {.memory = t->context->memory,
                                    .threads = {run_then_rewrite, input.data, 3}};
    for (int which = 0; which < 4; which++) {
        opsift_tensor out[2] = {0};
        memset(input.data, 0, ELEMENTS * sizeof(int64_t));
        input.dtype = which < 2 ? OPSIFT_INT64 : OPSIFT_FLOAT64;
        const opsift_tensor *weight = which % 2 ? weights : NULL;
        CHECK((which < 2 ? opsift_bincount(&context, &input, weight, ELEMENTS, out)
                         : opsift_histogram(&context, &input, 9, NULL, weight, false, &out[0],
                                            &out[1])) == OPSIFT_OK);
        opsift_free(&out[0]);
        opsift_free(&out[1]);
    }
}

SUITE(count_races, .examples = TESTS({"histograms", changed_elements_stay_in_bounds}));
