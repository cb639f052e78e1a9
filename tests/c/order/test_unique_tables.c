/* unique of inputs that are long enough for a sample, and shaped to reach each path of its tables.
 */
#include "cpu/order/keys/hash.h"
#include "order/ordering.h"

typedef enum spread {
    SPARSE,      /* keys of random bits, equally common */
    SMALL_RANGE, /* neighbouring keys, equally common */
    ONE_COMMON,  /* the same, but one key takes most places */
    LONG_TAIL,   /* sparse keys, and in one place of four a key that comes only there */
    LATE_TAIL    /* the same, in all of the last places, where little of the sample falls */
} spread;

typedef struct recipe {
    opsift_dtype dtype;
    spread spread;
    int64_t length, distinct;
    int64_t longest_run; /* the middle of the input has no runs */
    int tasks;
} recipe;

static const recipe RECIPES[] = {
    /* Hashing: few keys, more than have copies of their counts, and runs. */
    {OPSIFT_INT64, SPARSE, 17001, 2, 1, 1},
    {OPSIFT_FLOAT64, SPARSE, 50021, 150, 1, 2},
    {OPSIFT_UINT32, SPARSE, 90001, 1500, 1, 1},
    {OPSIFT_FLOAT32, SPARSE, 90001, 100, 12, 7},
    {OPSIFT_BFLOAT16, SPARSE, 50021, 20, 300, 2},
    {OPSIFT_UINT64, SMALL_RANGE, 50021, 20, 9000, 2},
    {OPSIFT_FLOAT32, SPARSE, 800011, 100, 1, 64},
    /* The ids outgrow the 16 bits in which they are recorded. */
    {OPSIFT_INT32, LATE_TAIL, 1300021, 42000, 1, 1},
    /* Hashing that a sample invites, and that a forecast or the capacity ends. */
    {OPSIFT_INT64, LONG_TAIL, 400009, 3, 1, 1},
    {OPSIFT_INT32, LATE_TAIL, 90001, 3, 1, 7},
    /* Counts in words. */
    {OPSIFT_BOOL, SMALL_RANGE, 50021, 2, 40, 2},
    {OPSIFT_INT8, SPARSE, 50021, 200, 9000, 7},
    {OPSIFT_FLOAT16, SPARSE, 50021, 5000, 1, 2},
    {OPSIFT_FLOAT16, SPARSE, 50021, 20000, 12, 7},
    /* Counts in bytes, with carries. */
    {OPSIFT_INT32, ONE_COMMON, 150001, 70000, 1, 1},
    {OPSIFT_INT64, SMALL_RANGE, 150001, 70000, 12, 7},
    {OPSIFT_INT32, ONE_COMMON, 800011, 70000, 1, 64},
};

static void run_last_first(void *user, int tasks, opsift_task *task, void *argument) {
    (void)user;
    while (tasks-- > 0)
        task(argument, tasks);
}

static uint64_t draw_bits(choices *source, const recipe *plan, int64_t position) {
    const int64_t label = choose_below(source, plan->distinct);
    if (plan->spread == SMALL_RANGE || plan->spread == ONE_COMMON)
        return plan->spread == ONE_COMMON && !one_in(source, 3) ? 7 : (uint64_t)label;
    if ((plan->spread == LONG_TAIL && one_in(source, 4)) ||
        (plan->spread == LATE_TAIL && position > plan->length - plan->length / 50))
        return choose_bits(source, 8);
    choices of_label = choices_from_seed((uint64_t)label);
    return choose_bits(&of_label, 8);
}

/* Floats get zeros of both signs, and NaNs with many payloads, some of them in runs. */
static array *follow_recipe(trial *t, const recipe *plan) {
    array *line = new_array(&t->memory, plan->dtype, SHAPE(plan->length));
    const uint64_t sign = (uint64_t)1 << (8 * line->width - 1);
    choices source = choices_for_bulk(t->choices);
    uint64_t bits = 0;
    for (int64_t i = 0, run = 0; i < line->count; i++, run--) {
        if (run == 0) {
            const bool is_middle = i * 8 / line->count == 4;
            run = is_middle ? 1 : choose_between(&source, 1, plan->longest_run);
            bits = draw_bits(&source, plan, i);
            if (is_kind(plan->dtype, KIND_FLOAT) && one_in(&source, 40))
                bits = (one_in(&source, 2) ? sign : 0) |
                       (one_in(&source, 2) ? sign - 1 - choose_below(&source, 50) : 0);
        }
        store_bits(element_at(line, i), line->width, bits);
    }
    return line;
}

/* It asks for all outputs, or for the values alone. Returns the most memory that the call held. */
static size_t check_line(const trial *parent, array *line, int tasks, bool wants_all) {
    trial t;
    begin_trial(&t, "unique", parent->choices,
                (trial_plan){.injects = tasks == 2 ? FAILING_ALLOCATIONS : NO_FAULTS});
    t.context = &t.own_context;
    t.own_context.memory = ledger_allocator(&t.ledger);
    t.own_context.threads = (opsift_threads){tasks == 7 ? NULL : run_last_first, NULL, tasks};
    check_unique_outputs(&t, add_input(&t, "input", line, row_major_layout(line->shape)),
                         OPSIFT_ALL_DIMS, false, wants_all, wants_all);
    const size_t peak = t.ledger.peak_bytes;
    end_trial(&t);
    return peak;
}

static void each_recipe(trial *t) {
    for (int64_t i = 0; i < COUNT_OF(RECIPES); i++) {
        const recipe *plan = &RECIPES[i];
        array *line = follow_recipe(t, plan);
        note("recipe %d", (int)i);
        check_line(t, line, plan->tasks, true);
        if (plan->length < 500000)
            check_line(t, line, plan->tasks, false);
    }
}

/* All these keys have one hash, since their halves fold to the same bits. */
static int64_t colliding_key(uint32_t label) {
    const uint64_t bits = (uint64_t)label << 32 | (uint32_t)(label * HASH_FOLDING_FACTOR);
    CHECK(hash_of(bits) == hash_of(0));
    return (int64_t)bits;
}

/* Only a sort takes a copy of the input, so the memory shows whether the dictionary gave up. */
static bool sorts_collisions(trial *t, uint32_t distinct, int64_t from_position) {
    array *line = new_array(&t->memory, OPSIFT_INT64, SHAPE(60000));
    for (int64_t i = 0; i < line->count; i++)
        int64s(line)[i] = colliding_key(1 + (uint32_t)i % (i < from_position ? 2 : distinct));
    check_line(t, line, 2, true);
    return check_line(t, line, 1, false) >= (size_t)line->count * 8;
}

static void colliding_keys_are_sorted(trial *t) {
    CHECK(!sorts_collisions(t, 30, 0));
    CHECK(sorts_collisions(t, 100, 0));
    CHECK(sorts_collisions(t, 100, 59900)); /* too late for the sample */
}

SUITE(unique_tables,
      .examples = TESTS({"unique", each_recipe}, {"unique", colliding_keys_are_sorted}));
