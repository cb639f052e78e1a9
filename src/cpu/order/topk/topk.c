#include "cpu/order/topk/topk.h"

#include "cpu/order/keys/fine_keys.h"
#include "cpu/order/select/select.h"

enum { FEWEST_FOLDS = 4, FEWEST_BALANCED_FOLDS = 8, GROUPS_PER_ENTRY = 3 };

/* Sorting a whole line this long is quicker than a fold, and than a selection. */
enum { SORTED_NOT_FOLDED = VEC_BYTES, SORTED_NOT_SELECTED = 4 * VEC_BYTES };

/* How many vectors fold into one. Selecting among the minima costs less the more there are, and the
 * second read more, until it covers the whole line; 1 if folding does not pay. */
static int64_t folds_for(int64_t length, int64_t k) {
    const int64_t balanced = (int64_t)__builtin_sqrt(2.0 * (double)length / (double)(k * LANES));
    const int64_t most = length / round_up(GROUPS_PER_ENTRY * k, LANES);
    const int64_t folds = balanced >= FEWEST_BALANCED_FOLDS ? min64(balanced, most) : most;
    return folds >= FEWEST_FOLDS ? folds : 1;
}

/* What a search needs to know of a contiguous line like `lines`; NULL if memory is short. */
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

struct picker *make_pickers(struct call *call, const struct lines *lines,
                            const struct sorting *sorting, struct teams teams) {
    const int64_t length = lines->length, k = sorting->k, folds = folds_for(length, k);
    const struct codec codec = codec_for(lines->starts.dtypes[LINES_INPUT], sorting->descending);
    const bool searches = folds == 1 && length >= SHORTEST_LONG_LINE;
    const int64_t block = folds * LANES;
    /* The groups that reach the bound are k, and at most the rest of one vector. */
    const bool sorts_all = !sorting->in_input_order &&
                           length <= (folds == 1 ? SORTED_NOT_SELECTED : SORTED_NOT_FOLDED);
    const int64_t capacity = sorts_all    ? length
                             : folds == 1 ? k
                                          : min64((k + LANES) * folds, length);
    const int64_t key_room =
        searches ? 0 : padded_length(max64(ceil_div(length, block) * LANES, capacity));
    const int64_t pick_room = sorting->in_input_order && folds == 1 ? 0 : padded_length(capacity);

    struct picker *const pickers = call_scratch(call, teams.count, sizeof *pickers);
    const struct lines *const line = searches ? make_line(call, lines) : NULL;
    struct rank_rule *const rule = call_scratch(call, 1, sizeof *rule);
    key *const keys = call_scratch(call, teams.count, (2 * key_room + pick_room) * KEY_BYTES);
    int64_t *const positions = call_scratch(call, 2L * teams.count, pick_room * 8);
    char *const sorter_scratch = call_scratch(call, teams.count, sorter_scratch_bytes(pick_room));
    if (!pickers || (searches && !line) || !rule || !keys || !positions || !sorter_scratch)
        return NULL;
    *rule = (struct rank_rule){.nans = NAN_IS_LARGEST, .count = 1, .rank = k - 1};
    struct search *const search =
        searches ? make_searches(call, line, rule, codec, 1, teams.count, teams.workers) : NULL;
    if (searches && !search)
        return NULL;
    for (int64_t team = 0; team < teams.count; team++) {
        key *const own = keys + team * (2 * key_room + pick_room);
        pickers[team] = (struct picker){
            .sorter = {call, codec, teams.workers,
                       sorter_scratch + team * sorter_scratch_bytes(pick_room)},
            .line = line,
            .length = length,
            .k = k,
            .in_input_order = sorting->in_input_order,
            .sorts_all = sorts_all,
            .block = block,
            .keys = own,
            .spare = own + key_room,
            .search = searches ? search + team : NULL,
            .picks = {(char *)(own + 2 * key_room), positions + 2 * team * pick_room, 0, capacity},
            .order = positions + (2 * team + 1) * pick_room};
    }
    return pickers;
}

struct folding {
    const struct picker *picker;
    const char *elements;
};

static void fold_share(void *argument, int worker) {
    const struct folding *const folding = argument;
    const struct picker *const picker = folding->picker;
    const int64_t block = picker->block;
    const struct codec codec = picker->sorter.codec;
    const char *const elements = folding->elements;
    const struct range share =
        share_in_units(picker->length, block, worker, picker->sorter.workers);
    key *minima = picker->keys + ceil_div(share.begin, block) * LANES;
    for (int64_t i = share.begin; i < share.end; minima += LANES) {
        const int64_t end = min64(i + block, share.end);
        vec least = splat(KEY_MAX);
#pragma GCC unroll 4
        for (; i + LANES <= end; i += LANES) {
            __builtin_prefetch(elements + i * KEY_BYTES + PREFETCH_BYTES);
            least =
                vec_min(least, fine_keys_of(codec, vec_load(elements + i * KEY_BYTES)), KEY_BYTES);
        }
        least = keys_of_fine(codec, least);
        if (i < end)
            least =
                vec_min(least, load_keys_padded(codec, elements + i * KEY_BYTES, end - i, least),
                        KEY_BYTES);
        i = end;
        vec_store(minima, least);
    }
}

static struct cut cut_among_keys(const struct picker *picker, const char *elements, int64_t count) {
    const struct entry entry = select_entry(picker->keys, count, picker->k - 1, picker->spare);
    return (struct cut){picker->sorter.codec, elements, entry.value,
                        find_entry(picker->keys, count, entry) + 1};
}

static struct cut exact_cut(const struct picker *picker, const char *elements, int64_t count) {
    const struct codec codec = picker->sorter.codec;
    if (!picker->search) {
        load_keys(codec, picker->keys, elements, count);
        return cut_among_keys(picker, elements, count);
    }
    const struct group group = {picker->line, {(char *)elements}, 1};
    search_group(picker->search, &group);
    const int64_t position = position_of_rank(picker->search, 0, 0, picker->k - 1);
    return (struct cut){codec, elements, key_of(codec, elements + position * KEY_BYTES),
                        position + 1};
}

/* Picks at least the first k entries, and usually few more. */
static void pick_by_folding(const struct picker *picker, const char *elements,
                            struct picks *picks) {
    const int64_t length = picker->length, block = picker->block;
    const int64_t blocks = ceil_div(length, block);
    struct folding folding = {picker, elements};
    run_workers(picker->sorter.call, picker->sorter.workers, fold_share, &folding);
    struct cut cut = cut_among_keys(picker, elements, blocks * LANES);
    const int64_t last_with_ties = (cut.ties_end - 1) / LANES;
    cut.ties_end = (last_with_ties + 1) * block;
    struct range run = {0, 0};
    for (int64_t b = 0; b < blocks; b++) {
        const vec minima = vec_load(picker->keys + b * LANES), limit = splat(cut.limit);
        if (b <= last_with_ties ? bits_less(limit, minima) == ALL_LANES : !bits_less(minima, limit))
            continue;
        if (run.end != b * block) {
            pick_range(&cut, run, picks);
            run.begin = b * block;
        }
        run.end = min64((b + 1) * block, length);
    }
    pick_range(&cut, run, picks);
}

/* Leaves just the first k entries among the picks. */
static void keep_first(const struct picker *picker, struct picks *picks) {
    const struct cut cut = exact_cut(picker, picks->elements, picks->count);
    int64_t kept = 0;
    for (int64_t i = 0; i < picks->count; i++) {
        picks->positions[kept] = picks->positions[i];
        store_integer(picks->elements + kept * KEY_BYTES,
                      load_signed(picks->elements + i * KEY_BYTES, KEY_BYTES), KEY_BYTES);
        kept +=
            (picker->keys[i] < cut.limit) | ((picker->keys[i] == cut.limit) & (i < cut.ties_end));
    }
    picks->count = kept;
}

void pick_first(struct picker *picker, const char *elements, char *values, int64_t *indices) {
    const int64_t length = picker->length, k = picker->k;
    if (picker->sorts_all) {
        sort_line(&picker->sorter, elements, length, picker->picks.elements, picker->order);
        copy_run(values, picker->picks.elements, k * KEY_BYTES);
        copy_run((char *)indices, (const char *)picker->order, k * 8);
        return;
    }
    const bool is_folded = picker->block > LANES;
    struct picks picks = picker->picks;
    if (is_folded) {
        pick_by_folding(picker, elements, &picks);
    } else {
        const struct cut cut = exact_cut(picker, elements, length);
        if (picker->in_input_order)
            picks = (struct picks){values, indices, 0, k};
        pick_line(picker->sorter.call, picker->sorter.workers, &cut, length, &picks);
    }
    fill_picks(&picks, k);
    if (picks.count > (picker->in_input_order ? k : 2 * k + 2L * LANES))
        keep_first(picker, &picks);

    if (picker->in_input_order) {
        if (is_folded) {
            copy_run(values, picks.elements, k * KEY_BYTES);
            copy_run((char *)indices, (const char *)picks.positions, k * 8);
        }
        return;
    }
    struct sorter sorter = picker->sorter;
    sorter.workers = (int)min64(sorter.workers, workers_for(sorter.call, k * SORT_COST_BYTES / 2));
    const bool is_exact = picks.count == k;
    int64_t *const order = is_exact ? indices : picker->order;
    sort_line(&sorter, picks.elements, picks.count, is_exact ? values : NULL, order);
    for (int64_t i = 0; i < k; i++) {
        if (!is_exact)
            copy_bytes(values + i * KEY_BYTES, picks.elements + order[i] * KEY_BYTES, KEY_BYTES);
        indices[i] = picks.positions[order[i]];
    }
}
