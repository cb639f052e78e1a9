/* Selection and top-k in lines so long that teams of several workers share them, and go through
 * their steps side by side. */
#include "order/ordering.h"
#include "support/reference/patterns.h"

/* The last task goes first, so that the shares do not arrive in the order of the line. */
static void run_backwards(void *user, int tasks, opsift_task *task, void *argument) {
    (void)user;
    while (tasks-- > 0)
        task(argument, tasks);
}

typedef struct setting {
    opsift_dtype dtype;
    pattern contents;
    int64_t lines, length;
    int dim, tasks;
} setting;

/* Lines of 700,000 keep enough keys for the workers to narrow them down together. Five lines on
 * eight tasks make teams of which some are idle in the last wave. */
static const setting SETTINGS[] = {
    {OPSIFT_FLOAT32, PATTERN_RANDOM_BITS, 1, 700001, 1, 64},
    {OPSIFT_BFLOAT16, PATTERN_RANDOM_BITS, 1, 700001, 1, 7},
    {OPSIFT_INT32, PATTERN_SORTED, 2, 700001, 1, 64},
    {OPSIFT_FLOAT64, PATTERN_SMALL, 5, 200003, 1, 8},
    {OPSIFT_FLOAT64, PATTERN_CLUSTERED, 9, 50021, 0, 64},
};

static operand *begin_call(trial *call, const trial *parent, const setting *with, array *elements) {
    begin_trial(call, parent->operator_name, parent->choices, (trial_plan){0});
    call->context = &call->own_context;
    call->own_context.threads = (opsift_threads){run_backwards, NULL, with->tasks};
    return add_input(call, "input", elements, row_major_layout(elements->shape));
}

static array *elements_for(trial *t, const setting *with) {
    array *elements = new_array(&t->memory, with->dtype,
                                with->dim == 1 ? SHAPE(with->lines, with->length)
                                               : SHAPE(with->length, with->lines));
    fill_with_pattern(t->choices, elements, with->contents);
    return elements;
}

static void teams_select(trial *t) {
    for (const setting *with = SETTINGS; with < SETTINGS + COUNT_OF(SETTINGS); with++) {
        array *elements = elements_for(t, with);
        trial call;
        check_median(&call, begin_call(&call, t, with, elements), with->dim, true);
        end_trial(&call);
        check_median(&call, begin_call(&call, t, with, elements), with->dim, false);
        end_trial(&call);
        if (with->dtype != OPSIFT_FLOAT32 && with->dtype != OPSIFT_FLOAT64)
            continue;
        const operand *input = begin_call(&call, t, with, elements);
        check_quantile(&call, input, VECTOR(&call, with->dtype, 0.001, 0.43, 0.6), with->dim, true);
        end_trial(&call);
    }
}

/* The k are for minima, for a bracket that is open below, and for one that is not. */
static void teams_find_top_k(trial *t) {
    for (const setting *with = SETTINGS; with < SETTINGS + COUNT_OF(SETTINGS); with++) {
        array *elements = elements_for(t, with);
        const int64_t ks[] = {2, with->length / 1000, with->length / 2};
        for (int64_t i = 0; i < COUNT_OF(ks); i++) {
            const bool largest = one_in(t->choices, 2), sorted = (with - SETTINGS + i) % 2 == 0;
            trial call;
            check_topk(&call, begin_call(&call, t, with, elements), ks[i], with->dim, largest,
                       sorted);
            end_trial(&call);
        }
    }
}

SUITE(selection_teams, .examples = TESTS({"median", teams_select}, {"topk", teams_find_top_k}),
      .not_under_qemu = true, .not_under_tsan = true);
