/* Selection in short lines, one in each lane (see line_tiles.h). A sorting network sorts each line
 * as two runs, the first a power of two long, and the key of any rank follows from them with no
 * merge. A count over the unsorted keys then finds its position.
 *
 * The first r + 1 keys in order are a prefix of one run and a prefix of the other. Of all such
 * pairs of prefixes, theirs has the least maximum. For rank 1 in the runs [2 7] and [4 5]:
 *
 *     prefixes   [2 7] []     [2] [4]     [] [4 5]
 *     maximum    7            4           5            so the key is 4 */
#include "cpu/order/select/select.h"

#include "cpu/order/keys/line_tiles.h"
#include "cpu/order/keys/sorting_network.h"
#include "cpu/order/select/first_nan.h"
#include "cpu/tuning/select.h"

/* As many lines as a vector has lanes, each running down one lane of these arrays. */
struct columns {
    const vec *elements;
    int64_t pitch, length;
    int64_t first_run;  /* its length, a power of two; the second is padded */
    vec *keys, *sorted; /* both runs */
};

struct short_selection {
    const struct lines *lines;
    const struct rank_rule *rule;
    struct workspace workspace; /* a tile, then the keys and the sorted keys */
};

static int64_t power_of_two_from(int64_t count) {
    return (int64_t)1 << bit_length((uint64_t)max64(count, 1) - 1);
}

static int64_t first_run_of(int64_t length) {
    return max64(power_of_two_from(length) / 2, 1);
}

/* The next length that sort_lanes() takes. */
static int64_t padded_run(int64_t count) {
    return count > NETWORK_VECTORS ? round_up(count, NETWORK_VECTORS) : power_of_two_from(count);
}

static int64_t both_runs_of(int64_t length) {
    return first_run_of(length) + padded_run(length - first_run_of(length));
}

/* The compare-exchanges of a bitonic network for `count` keys. */
static int64_t network_steps(int64_t count) {
    const int64_t size = padded_run(count), levels = bit_length((uint64_t)size - 1);
    return size * levels * (levels + 1) / 4;
}

/* The cost of one vector of lines, in compare-exchanges. */
static int64_t steps_for(const struct lines *lines, const struct rank_rule *rule) {
    const int64_t length = lines->length, first = first_run_of(length);
    const int64_t element_steps =
        SELECT_SHORT_STEPS_PER_ELEMENT + SELECT_SHORT_STEPS_PER_ELEMENT_AND_ANSWER * rule->count;
    return (network_steps(first) + network_steps(length - first) + element_steps * length) *
           (KEY_BITS == 64 && !HAS_PARTIAL_ACCESS ? SELECT_SHORT_EMULATED_MINIMUM_FACTOR : 1);
}

bool lines_are_short(const struct lines *lines, const struct rank_rule *rule) {
    const int64_t selections =
        min64(rule->count * (1 + rule_interpolates(rule)), SELECT_MOST_COSTED_QUICKSELECTS);
    const int64_t quickselect_steps =
        selections * min64(QUICKSELECT_FIXED_STEPS + QUICKSELECT_STEPS_PER_KEY * lines->length,
                           QUICKSELECT_MOST_STEPS);
    return lines->length <= SELECT_SHORT_MOST_ELEMENTS &&
           steps_for(lines, rule) <= lanes_in_use(lines) * quickselect_steps;
}

/* Sorts both runs, and returns how many keys of each line are KEY_MAX: for floats, its NaNs. */
static vec sort_columns(const struct columns *columns, struct codec codec) {
    const int64_t length = columns->length, first = columns->first_run;
    const int64_t second = padded_run(length - first), pitch = columns->pitch;
    const vec *const elements = columns->elements;
    vec *const keys = columns->keys;
    vec nans = {0};
    for (int64_t i = 0; i < length; i++) {
        keys[i] = keys_of(codec, elements[i * pitch]);
        nans = count_equal(nans, keys[i], splat(KEY_MAX));
    }
    for (int64_t i = length; i < first + second; i++)
        keys[i] = splat(KEY_MAX);
    sort_lanes(columns->sorted, keys, first);
    sort_lanes(columns->sorted + first, keys + first, second);
    return nans;
}

/* The least maximum over all ways to take rank + 1 keys from the starts of the two runs. */
INLINE vec keys_of_rank(const struct columns *columns, int64_t rank) {
    const int64_t first = columns->first_run, second = columns->length - first;
    const vec *const a = columns->sorted, *const b = a + first;
    vec least = rank < first ? a[rank] : splat(KEY_MAX);
    if (rank < second)
        least = vec_min(least, b[rank], KEY_BYTES);
    for (int64_t i = max64(rank - second, 0); i < min64(rank, first); i++)
        least = vec_min(least, vec_max(a[i], b[rank - 1 - i], KEY_BYTES), KEY_BYTES);
    return least;
}

/* The same with a rank for each lane, at one round for each distinct rank. There is just one unless
 * the lines differ in their numbers of NaNs. */
INLINE vec keys_of_ranks(const struct columns *columns, const union lanes *ranks) {
    vec keys = {0};
    for (uint64_t pending = ALL_LANES; pending;) {
        const key rank = ranks->each[__builtin_ctzll(pending)];
        const vmask wants = vec_equal(ranks->all, splat(rank), KEY_BYTES);
        keys = vec_select(wants, keys_of_rank(columns, rank), keys, KEY_BYTES);
        pending &= ~mask_bits(wants, KEY_BYTES);
    }
    return keys;
}

struct entries {
    union lanes elements, positions;
};

/* Finds each line's element of the given rank, and its position if that is needed. A count starts
 * at the number of smaller keys, and rises at each occurrence of the wanted key. The occurrence
 * that takes it past the rank is the one that a stable sort would put there. */
static void find_entries(struct entries *entries, const struct columns *columns, struct codec codec,
                         const union lanes *ranks, bool needs_positions) {
    const vec wanted = keys_of_ranks(columns, ranks);
    if (!needs_positions && !codec.is_bool && !lanes_with_shared_key(codec, wanted)) {
        entries->elements.all = elements_of(codec, wanted);
        return;
    }
    const int64_t length = columns->length, pitch = columns->pitch;
    vec counted = {0}, later = {0}, elements = {0};
#pragma GCC unroll 2
    for (int64_t i = 0; i < length; i++)
        counted = count_less(counted, columns->keys[i], wanted);
#pragma GCC unroll 2
    for (int64_t i = 0; i < length; i++) {
        const vmask is_past = vec_less(ranks->all, counted, KEY_BYTES);
        elements = vec_select(is_past, elements, columns->elements[i * pitch], KEY_BYTES);
        later = vec_count_up(later, is_past, KEY_BYTES);
        counted = count_equal(counted, columns->keys[i], wanted);
    }
    entries->elements.all = elements;
    entries->positions.all = vec_subtract(splat(length - 1), later, KEY_BYTES);
}

/* Stores the first `count` lanes down a column, as integers of `width` bytes. */
INLINE void store_lanes(struct plane column, const union lanes *lanes, int64_t count, int width) {
    if (count == LANES && column.row_stride == width)
        store_all_lanes(column.data, lanes, width);
    else
        for (int64_t lane = 0; lane < count; lane++)
            store_integer(plane_at(column, lane, 0).data, lanes->each[lane], width);
}

static void interpolate_lanes(union lanes *restrict low, const union lanes *restrict high,
                              const double *restrict weights) {
#pragma GCC unroll 1
    for (int lane = 0; KEY_BITS >= 32 && lane < LANES; lane++)
        interpolate(&low->each[lane], &low->each[lane], &high->each[lane], weights[lane],
                    KEY_BITS == 32 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64);
}

/* The ranks of one answer in each line. */
struct lane_ranks {
    union lanes low, high;
    double weights[LANES];
};

static void find_ranks(struct lane_ranks *ranks, const struct rank_rule *rule, int64_t answer,
                       int64_t length, const union lanes *nans) {
    const struct ranks usual = wanted_ranks(rule, answer, length, 0);
    ranks->low.all = splat(usual.low);
    ranks->high.all = splat(usual.high);
    for (int lane = 0; rule_interpolates(rule) && lane < LANES; lane++)
        ranks->weights[lane] = usual.weight;
    for (uint64_t others = bits_less((vec){0}, nans->all); others; others &= others - 1) {
        const int lane = __builtin_ctzll(others);
        const struct ranks own = wanted_ranks(rule, answer, length, nans->each[lane]);
        ranks->low.each[lane] = (key)own.low;
        ranks->high.each[lane] = (key)own.high;
        ranks->weights[lane] = own.weight;
    }
}

static void select_in_columns(const struct rank_rule *rule, const struct columns *columns,
                              const struct answers *answers, struct range lines) {
    const struct codec codec = codec_for(answers->input.dtype, false);
    union lanes nans = {sort_columns(columns, codec)};
    if (!counts_nans(rule, codec))
        nans.all = (vec){0};
    for (int64_t answer = 0; answer < rule->count; answer++) {
        struct lane_ranks ranks;
        struct entries low, high;
        find_ranks(&ranks, rule, answer, columns->length, &nans);
        find_entries(&low, columns, codec, &ranks.low, answers->indices.data);
        if (answers->interpolates) {
            find_entries(&high, columns, codec, &ranks.high, false);
            interpolate_lanes(&low.elements, &high.elements, ranks.weights);
        }
        store_lanes(plane_at(answers->values, lines.begin, answer), &low.elements, length_of(lines),
                    KEY_BYTES);
        if (answers->indices.data)
            store_lanes(plane_at(answers->indices, lines.begin, answer), &low.positions,
                        length_of(lines), 8);
    }
}

static void select_share(void *argument, int worker) {
    const struct short_selection *const selection = argument;
    const int64_t length = selection->lines->length, pitch = tile_pitch(selection->lines);
    struct line_group_walk groups;
    vec *const tile = start_tile_groups(&groups, selection->lines, &selection->workspace, worker);
    vec *const keys = tile + length * pitch;
    struct columns columns = {.pitch = pitch,
                              .length = length,
                              .first_run = first_run_of(length),
                              .keys = keys,
                              .sorted = keys + both_runs_of(length)};
    while (next_line_group(&groups)) {
        if (answer_with_leading_nans(&groups.group, selection->rule, 1))
            continue;
        const int64_t count = groups.group.count;
        const struct answers answers = answers_of(&groups.group, selection->rule);
        fill_tile(tile, pitch, &groups.group, 0, length);
        for (int64_t first = 0; first < count; first += LANES) {
            columns.elements = tile + first / LANES;
            select_in_columns(selection->rule, &columns, &answers,
                              (struct range){first, min64(first + LANES, count)});
        }
    }
}

opsift_status select_in_short_lines(struct call *call, const struct lines *lines,
                                    const struct rank_rule *rule) {
    const int64_t vectors = ceil_div(lines->starts.count, lanes_in_use(lines));
    const int64_t steps = vectors * (steps_for(lines, rule) + SELECT_SHORT_FIXED_STEPS);
    const int workers = workers_for(call, steps * SELECT_SHORT_STEP_COST_BYTES);
    struct short_selection selection = {.lines = lines, .rule = rule};
    TRY(make_tile_workspace(call, workers,
                            lines->length * tile_pitch(lines) + 2 * both_runs_of(lines->length),
                            &selection.workspace));
    run_workers(call, selection.workspace.workers, select_share, &selection);
    return OPSIFT_OK;
}
