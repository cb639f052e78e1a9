#include "support/trial/trial.h"

#include "support/base/stack.h"
#include "support/trial/flaws.h"

#include <inttypes.h>

enum { ALIASED_ATTEMPTS = 4 };

static void choose_context(trial *t) {
    choices *const source = t->choices;
    if (t->plan.injects == NO_FAULTS && one_in(source, 8)) {
        note("default context");
        return;
    }
    t->context = &t->own_context;
    t->own_context.threads = choose_threads(source);
    t->own_context.memory = ledger_allocator(&t->ledger);
    if (one_in(source, 4)) {
        note("outputs from a factory");
        t->own_context.outputs = ledger_factory(&t->ledger);
    }
}

void begin_trial(trial *t, const char *operator_name, choices *source, trial_plan plan) {
    *t = (trial){.operator_name = operator_name, .choices = source, .plan = plan};
    choose_context(t);
    if (!tests_the_cpu())
        device_under_test.begin(t);
}

void end_trial(trial *t) {
    const opsift_factory *factory = &t->own_context.outputs;
    for (operand *tensor = t->operands; tensor; tensor = tensor->next)
        if (tensor->block.pages)
            guarded_release(tensor->block);
        else if (factory->destroy && tensor->view.owner)
            factory->destroy(factory->user, &tensor->view);
        else
            opsift_free(&tensor->view);
    CHECK_THAT(t->ledger.live_count == 0, "%zu bytes leaked", t->ledger.live_bytes);
    arena_release(&t->memory);
    clear_notes();
}

void run_on_each_thread_count(trial *t, void (*run)(trial *t, int64_t variant), int64_t variants) {
    for (int64_t variant = 0; variant < variants; variant++) {
        for (int64_t i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
            const int count = THREAD_COUNTS[i];
            note("%s: variant %" PRId64 " on %d threads", t->operator_name, variant, count);
            trial own = {.operator_name = t->operator_name, .choices = t->choices};
            own.context = &own.own_context;
            own.own_context.memory = ledger_allocator(&own.ledger);
            own.own_context.threads = count == MANY_TASKS ? shuffled_tasks(t->choices, count)
                                                          : (opsift_threads){.count = count};
            run(&own, variant);
            end_trial(&own);
        }
    }
}

const opsift_tensor *views_of(trial *t, const operand *const *operands, int64_t count) {
    opsift_tensor *views = arena_allocate(&t->memory, (size_t)count * sizeof(opsift_tensor));
    for (int64_t i = 0; i < count; i++)
        views[i] = operands[i]->view;
    return views;
}

static operand *add_operand(trial *t, const char *name) {
    operand *tensor = arena_allocate(&t->memory, sizeof(operand));
    tensor->name = name;
    tensor->next = t->operands;
    t->operands = tensor;
    return tensor;
}

operand *add_input(trial *t, const char *name, array *contents, layout placement) {
    operand *input = add_operand(t, name);
    input->is_input = true;
    place_operand(&t->memory, input, contents, placement);
    return input;
}

static array *junk_array(trial *t, opsift_dtype dtype, shape of) {
    array *junk = new_array(&t->memory, dtype, of);
    memset(junk->bytes, JUNK_BYTE, (size_t)junk->count * junk->width);
    return junk;
}

operand *expect_allocated_output(trial *t, const char *name, array *expected, memory_order order) {
    operand *output = add_operand(t, name);
    output->expected = expected;
    output->order = order;
    return output;
}

operand *expect_given_output(trial *t, const char *name, array *expected) {
    operand *output = expect_allocated_output(t, name, expected, ANY_DENSE_ORDER);
    place_operand(&t->memory, output, junk_array(t, expected->dtype, expected->shape),
                  choose_layout(t->choices, expected->shape));
    return output;
}

static void allocate_beforehand(trial *t, operand *output, shape of) {
    note("%s: left over, %s", output->name, print_list(of.sizes, of.ndim).text);
    opsift_tensor like = {.dtype = output->expected->dtype, .ndim = of.ndim, .shape = of.sizes};
    like.device = device_for(output->name);
    CHECK(opsift_prepare_output(t->context, &like, &output->view) == OPSIFT_OK);
    output->saved_view = output->view;
    output->contents = junk_array(t, like.dtype, of);
    scatter(output->contents, output->view.data, output->view.strides);
}

operand *expect_output(trial *t, const char *name, array *expected, memory_order order) {
    if (one_in(t->choices, 2))
        return expect_given_output(t, name, expected);
    operand *output = expect_allocated_output(t, name, expected, order);
    if (!t->own_context.outputs.create && one_in(t->choices, 3))
        allocate_beforehand(t, output, one_in(t->choices, 2) ? expected->shape : SHAPE(3, 2));
    return output;
}

operand *expect_in_place(operand *input, array *expected) {
    note("%s is written in place", input->name);
    input->expected = expected;
    return input;
}

void check_rejected(trial *t, const char *call, opsift_status status, opsift_status category,
                    const char *const *mentions) {
    const char *message = status == OPSIFT_OK ? "" : opsift_last_error();
    CHECK_THAT(status == category, "%s gave %s, not %s: \"%s\"", call, opsift_status_name(status),
               opsift_status_name(category), message);
    CHECK_THAT(strstr(message, t->operator_name), "%s: \"%s\" names no operator", call, message);
    for (; *mentions; mentions++)
        CHECK_THAT(strstr(message, *mentions), "%s: \"%s\" lacks \"%s\"", call, message, *mentions);
    for (const operand *tensor = t->operands; tensor; tensor = tensor->next)
        check_operand_untouched(&t->memory, tensor);
    CHECK_THAT(t->ledger.live_count == t->allocations_before, "%s leaked memory", call);
}

/* Moves on to the next flaw that applies; `flawed` ends up NULL when there is none. */
static void introduce_next_flaw(trial *t) {
    for (; t->flawed; t->flawed = t->flawed->next, t->flaw = -1) {
        t->unflawed_view = t->flawed->view;
        while (++t->flaw < FLAW_COUNT) {
            if (FLAWS[t->flaw].introduce(t, t->flawed)) {
                t->flawed->saved_view = t->flawed->view;
                return;
            }
        }
    }
}

void prepare_attempt(trial *t) {
    if (t->attempt++ == 0) {
        t->allocations_before = t->ledger.live_count;
        t->flawed = t->plan.injects == FLAWED_ARGUMENTS ? t->operands : NULL;
        t->flaw = -1;
    }
    if (t->plan.injects == FAILING_ALLOCATIONS) {
        t->ledger.failing_request = t->ledger.requests + t->attempt;
        watch_malloc(tests_the_cpu() ? &t->ledger : NULL);
    }
    if (t->plan.injects == ALIASED_ARGUMENTS && t->attempt <= ALIASED_ATTEMPTS)
        begin_aliasing(&t->aliased, t->choices, &t->memory, t->operands);
    introduce_next_flaw(t);
    if (!tests_the_cpu())
        device_under_test.hide_memory(true);
    confine_stack();
}

static void check_results(trial *t) {
    for (operand *tensor = t->operands; tensor; tensor = tensor->next)
        if (tensor->expected)
            check_operand_result(&t->memory, tensor);
        else
            check_operand_untouched(&t->memory, tensor);
}

/* A call whose tensors share bytes may be refused. If it succeeds, it must act as if it had read
 * all its inputs before writing. */
static bool judge_aliased_attempt(trial *t, opsift_status status) {
    if (status == OPSIFT_OK) {
        accept_aliased_results(&t->aliased, &t->memory);
        if (t->aliased.keeps_contents)
            check_results(t);
    } else {
        check_rejected(t, "a call on shared memory", status, OPSIFT_ERROR_VALUE,
                       (const char *[]){"overlap", NULL});
        CHECK_THAT(t->aliased.may_be_refused, "no byte is shared: \"%s\"", opsift_last_error());
    }
    end_aliasing(&t->aliased);
    return status == OPSIFT_OK;
}

bool judge_attempt(trial *t, opsift_status status) {
    release_stack();
    if (!tests_the_cpu())
        device_under_test.hide_memory(false);
    watch_malloc(NULL);
    if (t->aliased.pair[0])
        return judge_aliased_attempt(t, status);
    if (t->flawed) {
        const flaw *kind = &FLAWS[t->flaw];
        check_rejected(t, kind->description, status, kind->category,
                       (const char *[]){t->flawed->name, NULL});
        t->flawed->view = t->flawed->saved_view = t->unflawed_view;
        return false;
    }
    const bool lacked_memory =
        t->plan.injects == FAILING_ALLOCATIONS && t->ledger.requests >= t->ledger.failing_request;
    if (lacked_memory)
        note("allocation %" PRId64 " failed", t->attempt);
    /* A call may succeed although an allocation failed, if that memory was optional. Its results
     * must then be right all the same. */
    if (lacked_memory && status != OPSIFT_OK) {
        check_rejected(t, "a call with no memory", status, OPSIFT_ERROR_MEMORY,
                       (const char *[]){NULL});
        return false;
    }
    CHECK_THAT(status == OPSIFT_OK, "%s error: %s", opsift_status_name(status),
               opsift_last_error());
    check_results(t);
    return true;
}
