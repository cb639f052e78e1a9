/* One call of an operator: its arguments, its context, and the verdict.
 *
 * A case draws its inputs (draw.h), works out the results naively, declares them with
 * expect_output(), and makes the call inside RUN(). The trial does all the checking. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "support/base/check.h"
#include "support/base/device.h"
#include "support/trial/aliasing.h"
#include "support/trial/operand.h"
#include "support/trial/resources.h"

/* Calls that must fail cleanly, which RUN() makes before the one that must succeed. */
typedef enum ordeal {
    NO_ORDEAL,
    FAILING_ALLOCATIONS, /* the first allocation, then the second, and so on */
    FLAWED_ARGUMENTS,    /* each flaw of flaws.h in each tensor */
    ALIASED_ARGUMENTS, /* a few that share memory; one that gets the right result ends the trial */
    ORDEAL_COUNT
} ordeal;

typedef struct trial_plan {
    int64_t length;       /* the size of one dimension */
    int64_t max_elements; /* the other dimensions stay within this */
    ordeal ordeal;
} trial_plan;

typedef struct trial {
    const char *operator_name;
    choices *choices;
    trial_plan plan;
    const opsift_context *context; /* NULL, or `own_context` */
    opsift_context own_context;
    ledger ledger;
    arena memory;
    operand *operands;

    /* The state of RUN(). */
    int64_t attempt;
    int64_t allocations_before;
    operand *flawed;
    opsift_tensor sound_view; /* of `flawed` */
    int flaw;
    aliasing aliased;
} trial;

void begin_trial(trial *t, const char *operator_name, choices *source, trial_plan plan);
void end_trial(trial *t);

/* Runs each variant from 0 on 1, 2 and 7 threads, in a trial of its own without an ordeal. */
void run_on_each_thread_count(trial *t, void (*run)(trial *t, int64_t variant), int64_t variants);

/* A list argument. Make it inside RUN(), since an ordeal edits the operands between calls. */
const opsift_tensor *views_of(trial *t, const operand *const *operands, int64_t count);

operand *add_input(trial *t, const char *name, array *contents, layout placement);

/* An output in one of its forms: zeroed, the caller's memory, or left over from another call. */
operand *expect_output(trial *t, const char *name, array *expected, memory_order order);

/* An output that is zeroed, or that is always the caller's memory. */
operand *expect_allocated_output(trial *t, const char *name, array *expected, memory_order order);
operand *expect_given_output(trial *t, const char *name, array *expected);

/* An input that the call is to overwrite. Returns it. */
operand *expect_in_place(operand *input, array *expected);

/* Evaluates `call` once for each step of the ordeal and once more, checking every operand. */
#define RUN(t, call)                                                                               \
    do {                                                                                           \
        prepare_attempt(t);                                                                        \
    } while (!judge_attempt((t), (call)))

void prepare_attempt(trial *t);
bool judge_attempt(trial *t, opsift_status status);

/* `call` fails with `category`, changes nothing, and its message has each of the strings. */
#define REJECTS(t, call, category, ...)                                                            \
    check_rejected((t), #call, (call), (category), (const char *[]){__VA_ARGS__, NULL})

void check_rejected(trial *t, const char *call, opsift_status status, opsift_status category,
                    const char *const *mentions);

#endif
