/* Partial insertion sort of short lines, one in each lane (see line_tiles.h). It keeps the first k
 * entries so far in order, and inserts each element in turn, so it costs about the length times k.
 * For k = 2 and the keys 5 3 8 1, the entries are
 *
 *     [5]   [3 5]   [3 5]   [1 3]
 *
 * Each element is compared with every entry, so there is no branch on the data. Only a strictly
 * smaller key displaces an entry, which keeps ties in input order. */
#include "cpu/order/sort/insertion_sort.h"

#include "cpu/order/keys/line_tiles.h"
#include "cpu/tuning/sort.h"

_Static_assert(INSERTION_MOST_ENTRIES <= OPSIFT_TOPK_ALWAYS_SORTED,
               "a larger k may be wanted in input order, which this cannot give");

/* The first entries so far, in order. Each array has room for k, and for a batch of insertions that
 * runs past the k-th. */
struct sorted_prefix {
    vec *keys;
    union lanes *positions;
};

/* The results of a group, laid out as its tile is. The values take the place of the elements. */
struct tile_results {
    union lanes *values;
    int64_t (*indices)[LANES];
};

struct insertion_sort {
    const struct lines *lines;
    const struct sorting *sorting;
    struct codec codec;
    int64_t pitch; /* the vectors of lines side by side in a tile */
    struct workspace workspace;
};

/* Where the parts of a worker's room begin, in vectors. The tile comes first. */
struct room_layout {
    int64_t indices, keys, positions, end;
};

static struct room_layout lay_out_room(const struct insertion_sort *sort) {
    const int64_t k = sort->sorting->k, entries = k + INSERTION_BATCH_ELEMENTS;
    const int64_t indices = min64(sort->lines->length, INSERTION_TILE_ELEMENTS) * sort->pitch;
    const int64_t keys = indices + k * sort->pitch * (8 / KEY_BYTES);
    return (struct room_layout){indices, keys, keys + entries, keys + 2 * entries};
}

/* The cost of one vector of lines, in steps. A step compares an element with an entry. */
static int64_t insertion_steps(const struct lines *lines, int64_t k) {
    const int64_t load = lines_are_contiguous(lines) ? INSERTION_CONTIGUOUS_LOAD_STEPS
                                                     : INSERTION_STRIDED_LOAD_STEPS;
    return (k + load) * lines->length - k * k / 2;
}

bool suits_insertion_sort(const struct lines *lines, const struct sorting *sorting) {
    /* What the other algorithms would cost for each line, in steps. */
    const int64_t reading = lines->length * KEY_BYTES /
                            (lines_are_contiguous(lines) ? SORT_CONTIGUOUS_BYTES_PER_STEP
                                                         : SORT_STRIDED_BYTES_PER_STEP);
    const int64_t line_steps =
        (sorting->k < lines->length ? TOPK_LINE_STEPS : SORT_LINE_STEPS) + reading;
    return lines->length <= INSERTION_MOST_ELEMENTS && sorting->k <= INSERTION_MOST_ENTRIES &&
           insertion_steps(lines, sorting->k) <= lanes_in_use(lines) * line_steps;
}

/* An element that is being inserted. When it displaces an entry, `key` and `position` become those
 * of that entry, which is carried on to displace the next. Comparisons use the `original` key
 * throughout: it is below every later entry, so those all move along by one even if they tie with
 * each other. */
struct insertion {
    vec original, key, position;
};

INLINE void displace_if_smaller(struct insertion *insertion, vec *entry, vec *position) {
    const vmask displaces = vec_less(insertion->original, *entry, KEY_BYTES);
    const vec old_entry = *entry, old_position = *position;
    if (KEY_BITS == 64) {
        *entry = vec_select(displaces, insertion->key, old_entry, KEY_BYTES);
        insertion->key = vec_select(displaces, old_entry, insertion->key, KEY_BYTES);
    } else {
        *entry = vec_min(old_entry, insertion->key, KEY_BYTES);
        insertion->key = vec_max(old_entry, insertion->key, KEY_BYTES);
    }
    *position = vec_select(displaces, insertion->position, old_position, KEY_BYTES);
    insertion->position = vec_select(displaces, old_position, insertion->position, KEY_BYTES);
}

/* Inserts `count` elements, the first from position `first`. Each entry is loaded once and compared
 * with all of them. While there are fewer than k entries, what the insertions carry past the last
 * one is sorted and appended. */
INLINE void insert(struct sorted_prefix prefix, struct codec codec, const vec *elements,
                   int64_t pitch, int64_t first, int count, int64_t k) {
    struct insertion insertions[INSERTION_BATCH_ELEMENTS];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const vec keys = keys_of(codec, elements[i * pitch]);
        insertions[i] = (struct insertion){keys, keys, splat(first + i)};
    }
    for (int64_t place = 0; place < min64(first, k); place++) {
        vec entry = prefix.keys[place], position = prefix.positions[place].all;
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            displace_if_smaller(&insertions[i], &entry, &position);
        prefix.keys[place] = entry;
        prefix.positions[place].all = position;
    }
    if (first >= k)
        return;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int later = i + 1; later < count; later++)
            displace_if_smaller(&insertions[later], &insertions[i].key, &insertions[i].position);
        prefix.keys[first + i] = insertions[i].key;
        prefix.positions[first + i].all = insertions[i].position;
    }
}

static void insert_all(const struct insertion_sort *sort, struct sorted_prefix prefix,
                       const vec *elements, int64_t first, int64_t count) {
    const struct codec codec = sort->codec;
    const int64_t pitch = sort->pitch, k = sort->sorting->k;
    int64_t i = 0;
    for (; i < count % INSERTION_BATCH_ELEMENTS; i++)
        insert(prefix, codec, elements + i * pitch, pitch, first + i, 1, k);
    for (; i < count; i += INSERTION_BATCH_ELEMENTS)
        insert(prefix, codec, elements + i * pitch, pitch, first + i, INSERTION_BATCH_ELEMENTS, k);
}

/* Turns the entries of one vector of lines into results. Values follow from their keys, except for
 * zeros and NaNs, which are fetched from the input. */
static void decode_entries(const struct insertion_sort *sort, struct tile_results results,
                           const struct line_group *group, int64_t first,
                           struct sorted_prefix prefix) {
    const struct codec codec = sort->codec;
    const struct plane input = plane_at(group_plane(group, LINES_INPUT), first, 0);
    const bool fetches = has_nans(codec) && !sort->sorting->skips_values;
    const uint64_t fetched = fetches ? low_bits(min64(group->count - first, LANES)) : 0;
    const int64_t k = sort->sorting->k, pitch = sort->pitch;
    for (int64_t i = 0, at = first / LANES; i < k; i++, at += pitch) {
        const vec keys = prefix.keys[i];
        store_all_lanes((char *)results.indices[at], &prefix.positions[i], 8);
        results.values[at].all = elements_of(codec, keys);
        for (uint64_t shared = lanes_with_shared_key(codec, keys) & fetched; shared;
             shared &= shared - 1) {
            const int lane = __builtin_ctzll(shared);
            copy_bytes(&results.values[at].each[lane],
                       plane_at(input, lane, prefix.positions[i].each[lane]).data, KEY_BYTES);
        }
    }
}

/* Transposes results into the group's output. */
static void store_results(const struct insertion_sort *sort, void *results,
                          const struct line_group *group, int operand) {
    const struct plane to = group_plane(group, operand);
    const struct plane from = plane_transposed(dense_plane(results, sort->pitch * LANES, to.dtype));
    copy_plane(&to, &from, group->count, sort->sorting->k);
}

static void sort_share(void *argument, int worker) {
    const struct insertion_sort *const sort = argument;
    const int64_t length = sort->lines->length;
    const struct room_layout layout = lay_out_room(sort);
    struct line_group_walk groups;
    vec *const tile = start_tile_groups(&groups, sort->lines, &sort->workspace, worker);
    const struct sorted_prefix prefix = {tile + layout.keys, (void *)(tile + layout.positions)};
    const struct tile_results results = {(void *)tile, (void *)(tile + layout.indices)};
    const struct line_group *const group = &groups.group;
    while (next_line_group(&groups)) {
        for (int64_t first = 0; first < group->count; first += LANES) {
            for (int64_t begin = 0; begin < length; begin += INSERTION_TILE_ELEMENTS) {
                const int64_t count = min64(INSERTION_TILE_ELEMENTS, length - begin);
                /* A group of several vectors has lines so short that one tile holds them all. */
                if (first == 0)
                    fill_tile(tile, sort->pitch, group, begin, count);
                insert_all(sort, prefix, tile + first / LANES, begin, count);
            }
            decode_entries(sort, results, group, first, prefix);
        }
        if (!sort->sorting->skips_values)
            store_results(sort, results.values, group, LINES_VALUES);
        if (wants_indices(sort->lines))
            store_results(sort, results.indices, group, LINES_INDICES);
    }
}

opsift_status insertion_sort_lines(struct call *call, const struct lines *lines,
                                   const struct sorting *sorting) {
    const int64_t line_cost =
        insertion_steps(lines, sorting->k) * KEY_BYTES + sorting->k * INSERTION_ENTRY_COST_BYTES;
    struct insertion_sort sort = {
        .lines = lines,
        .sorting = sorting,
        .codec = codec_for(lines->starts.dtypes[LINES_INPUT], sorting->descending),
        .pitch = tile_pitch(lines)};
    TRY(make_tile_workspace(call, workers_for(call, lines->starts.count * line_cost),
                            lay_out_room(&sort).end, &sort.workspace));
    run_workers(call, sort.workspace.workers, sort_share, &sort);
    return OPSIFT_OK;
}
