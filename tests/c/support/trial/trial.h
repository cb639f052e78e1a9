/* A trial is one checked call of an operator. A case draws its inputs (draw.h), computes the
 * results naively, declares them with expect_output(), and makes the call inside RUN():
 *
 *     static void count_nonzero_case(trial *t) {
 *         operand *input = draw_input(t, "input", OPSIFT_INT32, draw_shape(t, 0));
 *         array *count = new_array(&t->memory, OPSIFT_INT64, SHAPE_0D);
 *         *int64s(count) = naive_count_nonzero(input->contents);
 *         operand *out = expect_output(t, "out", count, ROW_MAJOR);
 *         RUN(t, opsift_count_nonzero(t->context, &input->view, &out->view));
 *     }
 *
 * The trial chooses the threads and the allocator, and does all the checking: the outputs are
 * right, no other byte has changed, nothing has leaked, and the call stayed within its stack. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "support/base/check.h"
#include "support/base/device.h"
#include "support/trial/aliasing.h"
#include "support/trial/operand.h"
#include "support/trial/resources.h"

/* Fault injection: the bad calls that RUN() makes before the good one. Each must fail cleanly. */
typedef enum fault_kind {
    NO_FAULTS,
    FAILING_ALLOCATIONS, /* the first allocation fails, in the next call the second, and so on */
    FLAWED_ARGUMENTS,    /* each flaw of flaws.h, in each tensor in turn */
    ALIASED_ARGUMENTS,   /* an output shares memory; the call may also succeed, if it is right */
    FAULT_KIND_COUNT
} fault_kind;

/* What a random case is asked to draw. Examples ignore the two sizes. */
typedef struct trial_plan {
    int64_t length;       /* the size of one dimension */
    int64_t max_elements; /* the other dimensions keep the number of elements within this */
    fault_kind injects;
} trial_plan;

typedef struct trial {
    const char *operator_name;
    choices *choices;
    trial_plan plan;
    const opsift_context *context; /* NULL, or `own_context` */
    opsift_context own_context;
    ledger ledger;     /* what the library has allocated */
    arena memory;      /* what the test has allocated */
    operand *operands; /* a list of all inputs and outputs */

    /* The state of RUN(). */
    int64_t attempt;             /* the number of calls begun */
    int64_t allocations_before;  /* those that were live before the first call */
    operand *flawed;             /* the one that has a flaw in this call, if any */
    opsift_tensor unflawed_view; /* that of `flawed`, to be restored */
    int flaw;                    /* an index into FLAWS */
    aliasing aliased;
} trial;

void begin_trial(trial *t, const char *operator_name, choices *source, trial_plan plan);
void end_trial(trial *t);

/* Calls `run` for each variant in [0, variants) on each of THREAD_COUNTS, each time in a new
 * trial that injects no faults. */
void run_on_each_thread_count(trial *t, void (*run)(trial *t, int64_t variant), int64_t variants);

/* The operands as an array, for an operator that takes a list. Call it inside RUN(), since fault
 * injection edits the operands between calls. */
const opsift_tensor *views_of(trial *t, const operand *const *operands, int64_t count);

operand *add_input(trial *t, const char *name, array *contents, layout placement);

/* An output in any of the forms that the library accepts: a zeroed struct for it to allocate,
 * memory that the caller provides, or an allocation left over from an earlier call. `order` is the
 * layout that the library must choose if it allocates. */
operand *expect_output(trial *t, const char *name, array *expected, memory_order order);

/* The same, but always a zeroed struct, or always memory that the caller provides. */
operand *expect_allocated_output(trial *t, const char *name, array *expected, memory_order order);
operand *expect_given_output(trial *t, const char *name, array *expected);

/* An input that the call is to overwrite. Returns it. */
operand *expect_in_place(operand *input, array *expected);

/* Evaluates `call` once for each injected fault and then once without, checking every operand each
 * time. */
#define RUN(t, call)                                                                               \
    do {                                                                                           \
        prepare_attempt(t);                                                                        \
    } while (!judge_attempt((t), (call)))

void prepare_attempt(trial *t);
bool judge_attempt(trial *t, opsift_status status);

/* Checks that `call` fails with `category` and changes nothing, and that its message contains the
 * name of the operator and each of the strings. */
#define REJECTS(t, call, category, ...)                                                            \
    check_rejected((t), #call, (call), (category), (const char *[]){__VA_ARGS__, NULL})

void check_rejected(trial *t, const char *call, opsift_status status, opsift_status category,
                    const char *const *mentions);

#endif
