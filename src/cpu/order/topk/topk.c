/* Top-k by threshold: find a key that at least k elements do not exceed, collect those elements as
 * candidates, and sort only them.
 *
 * For a small k, one read reduces each block of the line to a vector of minima, lane by lane. The
 * minima are keys of different elements, so the k-th smallest of them is such a threshold. Only the
 * few blocks with a minimum that passes it are read again. With one lane and k = 2:
 *
 *     blocks   [7 2 9]   [8 6 9]   [3 5 1]
 *     minima    2         6         1          threshold 2, so the middle block is skipped
 *
 * Taking the minima involves no sample and no branch on the data, so sorted input is as quick as
 * any. For a large k, or for many workers, a selection finds the exact threshold. A short line is
 * simply sorted whole. */
#include "cpu/order/topk/topk.h"

#include "cpu/order/keys/lossless_keys.h"
#include "cpu/order/select/quickselect.h"
#include "cpu/order/topk/packed_candidates.h"
#include "cpu/tuning/select.h"
#include "cpu/tuning/topk.h"

/* Whether Floyd-Rivest selection is quicker than taking minima of blocks of `block` elements. What
 * follows the minima is serial, and its cost is counted in elements that could be read instead. */
static bool selection_beats_minima(const struct lines *lines, int64_t k, int64_t block,
                                   int workers) {
    const int64_t length = lines->length;
    const bool misses_cache = lines->starts.count * length >= TOPK_UNCACHED_FROM_ELEMENTS;
    const int64_t serial =
        min64(k * block, length) + (misses_cache ? k * TOPK_UNCACHED_BLOCK_COST_ELEMENTS : 0);
    if (length >= TOPK_UNCACHED_FROM_ELEMENTS && serial > length)
        return true;
    const int64_t tolerated =
        misses_cache ? TOPK_UNCACHED_WAITING_ELEMENTS : TOPK_CACHED_WAITING_ELEMENTS;
    return length >= SELECT_LONG_FROM_ELEMENTS &&
           (workers - 1) * serial > length / TOPK_WAITING_DIVISOR + tolerated;
}

/* The vectors in a block, or 1 if taking minima does not pay. Larger blocks leave fewer minima to
 * select among, but lengthen the second read, until that covers the whole line. */
static int64_t vectors_per_block(const struct lines *lines, int64_t k, int workers) {
    const int64_t length = lines->length;
    const int64_t balanced =
        (int64_t)__builtin_sqrt(TOPK_MINIMUM_COST_RATIO * (double)length / (double)(k * LANES));
    const int64_t most = length / round_up(TOPK_MINIMA_PER_ENTRY * k, LANES);
    const int64_t block_vectors =
        balanced >= TOPK_BALANCED_BLOCK_FEWEST_VECTORS ? min64(balanced, most) : most;
    const bool pays = block_vectors >= TOPK_BLOCK_FEWEST_VECTORS &&
                      !selection_beats_minima(lines, k, block_vectors * LANES, workers);
    return pays ? block_vectors : 1;
}

/* Describes one contiguous line like those of `lines`, in just the fields that Floyd-Rivest
 * selection reads. NULL if memory is short. */
static const struct lines *make_line(struct call *call, const struct lines *lines) {
    struct lines *const line = call_scratch(call, 1, sizeof *line);
    if (line) {
        line->starts.dims[0].strides[LINES_INPUT] = 0;
        line->starts.dtypes[LINES_INPUT] = lines->starts.dtypes[LINES_INPUT];
        line->length = lines->length;
        line->strides[LINES_INPUT] = KEY_BYTES;
    }
    return line;
}

struct topk_plan *make_topk_plans(struct call *call, const struct lines *lines,
                                  const struct sorting *sorting, struct teams teams) {
    const int64_t length = lines->length, k = sorting->k;
    const int64_t block_vectors = vectors_per_block(lines, k, teams.workers);
    const struct codec codec = codec_for(lines->starts.dtypes[LINES_INPUT], sorting->descending);
    const bool uses_floyd_rivest = block_vectors == 1 && length >= SELECT_LONG_FROM_ELEMENTS;
    const int64_t block = block_vectors * LANES;
    const bool sorts_all = !sorting->in_input_order &&
                           length <= (block_vectors == 1 ? TOPK_SORT_BEATS_SELECTION_ELEMENTS
                                                         : TOPK_SORT_BEATS_MINIMA_ELEMENTS);
    /* k minima pass the threshold, and ties may add the rest of one vector. Each minimum stands for
     * `block_vectors` elements, which may all pass. */
    const int64_t capacity = sorts_all            ? length
                             : block_vectors == 1 ? k
                                                  : min64((k + LANES) * block_vectors, length);
    const int64_t key_room =
        uses_floyd_rivest ? 0 : padded_length(max64(ceil_div(length, block) * LANES, capacity));
    const int64_t candidate_room =
        sorting->in_input_order && block_vectors == 1 ? 0 : padded_length(capacity);
    /* Exactly k candidates are sorted straight into the output. */
    const int64_t order_room = block_vectors > 1 && !sorting->in_input_order ? candidate_room : 0;
    const int sorters = (int)min64(teams.workers, workers_for(call, k * TOPK_CANDIDATE_COST_BYTES));

    struct topk_plan *const plans = call_scratch(call, teams.count, sizeof *plans);
    const struct lines *const line = uses_floyd_rivest ? make_line(call, lines) : NULL;
    struct rank_rule *const rule = call_scratch(call, 1, sizeof *rule);
    key *const keys = call_scratch(call, teams.count, (2 * key_room + candidate_room) * KEY_BYTES);
    int64_t *const positions =
        call_scratch(call, teams.count, (candidate_room + order_room) * (int64_t)sizeof *positions);
    struct line_sort *const sorts =
        make_line_sorts(call, (struct teams){teams.count, sorters}, codec,
                        sorting->in_input_order ? 0 : candidate_room, true);
    if (!plans || (uses_floyd_rivest && !line) || !rule || !keys || !positions || !sorts)
        return NULL;
    *rule = (struct rank_rule){.nans = NAN_IS_LARGEST, .count = 1, .rank = k - 1};
    const struct floyd_rivest_job job = {line, rule, codec, 1, .precedes_collection = true};
    struct floyd_rivest *const floyd_rivest =
        uses_floyd_rivest ? make_floyd_rivest(call, &job, teams) : NULL;
    if (uses_floyd_rivest && !floyd_rivest)
        return NULL;
    for (int64_t team = 0; team < teams.count; team++) {
        key *const own = keys + team * (2 * key_room + candidate_room);
        int64_t *const own_positions = positions + team * (candidate_room + order_room);
        plans[team] =
            (struct topk_plan){.sort = sorts + team,
                               .codec = codec,
                               .workers = teams.workers,
                               .length = length,
                               .k = k,
                               .in_input_order = sorting->in_input_order,
                               .sorts_all = sorts_all,
                               .block = block,
                               .keys = own,
                               .spare = own + key_room,
                               .floyd_rivest = uses_floyd_rivest ? floyd_rivest + team : NULL,
                               .room = {(char *)(own + 2 * key_room), own_positions, 0, capacity},
                               .order = own_positions + candidate_room,
                               .line = {.lines = line, .count = 1}};
    }
    return plans;
}

INLINE const char *elements_of_line(const struct topk_plan *plan) {
    return plan->line.starts[LINES_INPUT];
}

INLINE bool takes_minima(const struct topk_plan *plan) {
    return plan->block > LANES;
}

/* Stores a vector of minima for each block. */
static void minima_share(void *argument, int worker) {
    const struct topk_plan *const plan = argument;
    const int64_t block = plan->block;
    const struct codec codec = plan->codec;
    const char *const elements = elements_of_line(plan);
    const struct range share = share_in_units(plan->length, block, worker, plan->workers);
    key *minima = plan->keys + ceil_div(share.begin, block) * LANES;
    for (int64_t i = share.begin; i < share.end; minima += LANES) {
        const int64_t end = min64(i + block, share.end);
        vec least = splat(KEY_MAX);
#pragma GCC unroll 4
        for (; i + LANES <= end; i += LANES) {
            __builtin_prefetch(elements + i * KEY_BYTES + ORDER_PREFETCH_BYTES);
            least = vec_min(least, lossless_keys_of(codec, vec_load(elements + i * KEY_BYTES)),
                            KEY_BYTES);
        }
        least = keys_of_lossless(codec, least);
        if (i < end)
            least =
                vec_min(least, load_keys_padded(codec, elements + i * KEY_BYTES, end - i, least),
                        KEY_BYTES);
        i = end;
        vec_store(minima, least);
    }
}

/* The threshold that exactly k of the first `count` keys in the plan's buffer pass. Its `ties_end`
 * is a position in that buffer. */
static struct threshold threshold_among_keys(const struct topk_plan *plan, const char *elements,
                                             int64_t count) {
    const struct occurrence occurrence = quickselect(plan->keys, count, plan->k - 1, plan->spare);
    return (struct threshold){plan->codec, elements, occurrence.value,
                              find_occurrence(plan->keys, count, occurrence) + 1};
}

/* The threshold that exactly k elements pass. Their keys are left in the plan's buffer, where
 * keep_first_k() reads them. */
static struct threshold exact_threshold(const struct topk_plan *plan, const char *elements,
                                        int64_t count) {
    load_keys(plan->codec, plan->keys, elements, count);
    return threshold_among_keys(plan, elements, count);
}

/* Collects at least the first k entries, and usually few more. */
static void collect_by_minima(const struct topk_plan *plan, const char *elements,
                              struct candidates *candidates) {
    const int64_t length = plan->length, block = plan->block;
    const int64_t blocks = ceil_div(length, block);
    struct threshold threshold = threshold_among_keys(plan, elements, blocks * LANES);
    /* The end of the ties is a position among the minima. In the line, it is the end of that
     * block. */
    const int64_t last_with_ties = (threshold.ties_end - 1) / LANES;
    threshold.ties_end = (last_with_ties + 1) * block;
    /* Neighbouring blocks that must be read again are read as one run. */
    struct range run = {0, 0};
    for (int64_t b = 0; b < blocks; b++) {
        const vec minima = vec_load(plan->keys + b * LANES), limit = splat(threshold.limit);
        if (b <= last_with_ties ? bits_less(limit, minima) == ALL_LANES : !bits_less(minima, limit))
            continue;
        if (run.end != b * block) {
            collect_in_range(&threshold, run, candidates);
            run.begin = b * block;
        }
        run.end = min64((b + 1) * block, length);
    }
    collect_in_range(&threshold, run, candidates);
}

/* Leaves just the first k entries among the candidates, still in input order. */
static void keep_first_k(const struct topk_plan *plan, struct candidates *candidates) {
    const struct threshold threshold =
        exact_threshold(plan, candidates->elements, candidates->count);
    int64_t kept = 0;
    for (int64_t i = 0; i < candidates->count; i++) {
        candidates->positions[kept] = candidates->positions[i];
        store_integer(candidates->elements + kept * KEY_BYTES,
                      load_signed(candidates->elements + i * KEY_BYTES, KEY_BYTES), KEY_BYTES);
        kept += (plan->keys[i] < threshold.limit) |
                ((plan->keys[i] == threshold.limit) & (i < threshold.ties_end));
    }
    candidates->count = kept;
}

/* What one worker does by itself, after any minima have been taken. */
static void collect_alone(void *argument, int unused) {
    struct topk_plan *const plan = argument;
    struct candidates *const candidates = &plan->candidates;
    const int64_t k = plan->k;
    (void)unused;
    if (takes_minima(plan)) {
        collect_by_minima(plan, elements_of_line(plan), candidates);
    } else {
        const struct threshold threshold =
            exact_threshold(plan, elements_of_line(plan), plan->length);
        collect_by_keys(&threshold, plan->keys, plan->length, plan->spare, candidates);
    }
    pad_candidates(candidates, k);
    const int64_t most_sorted =
        TOPK_SORTED_CANDIDATES_PER_ENTRY * k + (int64_t)TOPK_SORTED_EXTRA_VECTORS * LANES;
    if (candidates->count > (plan->in_input_order ? k : most_sorted))
        keep_first_k(plan, candidates);
    if (plan->in_input_order && takes_minima(plan)) {
        copy_run(plan->results.elements, candidates->elements, k * KEY_BYTES);
        copy_run((char *)plan->results.positions, (const char *)candidates->positions, k * 8);
    }
}

static void collect_share(void *argument, int worker) {
    const struct topk_plan *const plan = argument;
    collect_up_to_target(plan->floyd_rivest->searches, worker, plan->candidates);
}

/* The sort has ordered the numbers of the candidates, and the results need their positions. */
static void finish_share(void *argument, int worker) {
    const struct topk_plan *const plan = argument;
    const struct range share = share_of(plan->k, worker, plan->sort->setup.workers);
    const int64_t *const order = plan->sort->order, *const positions = plan->candidates.positions;
    int64_t *const indices = plan->results.positions;
    char *const values = plan->results.elements;
    const char *const elements = plan->candidates.elements;
    if (!plan->sort->values)
        for (int64_t i = share.begin; i < share.end; i++)
            copy_bytes(values + i * KEY_BYTES, elements + order[i] * KEY_BYTES, KEY_BYTES);
    int64_t i = share.begin;
    if (plan->k >= TOPK_UNCACHED_FROM_CANDIDATES)
        for (; i + TOPK_PREFETCHED_POSITIONS < share.end; i++) {
            __builtin_prefetch(positions + order[i + TOPK_PREFETCHED_POSITIONS]);
            indices[i] = positions[order[i]];
        }
    for (; i < share.end; i++)
        indices[i] = positions[order[i]];
}

INLINE void run_on_plans(struct topk_plan *plans, int count, int workers, opsift_task *task) {
    if (count == 1 && workers == 1)
        task(plans, 0);
    else
        run_teams(plans->sort->setup.call, (struct teams){count, workers}, task, plans,
                  sizeof *plans);
}

static void collect_candidates(struct topk_plan *plans, int count) {
    if (!plans->floyd_rivest) {
        if (takes_minima(plans))
            run_on_plans(plans, count, plans->workers, minima_share);
        run_on_plans(plans, count, 1, collect_alone);
        return;
    }
    for (struct topk_plan *plan = plans; plan < plans + count; plan++) {
        assign_group(plan->floyd_rivest, &plan->line);
        plan->candidates.count = plan->k;
    }
    run_floyd_rivest(plans->sort->setup.call, plans->floyd_rivest, count);
    run_on_plans(plans, count, plans->workers, collect_share);
}

static void sort_candidates(struct topk_plan *plans, int count) {
    if (KEY_BITS == 32 && suit_packing(plans, count)) {
        sort_packed_candidates(plans, count);
        return;
    }
    for (struct topk_plan *plan = plans; plan < plans + count; plan++) {
        struct line_sort *const sort = plan->sort;
        sort->elements = plan->candidates.elements;
        sort->count = plan->candidates.count;
        if (sort->count > plan->k) {
            sort->values = NULL;
            sort->order = plan->order;
        }
    }
    stable_sort_wave(plans->sort, count);
    run_on_plans(plans, count, plans->sort->setup.workers, finish_share);
}

static void sort_whole_line(const struct topk_plan *plan) {
    struct line_sort *const sort = plan->sort;
    sort->count = plan->length;
    sort->values = plan->room.elements;
    sort->order = plan->room.positions;
    stable_sort_wave(sort, 1);
    copy_run(plan->results.elements, plan->room.elements, plan->k * KEY_BYTES);
    copy_run((char *)plan->results.positions, (const char *)plan->room.positions, plan->k * 8);
}

void topk_of_wave(struct topk_plan *plans, int count) {
    for (struct topk_plan *plan = plans; plan < plans + count; plan++) {
        const struct candidates results = {plan->sort->values, plan->sort->order, 0, plan->k};
        plan->line.starts[LINES_INPUT] = (char *)plan->sort->elements;
        plan->results = results;
        plan->candidates = plan->in_input_order && !takes_minima(plan) ? results : plan->room;
        if (plan->sorts_all)
            sort_whole_line(plan);
    }
    if (plans->sorts_all)
        return;
    collect_candidates(plans, count);
    if (!plans->in_input_order)
        sort_candidates(plans, count);
}
