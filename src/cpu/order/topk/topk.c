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
 * any. For a large k, a selection finds the exact threshold. A short line is simply sorted
 * whole. */
#include "cpu/order/topk/topk.h"

#include "cpu/order/keys/lossless_keys.h"
#include "cpu/order/select/quickselect.h"
#include "cpu/tuning/select.h"
#include "cpu/tuning/topk.h"

/* The vectors in a block, or 1 if taking minima does not pay. Larger blocks leave fewer minima to
 * select among, but lengthen the second read, until that covers the whole line. */
static int64_t vectors_per_block(int64_t length, int64_t k) {
    const int64_t balanced =
        (int64_t)__builtin_sqrt(TOPK_MINIMUM_COST_RATIO * (double)length / (double)(k * LANES));
    const int64_t most = length / round_up(TOPK_MINIMA_PER_ENTRY * k, LANES);
    const int64_t block_vectors =
        balanced >= TOPK_BALANCED_BLOCK_FEWEST_VECTORS ? min64(balanced, most) : most;
    return block_vectors >= TOPK_BLOCK_FEWEST_VECTORS ? block_vectors : 1;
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
    const int64_t block_vectors = vectors_per_block(length, k);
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

    struct topk_plan *const plans = call_scratch(call, teams.count, sizeof *plans);
    const struct lines *const line = uses_floyd_rivest ? make_line(call, lines) : NULL;
    struct rank_rule *const rule = call_scratch(call, 1, sizeof *rule);
    key *const keys = call_scratch(call, teams.count, (2 * key_room + candidate_room) * KEY_BYTES);
    int64_t *const positions = call_scratch(call, 2L * teams.count, candidate_room * 8);
    char *const sort_scratch =
        call_scratch(call, teams.count, sort_scratch_bytes(candidate_room, teams.workers));
    if (!plans || (uses_floyd_rivest && !line) || !rule || !keys || !positions || !sort_scratch)
        return NULL;
    *rule = (struct rank_rule){.nans = NAN_IS_LARGEST, .count = 1, .rank = k - 1};
    struct floyd_rivest *const floyd_rivest =
        uses_floyd_rivest
            ? make_floyd_rivest(call, line, rule, codec, 1, teams.count, teams.workers)
            : NULL;
    if (uses_floyd_rivest && !floyd_rivest)
        return NULL;
    for (int64_t team = 0; team < teams.count; team++) {
        key *const own = keys + team * (2 * key_room + candidate_room);
        plans[team] = (struct topk_plan){
            .setup = {call, codec, teams.workers,
                      sort_scratch + team * sort_scratch_bytes(candidate_room, teams.workers)},
            .line = line,
            .length = length,
            .k = k,
            .in_input_order = sorting->in_input_order,
            .sorts_all = sorts_all,
            .block = block,
            .keys = own,
            .spare = own + key_room,
            .floyd_rivest = uses_floyd_rivest ? floyd_rivest + team : NULL,
            .candidates = {(char *)(own + 2 * key_room), positions + 2 * team * candidate_room, 0,
                           capacity},
            .order = positions + (2 * team + 1) * candidate_room};
    }
    return plans;
}

struct minima_pass {
    const struct topk_plan *plan;
    const char *elements;
};

/* Stores a vector of minima for each block. */
static void minima_share(void *argument, int worker) {
    const struct minima_pass *const pass = argument;
    const struct topk_plan *const plan = pass->plan;
    const int64_t block = plan->block;
    const struct codec codec = plan->setup.codec;
    const char *const elements = pass->elements;
    const struct range share = share_in_units(plan->length, block, worker, plan->setup.workers);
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
    return (struct threshold){plan->setup.codec, elements, occurrence.value,
                              find_occurrence(plan->keys, count, occurrence) + 1};
}

/* The threshold that exactly k elements pass. Unless Floyd-Rivest selection finds it, their keys
 * are left in the plan's buffer, where keep_first_k() reads them. */
static struct threshold exact_threshold(const struct topk_plan *plan, const char *elements,
                                        int64_t count) {
    const struct codec codec = plan->setup.codec;
    if (!plan->floyd_rivest) {
        load_keys(codec, plan->keys, elements, count);
        return threshold_among_keys(plan, elements, count);
    }
    const struct line_group group = {plan->line, {(char *)elements}, 1};
    partition_by_sample(plan->floyd_rivest, &group);
    const int64_t position = position_of_rank(plan->floyd_rivest, 0, 0, plan->k - 1);
    return (struct threshold){codec, elements, key_of(codec, elements + position * KEY_BYTES),
                              position + 1};
}

/* Collects at least the first k entries, and usually few more. */
static void collect_by_minima(const struct topk_plan *plan, const char *elements,
                              struct candidates *candidates) {
    const int64_t length = plan->length, block = plan->block;
    const int64_t blocks = ceil_div(length, block);
    struct minima_pass pass = {plan, elements};
    run_workers(plan->setup.call, plan->setup.workers, minima_share, &pass);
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

void topk_of_line(struct topk_plan *plan, const char *elements, char *values, int64_t *indices) {
    const int64_t length = plan->length, k = plan->k;
    if (plan->sorts_all) {
        stable_sort(&plan->setup, elements, length, plan->candidates.elements, plan->order);
        copy_run(values, plan->candidates.elements, k * KEY_BYTES);
        copy_run((char *)indices, (const char *)plan->order, k * 8);
        return;
    }
    const bool takes_minima = plan->block > LANES;
    struct candidates candidates = plan->candidates;
    if (takes_minima) {
        collect_by_minima(plan, elements, &candidates);
    } else {
        const struct threshold threshold = exact_threshold(plan, elements, length);
        if (plan->in_input_order)
            candidates = (struct candidates){values, indices, 0, k};
        collect_in_line(plan->setup.call, plan->setup.workers, &threshold, length, &candidates);
    }
    pad_candidates(&candidates, k);
    const int64_t most_sorted =
        TOPK_SORTED_CANDIDATES_PER_ENTRY * k + (int64_t)TOPK_SORTED_EXTRA_VECTORS * LANES;
    if (candidates.count > (plan->in_input_order ? k : most_sorted))
        keep_first_k(plan, &candidates);

    if (plan->in_input_order) {
        if (takes_minima) {
            copy_run(values, candidates.elements, k * KEY_BYTES);
            copy_run((char *)indices, (const char *)candidates.positions, k * 8);
        }
        return;
    }
    struct sort_setup setup = plan->setup;
    setup.workers =
        (int)min64(setup.workers, workers_for(setup.call, k * TOPK_CANDIDATE_COST_BYTES));
    const bool is_exact = candidates.count == k;
    int64_t *const order = is_exact ? indices : plan->order;
    stable_sort(&setup, candidates.elements, candidates.count, is_exact ? values : NULL, order);
    for (int64_t i = 0; i < k; i++) {
        if (!is_exact)
            copy_bytes(values + i * KEY_BYTES, candidates.elements + order[i] * KEY_BYTES,
                       KEY_BYTES);
        indices[i] = candidates.positions[order[i]];
    }
}
