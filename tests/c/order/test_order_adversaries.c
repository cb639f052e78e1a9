/* Inputs built to defeat each algorithm that chooses its pivots from a sample. The results must
 * still be right. Where threads share the work, the number of parallel passes shows that the
 * fallback ran, and that its cost is bounded. */
#include "order/ordering.h"
#include "order/quicksort_adversary.h"
#include "support/reference/patterns.h"

#include <math.h>

/* Watches a call through the callbacks of its context. It remembers the largest block of scratch,
 * which holds the keys, and counts the parallel passes. */
typedef struct spy {
    arena *memory;
    void *scratch;
    size_t scratch_bytes;
    int passes;
    void (*before_pass)(struct spy *watcher);
    array *findings; /* what `before_pass` records or builds */
} spy;

static void *allocate_watched(void *user, size_t bytes, opsift_device device) {
    spy *watcher = user;
    (void)device;
    void *block = arena_allocate(watcher->memory, bytes);
    if (bytes > watcher->scratch_bytes) {
        watcher->scratch = block;
        watcher->scratch_bytes = bytes;
    }
    return block;
}

static void leave_to_arena(void *user, void *memory, opsift_device device) {
    (void)user, (void)memory, (void)device;
}

static void run_watched(void *user, int tasks, opsift_task *task, void *argument) {
    spy *watcher = user;
    if (watcher->before_pass)
        watcher->before_pass(watcher);
    watcher->passes++;
    for (int i = 0; i < tasks; i++)
        task(argument, i);
}

static opsift_context watched_context(spy *watcher) {
    return (opsift_context){.memory = {allocate_watched, leave_to_arena, watcher},
                            .threads = {run_watched, watcher, 2}};
}

/* A trial that counts the passes of one call on `line`. */
typedef struct attack {
    trial trial;
    spy watcher;
    operand *input;
} attack;

static trial *begin_attack(attack *on, const trial *parent, array *line, int threads) {
    trial *t = &on->trial;
    begin_trial(t, parent->operator_name, parent->choices, (trial_plan){0});
    on->watcher = (spy){0};
    t->context = &t->own_context;
    t->own_context.threads = (opsift_threads){run_watched, &on->watcher, threads};
    on->input = add_input(t, "input", line, row_major_layout(line->shape));
    return t;
}

static void end_attack(attack *on, int fewest_passes, int most_passes) {
    const int passes = on->watcher.passes;
    CHECK_THAT(fewest_passes <= passes && passes <= most_passes, "%d passes, not %d to %d", passes,
               fewest_passes, most_passes);
    end_trial(&on->trial);
}

/* ---- The search in long lines ---------------------------------------------------------------- */

/* Threads share a line of 64-bit elements of this length. One pass draws a sample, and a second
 * keeps the keys between two pivots from that sample. If the wanted rank is not among them, each
 * new attempt is one more pass. */
enum { LONG_LINE = 66000, SAMPLE_AND_PARTITION = 2, MOST_PASSES_PER_RANK = 1 + 64 };
static const int64_t TAG = (int64_t)0x7a6 << 40;

/* Each element of the input is TAG plus its position. After the first pass, scratch holds the
 * sampled elements and no others, which gives their positions away. */
static void read_off_sample(spy *watcher) {
    const int64_t *words = watcher->scratch;
    for (size_t i = 0; watcher->passes == 1 && i < watcher->scratch_bytes / sizeof *words; i++)
        if (words[i] >= TAG && words[i] < TAG + LONG_LINE)
            watcher->findings->bytes[words[i] - TAG] = true;
}

/* The places that the library samples, which depend only on the length. The sample is turned into
 * keys before the second pass, but the key of an int64 is the int64 itself. */
static const array *find_sampled_places(trial *t) {
    array *tags = new_array(&t->memory, OPSIFT_INT64, SHAPE(LONG_LINE));
    for (int64_t i = 0; i < LONG_LINE; i++)
        int64s(tags)[i] = TAG + i;
    spy watcher = {.memory = &t->memory,
                   .before_pass = read_off_sample,
                   .findings = new_array(&t->memory, OPSIFT_BOOL, SHAPE(LONG_LINE))};
    const opsift_context context = watched_context(&watcher);
    opsift_tensor input = view_of(tags), median = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    CHECK(opsift_median(&context, &input, OPSIFT_ALL_DIMS, false, &median, NULL) == OPSIFT_OK);
    CHECK(watcher.passes == SAMPLE_AND_PARTITION);
    return watcher.findings;
}

/* The sampled places hold the two decoys in turn, and the others hold a pattern. */
static array *line_with_decoys(trial *t, const array *sampled, opsift_dtype dtype, pattern rest,
                               double first_decoy, double second_decoy) {
    array *line = new_array(&t->memory, dtype, sampled->shape);
    const array *decoys = array_of(&t->memory, dtype, SHAPE(2), VALUES(first_decoy, second_decoy));
    fill_with_pattern(t->choices, line, rest);
    for (int64_t i = 0, planted = 0; i < line->count; i++)
        if (sampled->bytes[i])
            assign(line, i, decoys, planted++ % 2);
    return line;
}

static void search_recovers_from_a_misleading_sample(trial *t) {
    const array *sampled = find_sampled_places(t);
    const int fewest = SAMPLE_AND_PARTITION + 2, most = SAMPLE_AND_PARTITION + MOST_PASSES_PER_RANK;
    attack on;

    /* The wanted rank lies above both pivots, and then below both. */
    array *line = line_with_decoys(t, sampled, OPSIFT_INT64, PATTERN_SMALL, -INFINITY, -INFINITY);
    begin_attack(&on, t, line, 2);
    check_kthvalue(&on.trial, on.input, LONG_LINE / 3, 0, false);
    end_attack(&on, fewest, most);

    line = line_with_decoys(t, sampled, OPSIFT_UINT64, PATTERN_SORTED, INFINITY, INFINITY);
    begin_attack(&on, t, line, 7);
    check_median(&on.trial, on.input, 0, false);
    end_attack(&on, fewest, most);

    /* More keys lie between the pivots than there is room for. */
    line = line_with_decoys(t, sampled, OPSIFT_FLOAT64, PATTERN_SMALL, -INFINITY, INFINITY);
    begin_attack(&on, t, line, 2);
    check_median(&on.trial, on.input, 0, false);
    end_attack(&on, fewest, most);

    /* topk follows each partition with a count, and at the end stores its results. */
    begin_attack(&on, t, line, 7);
    check_topk(&on.trial, on.input, LONG_LINE / 2, 0, true, false);
    end_attack(&on, 2 * fewest, 2 * most);

    /* The sample is all NaNs, and each of the two quantiles may need two ranks. The workers take
     * a quantile each for its first bracket, and again after each partition. */
    line = line_with_decoys(t, sampled, OPSIFT_FLOAT64, PATTERN_RANDOM_BITS, NAN, -NAN);
    const operand *q = VECTOR(begin_attack(&on, t, line, 2), OPSIFT_FLOAT64, 0.1, 0.7);
    check_quantile(&on.trial, on.input, q, 0, true);
    end_attack(&on, 2 * fewest, 2 * (SAMPLE_AND_PARTITION + 2 * MOST_PASSES_PER_RANK));

    /* The sample misses the only NaN, but the second pass notes which block holds it. */
    line = line_with_decoys(t, sampled, OPSIFT_FLOAT64, PATTERN_SMALL, -1, 1);
    int64_t unsampled = LONG_LINE / 2;
    while (sampled->bytes[unsampled])
        unsampled++;
    store_number(line->dtype, element_at(line, unsampled), (number){.real = -NAN});
    begin_attack(&on, t, line, 2);
    check_median(&on.trial, on.input, 0, false);
    end_attack(&on, SAMPLE_AND_PARTITION, SAMPLE_AND_PARTITION);

    /* Lines this short in bytes stay on one thread, so there is only the result to check. */
    const opsift_dtype narrow[] = {OPSIFT_INT8, OPSIFT_BFLOAT16, OPSIFT_FLOAT32};
    for (int64_t i = 0; i < COUNT_OF(narrow); i++) {
        line = line_with_decoys(t, sampled, narrow[i], PATTERN_RANDOM_BITS, -INFINITY, INFINITY);
        begin_attack(&on, t, line, 1);
        check_median(&on.trial, on.input, 0, true);
        end_attack(&on, 0, 0);
    }
}

/* ---- Quickselect ----------------------------------------------------------------------------- */

/* Builds a worst case by simulating quickselect. Each round samples 16 evenly spaced vectors of the
 * keys that remain. Those are given the smallest values, so the round discards only them. The
 * library stops sampling after six such rounds. */
static array *quickselect_killer(trial *t, opsift_dtype dtype, int64_t length, int64_t lanes) {
    enum { ROUNDS = 7, SAMPLED_VECTORS = 16 };
    array *line = new_array(&t->memory, OPSIFT_INT64, SHAPE(length));
    int64_t *remaining = int64s(new_array(&t->memory, OPSIFT_INT64, SHAPE(length)));
    for (int64_t i = 0; i < length; i++) {
        remaining[i] = i;
        int64s(line)[i] = choose_between(t->choices, ROUNDS, dtype == OPSIFT_INT8 ? 127 : 9999);
    }
    for (int64_t round = 0, count = length; round < ROUNDS; round++) {
        for (int64_t vector = 0; vector < SAMPLED_VECTORS; vector++) {
            const int64_t first = (count - lanes) * (2 * vector + 1) / (2L * SAMPLED_VECTORS);
            for (int64_t lane = 0; lane < lanes; lane++)
                int64s(line)[remaining[first + lane]] = round;
        }
        int64_t kept = 0;
        for (int64_t i = 0; i < count; i++)
            if (int64s(line)[remaining[i]] != round)
                remaining[kept++] = remaining[i];
        count = kept;
    }
    return cast_array(&t->memory, line, dtype);
}

/* The sample depends on the width of a vector, so there is a line for each. */
static void quickselect_recovers_from_bad_pivots(trial *t) {
    const opsift_dtype dtypes[] = {OPSIFT_INT8, OPSIFT_FLOAT16, OPSIFT_UINT32, OPSIFT_FLOAT64};
    const int64_t vector_bytes[] = {16, 32, 64};
    attack on;
    for (int64_t d = 0; d < COUNT_OF(dtypes); d++) {
        for (int64_t i = 0; i < COUNT_OF(vector_bytes); i++) {
            const int64_t lanes = vector_bytes[i] / (int64_t)DTYPES[dtypes[d]].width;
            array *line = quickselect_killer(t, dtypes[d], 255 * lanes, lanes);
            begin_attack(&on, t, line, 1);
            check_median(&on.trial, on.input, 0, false);
            end_trial(&on.trial);
            begin_attack(&on, t, line, 1);
            check_topk(&on.trial, on.input, line->count - 9, 0, false, true);
            end_trial(&on.trial);
        }
    }
}

/* ---- Quicksort ------------------------------------------------------------------------------- */

/* With no fallback, the adversary would keep most keys together for some thousand levels. */
static void quicksort_recovers_from_bad_pivots(trial *t) {
    enum { LENGTH = 1 << 15 };
    array *line = new_array(&t->memory, OPSIFT_INT64, SHAPE(LENGTH));
    for (int64_t i = 0; i < LENGTH; i++)
        int64s(line)[i] = choose_between(t->choices, 1, INT32_MAX) << 32 | i;
    int sampled_levels;
    const int levels =
        defeat_quicksort(int64s(line), int64s(new_array(&t->memory, OPSIFT_INT64, SHAPE(LENGTH))),
                         LENGTH, &sampled_levels);
    CHECK_THAT(sampled_levels < levels && levels <= sampled_levels + 4, "%d levels", levels);

    /* unique with no inverse sorts the elements as they are. */
    attack on;
    begin_attack(&on, t, line, 1);
    check_unique(&on.trial, on.input, OPSIFT_ALL_DIMS, false, false);
    end_trial(&on.trial);
}

SUITE(order_adversaries,
      .examples = TESTS({"search", search_recovers_from_a_misleading_sample},
                        {"quickselect", quickselect_recovers_from_bad_pivots},
                        {"quicksort", quicksort_recovers_from_bad_pivots}),
      .not_under_qemu = true);
