/* unique by sorting and run-length encoding. A row is one element, or a whole slice for unique
 * along a dimension. Equal rows are neighbours once sorted, and a bitmap records where each run of
 * them starts:
 *
 *     input   7 4 7 5      sorted   4 5 7 7      starts   1 1 1 0
 *
 * The rows at the starts are the values, and the distances between starts are the counts. A row's
 * inverse is the number of its run: one less than the starts up to and including that row. */
#include "cpu/order/unique/sorted_runs.h"

#include "cpu/order/sort/sort.h"
#include "cpu/tuning/unique.h"

/* A bit for each lane whose keys differ. A NaN differs from everything, even another NaN. */
INLINE uint64_t unequal_lanes(struct codec codec, vec a, vec b) {
    const uint64_t nans = has_nans(codec) ? bits_equal(a, splat(KEY_MAX)) : 0;
    return (bits_equal(a, b) ^ ALL_LANES) | nans;
}

/* Sets bit i if a[i] and b[i] differ, for up to 64 pairs. Bits from `count` on are clear. */
INLINE uint64_t unequal_pairs(struct codec codec, const char *a, const char *b, int64_t count) {
    uint64_t word = 0;
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i + LANES <= count; i += LANES)
        word |= unequal_lanes(codec, load_keys_at(codec, a, i), load_keys_at(codec, b, i)) << i;
    if (i < count)
        word |= unequal_lanes(codec, load_keys_part(codec, a + i * KEY_BYTES, count - i),
                              load_keys_part(codec, b + i * KEY_BYTES, count - i))
                << i;
    return word;
}

static const char *row_at(const struct sorted_runs *runs, int64_t place) {
    const int64_t cols = runs->unique_rows->cols;
    return runs->rows + (runs->order && cols > 1 ? runs->order[place] : place) * cols * KEY_BYTES;
}

INLINE void prefetch_row(const struct sorted_runs *runs, int64_t place) {
    __builtin_prefetch(row_at(runs, min64(place, runs->unique_rows->rows - 1)));
}

static bool starts_run(const struct sorted_runs *runs, int64_t place) {
    const char *const row = row_at(runs, place), *const previous = row_at(runs, place - 1);
    const int64_t cols = runs->unique_rows->cols;
    for (int64_t col = 0; col < cols; col += WORD_BITS)
        if (unequal_pairs(runs->codec, row + col * KEY_BYTES, previous + col * KEY_BYTES,
                          min64(WORD_BITS, cols - col)))
            return true;
    return false;
}

/* A bit for each of up to 64 rows from `first` on, set if the row differs from the one before. */
static uint64_t starts_among(const struct sorted_runs *runs, int64_t first, int64_t count) {
    if (runs->unique_rows->cols == 1) {
        const char *const elements = runs->rows + first * KEY_BYTES;
        return count == WORD_BITS
                   ? unequal_pairs(runs->codec, elements, elements - KEY_BYTES, WORD_BITS)
                   : unequal_pairs(runs->codec, elements, elements - KEY_BYTES, count);
    }
    uint64_t word = 0;
    for (int64_t i = 0; i < count; i++) {
        prefetch_row(runs, first + i + UNIQUE_PREFETCH_ROWS);
        word |= (uint64_t)starts_run(runs, first + i) << i;
    }
    return word;
}

static void find_starts_share(void *argument, int worker) {
    const struct sorted_runs *const runs = argument;
    struct bitmap *const starts = runs->starts;
    const struct range blocks = share_of(starts->blocks, worker, runs->workers);
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        const int64_t end = min64((block + 1) * BITMAP_BLOCK, starts->length);
        int64_t found = 0;
        for (int64_t first = block * BITMAP_BLOCK; first < end; first += WORD_BITS) {
            const int64_t count = min64(WORD_BITS, end - first);
            const uint64_t word = first > 0 ? starts_among(runs, first, count)
                                            : starts_among(runs, 1, count - 1) << 1 | 1;
            starts->words[first / WORD_BITS] = word;
            found += count_bits(word);
        }
        starts->before[block + 1] = found;
    }
}

static opsift_status sort_slices(struct call *call, struct sorted_runs *runs) {
    const struct unique_rows *const unique_rows = runs->unique_rows;
    const int64_t count = unique_rows->rows;
    int64_t *const order = call_scratch(call, count, sizeof *order);
    const int workers = workers_for(call, count * ROW_SORT_COST_BYTES);
    const struct sort_setup setup = {
        call, runs->codec, workers,
        call_scratch(call, 1, workers > 1 ? sort_scratch_bytes(count, workers) : 0)};
    if (!order || !setup.scratch)
        return OPSIFT_ERROR_MEMORY;
    sort_rows(&setup, &(struct rows){unique_rows->data, unique_rows->cols, runs->codec}, count,
              order);
    runs->order = order;
    return OPSIFT_OK;
}

static opsift_status sort_single_elements(struct call *call, struct sorted_runs *runs) {
    const struct unique_rows *const unique_rows = runs->unique_rows;
    const int64_t count = unique_rows->rows;
    const bool needs_order = unique_rows->wants_inverse || runs->weights;
    const int64_t key_cost =
        needs_order ? UNIQUE_STABLE_SORT_COST_BYTES : UNIQUE_PLAIN_SORT_COST_BYTES;
    key *const sorted = call_scratch(call, padded_length(count), KEY_BYTES);
    int64_t *const order = call_scratch(call, needs_order ? count : 0, sizeof *order);
    struct line_sort *const sort =
        make_line_sorts(call, (struct teams){1, workers_for(call, count * key_cost)}, runs->codec,
                        count, needs_order);
    if (!sorted || !order || !sort)
        return OPSIFT_ERROR_MEMORY;
    sort->elements = unique_rows->data;
    sort->values = (char *)sorted;
    sort->order = needs_order ? order : NULL;
    (needs_order ? stable_sort_wave : sort_values_wave)(sort, 1);
    runs->rows = (const char *)sorted;
    runs->order = needs_order ? order : NULL;
    return OPSIFT_OK;
}

opsift_status find_sorted_runs(struct call *call, struct unique_rows *unique_rows, bool keeps_order,
                               const uint32_t *weights, struct sorted_runs *runs) {
    const int64_t count = unique_rows->rows, cols = unique_rows->cols;
    *runs = (struct sorted_runs){
        .unique_rows = unique_rows,
        .codec = codec_for(unique_rows->dtype, false),
        .weights = weights,
        .rows = unique_rows->data,
        .workers = workers_for(call, count * (cols * KEY_BYTES + UNIQUE_ROW_COST_BYTES))};
    if (!keeps_order)
        TRY(cols > 1 ? sort_slices(call, runs) : sort_single_elements(call, runs));
    runs->starts = make_bitmap(call, count);
    if (!runs->starts)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, runs->workers, find_starts_share, runs);
    unique_rows->count = finish_bitmap(runs->starts);
    return OPSIFT_OK;
}

/* The first start in `block` or after it; the length if there is none. */
static int64_t next_start(const struct bitmap *starts, int64_t block) {
    while (block < starts->blocks && starts->before[block + 1] == starts->before[block])
        block++;
    if (block == starts->blocks)
        return starts->length;
    int64_t word = block * BLOCK_WORDS;
    while (!starts->words[word])
        word++;
    return word * WORD_BITS + __builtin_ctzll(starts->words[word]);
}

/* Stores the first element of each run that starts in `block`. Where most are distinct, vectors
 * compress them, for as long as their excess stays among the block's own values. */
static void store_elements_at_starts(const struct sorted_runs *runs, int64_t block,
                                     const struct positions *found, char *restrict values) {
    const char *const elements = runs->rows + block * BITMAP_BLOCK * KEY_BYTES;
    const uint64_t *const words = runs->starts->words + block * BLOCK_WORDS;
    const int64_t count = found->count;
    int64_t i = 0;
    if (count * LANES >= (int64_t)UNIQUE_COMPRESSED_FEWEST_LANES * BITMAP_BLOCK)
        for (uint64_t at = 0; i + LANES <= count; at += LANES) {
            __builtin_prefetch(elements + at * KEY_BYTES + ORDER_PREFETCH_BYTES);
            i += vec_store_bits(values + i * KEY_BYTES, vec_load(elements + at * KEY_BYTES),
                                words[at / WORD_BITS] >> at % WORD_BITS & ALL_LANES, KEY_BYTES);
        }
#pragma GCC unroll 4
    for (; i < count; i++)
        copy_bytes(values + i * KEY_BYTES, elements + (int64_t)found->at[i] * KEY_BYTES, KEY_BYTES);
}

static void store_values(const struct sorted_runs *runs, int64_t block,
                         const struct positions *found) {
    const int64_t row_bytes = runs->unique_rows->cols * KEY_BYTES;
    char *const values = runs->outputs.values + runs->starts->before[block] * row_bytes;
    if (row_bytes == KEY_BYTES) {
        store_elements_at_starts(runs, block, found, values);
        return;
    }
    for (int64_t i = 0; i < found->count; i++) {
        prefetch_row(runs, block * BITMAP_BLOCK +
                               found->at[min64(i + UNIQUE_PREFETCH_ROWS, found->count - 1)]);
        copy_run(values + i * row_bytes, row_at(runs, block * BITMAP_BLOCK + found->at[i]),
                 row_bytes);
    }
}

static void store_counts(const struct sorted_runs *runs, int64_t block,
                         const struct positions *found) {
    const int64_t count = found->count, first = block * BITMAP_BLOCK;
    const int64_t last_end = next_start(runs->starts, block + 1) - first;
    char *restrict const counts = runs->outputs.counts + runs->starts->before[block] * 8;
    if (!runs->weights) {
        for (int64_t i = 0; i + 1 < count; i++)
            store_integer(counts + i * 8, found->at[i + 1] - found->at[i], 8);
        store_integer(counts + (count - 1) * 8, last_end - found->at[count - 1], 8);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t end = i + 1 < count ? found->at[i + 1] : last_end;
        int64_t sum = 0;
        for (int64_t place = found->at[i]; place < end; place++)
            sum += runs->weights[runs->order[first + place]];
        store_integer(counts + i * 8, sum, 8);
    }
}

static void store_inverse(const struct sorted_runs *runs, int64_t block) {
    const int64_t length = runs->starts->length, end = min64((block + 1) * BITMAP_BLOCK, length);
    const int64_t *const order = runs->order;
    char *restrict const inverse = runs->outputs.inverse;
    int64_t run = runs->starts->before[block] - 1;
    for (int64_t first = block * BITMAP_BLOCK; first < end; first += WORD_BITS) {
        const int64_t stop = min64(first + WORD_BITS, end);
        const int64_t ahead = min64(UNIQUE_PREFETCH_ROWS, length - stop);
        uint64_t word = runs->starts->words[first / WORD_BITS];
#pragma GCC unroll 4
        for (int64_t i = first; i < stop; i++, word >>= 1) {
            run += (int64_t)(word & 1);
            if (order)
                __builtin_prefetch(inverse + order[i + ahead] * 8, 1);
            store_integer(inverse + (order ? order[i] : i) * 8, run, 8);
        }
    }
}

static void store_share(void *argument, int worker) {
    const struct sorted_runs *const runs = argument;
    const struct range blocks = share_of(runs->starts->blocks, worker, runs->workers);
    struct positions found;
    for (int64_t block = blocks.begin; block < blocks.end; block++) {
        list_positions(runs->starts, block, &found);
        if (found.count > 0)
            store_values(runs, block, &found);
        if (found.count > 0 && runs->outputs.counts)
            store_counts(runs, block, &found);
        if (runs->outputs.inverse)
            store_inverse(runs, block);
    }
}

void store_sorted_runs(const struct call *call, struct sorted_runs *runs,
                       const struct unique_outputs *outputs) {
    runs->outputs = *outputs;
    run_workers(call, runs->workers, store_share, runs);
}
