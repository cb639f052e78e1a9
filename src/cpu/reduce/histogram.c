/* Histograms, by privatisation: each worker counts its share of the input in a table of its own,
 * and then sums its share of the bins over all tables. A table has one slot more than there are
 * bins, for the elements that are in none. Where tables are large, a worker's holds only the low
 * byte of each count, and carries into the totals.
 *
 * Weights must be added in input order, so one thread adds them straight to the totals. That is
 * also how an input is counted that is too short to repay a table.
 *
 * bincount has as many bins as its largest element asks for. To read the input only once, it
 * guesses that number from a sample, and counts while it looks for the largest. */
#include "core/convert.h"
#include "cpu/reduce/bins.h"
#include "cpu/reduce/counting.h"
#include "cpu/reduce/tally.h"
#include "cpu/runtime/parallel.h"

#include <stdatomic.h>

struct counting {
    const struct histogram *histogram;
    struct binning binning;
    int counters; /* the workers that divide the input among them */
    int summers;  /* those that divide the bins */

    /* The counters' tables are one of these, or neither. */
    uint32_t *words;
    uint8_t *low_bytes;
    int64_t pitch, copy_stride; /* in slots: from one counter's table to the next, and within it */

    struct range round; /* of positions, whose bins the counters find for one thread to add */
    uint32_t *round_bins;

    _Atomic uint64_t largest; /* of the integers so far, as find_bins() returns it */
};

static struct range batch_at(int64_t begin, struct range within) {
    return (struct range){begin, min64(begin + HISTOGRAM_BATCH_ELEMENTS, within.end)};
}

static void raise_largest(struct counting *counting, uint64_t value) {
    uint64_t known = atomic_load_explicit(&counting->largest, memory_order_relaxed);
    while (known < value && !atomic_compare_exchange_weak(&counting->largest, &known, value))
        continue;
}

static struct range share_of_bins(const struct counting *counting, int worker) {
    return share_in_units(counting->histogram->bins, CACHE_LINE, worker, counting->summers);
}

static void clear_totals(void *argument, int worker) {
    const struct counting *const counting = argument;
    const struct range share = share_of_bins(counting, worker);
    const int64_t width = dtype_width(counting->histogram->total_dtype);
    memset(counting->histogram->totals + share.begin * width, 0,
           (size_t)(length_of(share) * width));
}

/* Fetches the input that lies some way past a piece of it. The address may be outside the tensor,
 * which a prefetch allows and a pointer does not. */
INLINE void prefetch_past(const struct loop *items, int operand, int64_t position) {
    const int64_t stride = items->dims[0].strides[operand];
    if (items->dims[1].size > 1 || stride > (int64_t)sizeof(double))
        return;
    const uintptr_t ahead =
        (uintptr_t)(items->data[operand] + position * stride) + HISTOGRAM_PREFETCH_BYTES;
    for (int64_t byte = 0; byte < HISTOGRAM_PIECE_ELEMENTS * stride; byte += CACHE_LINE)
        __builtin_prefetch((const void *)(ahead + (uintptr_t)byte)); // NOLINT(*-no-int-to-ptr)
}

/* ---- Counting in tables ---------------------------------------------------------------------- */

INLINE void tally_in_bytes(const struct histogram *histogram, uint8_t *low_bytes,
                           const uint32_t *bins, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        if (UNLIKELY(++low_bytes[bins[i]] == 0) && bins[i] < histogram->bins)
            __atomic_fetch_add((int64_t *)histogram->totals + bins[i], UINT8_MAX + 1,
                               __ATOMIC_RELAXED);
}

INLINE void count_piece(const struct counting *counting, int worker, const uint32_t *bins,
                        int64_t count) {
    if (counting->words)
        tally(counting->words + worker * counting->pitch, counting->copy_stride, bins, count);
    else
        tally_in_bytes(counting->histogram, counting->low_bytes + worker * counting->pitch, bins,
                       count);
}

static void count_batch(const struct counting *counting, int worker, struct range batch,
                        const uint32_t *bins) {
    int64_t done = 0;
    for (; done + HISTOGRAM_PIECE_ELEMENTS <= length_of(batch); done += HISTOGRAM_PIECE_ELEMENTS) {
        prefetch_past(&counting->histogram->items, HISTOGRAM_INPUT, batch.begin + done);
        count_piece(counting, worker, bins + done, HISTOGRAM_PIECE_ELEMENTS);
    }
    count_piece(counting, worker, bins + done, length_of(batch) - done);
}

/* Counting is in vain once an integer has shown that there are too few bins. With no bins at all,
 * this only looks for the largest. */
static void count_share(void *argument, int worker) {
    struct counting *const counting = argument;
    const struct histogram *const histogram = counting->histogram;
    const struct range share = share_of(histogram->items.count, worker, counting->counters);
    const int64_t offset = worker * counting->pitch;
    if (counting->words)
        memset(counting->words + offset, 0, (size_t)counting->pitch * sizeof *counting->words);
    if (counting->low_bytes)
        memset(counting->low_bytes + offset, 0, (size_t)counting->pitch);
    for (int64_t begin = share.begin; begin < share.end; begin += HISTOGRAM_BATCH_ELEMENTS) {
        _Alignas(CACHE_LINE) uint32_t bins[HISTOGRAM_BATCH_ELEMENTS];
        raise_largest(counting, find_bins(&counting->binning, batch_at(begin, share), bins));
        if (counting->largest < (uint64_t)histogram->bins)
            count_batch(counting, worker, batch_at(begin, share), bins);
    }
    if (counting->words && counting->copy_stride)
        sum_copies(counting->words + offset, histogram->bins, counting->copy_stride);
}

static void sum_share(void *argument, int worker) {
    const struct counting *const counting = argument;
    const struct range share = share_of_bins(counting, worker);
    for (int64_t begin = share.begin; begin < share.end; begin += HISTOGRAM_SUMMED_BINS) {
        const int64_t count = min64(HISTOGRAM_SUMMED_BINS, share.end - begin);
        int64_t *restrict const sums = (int64_t *)counting->histogram->totals + begin;
        for (int table = 0; counting->words && table < counting->counters; table++) {
            const uint32_t *restrict const part = counting->words + table * counting->pitch + begin;
            for (int64_t i = 0; i < count; i++)
                sums[i] += part[i];
        }
        for (int table = 0; counting->low_bytes && table < counting->counters; table++) {
            const uint8_t *restrict const part =
                counting->low_bytes + table * counting->pitch + begin;
            for (int64_t i = 0; i < count; i++)
                sums[i] += part[i];
        }
    }
}

static opsift_status count_in_tables(struct call *call, struct counting *counting) {
    const int64_t bins = counting->histogram->bins, count = counting->histogram->items.count;
    const int64_t most_slots = HISTOGRAM_SLOTS_PER_ELEMENT * count;
    counting->counters = (int)min64(counting->counters, most_slots / bins);
    counting->summers = workers_for(call, bins * ((int64_t)sizeof(int64_t) + counting->counters));
    /* An odd number of cache lines keeps the copies of a slot in different sets of the cache. */
    const int64_t line_slots = CACHE_LINE / sizeof *counting->words;
    const int64_t slots = round_up(bins + 1, line_slots) | line_slots;
    if (bins > HISTOGRAM_WORD_TABLE_MOST_BINS || count / counting->counters >= UINT32_MAX) {
        counting->pitch = round_up(slots, CACHE_LINE);
        counting->low_bytes = call_scratch(call, counting->counters, counting->pitch);
    } else {
        const bool has_copies = bins <= HISTOGRAM_COPIED_TABLE_MOST_BINS &&
                                TALLY_COPIES * bins * counting->counters <= most_slots;
        counting->copy_stride = has_copies ? slots : 0;
        counting->pitch = has_copies ? TALLY_COPIES * slots : slots;
        counting->words =
            call_scratch(call, counting->counters * counting->pitch, sizeof *counting->words);
    }
    if (!counting->words && !counting->low_bytes)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, counting->summers, clear_totals, counting);
    run_workers(call, counting->counters, count_share, counting);
    run_workers(call, counting->summers, sum_share, counting);
    return OPSIFT_OK;
}

/* ---- Adding in input order ------------------------------------------------------------------- */

/* `dtype` is a constant: that of the totals. Elements in no bin go to a total that nobody reads. */
INLINE void add_to_totals(const struct histogram *histogram, struct range batch,
                          const uint32_t *bins, const char *weights, opsift_dtype dtype) {
    const int64_t width = dtype_width(dtype), outside = histogram->bins;
    char *const totals = histogram->totals;
    _Alignas(double) char discarded[sizeof(double)] = {0};
    for (int64_t begin = 0; begin < length_of(batch); begin += HISTOGRAM_PIECE_ELEMENTS) {
        const int64_t end = min64(begin + HISTOGRAM_PIECE_ELEMENTS, length_of(batch));
        for (int operand = 0; operand < histogram->items.operands; operand++)
            prefetch_past(&histogram->items, operand, batch.begin + begin);
#pragma GCC unroll 4
        for (int64_t i = begin; i < end; i++) {
            char *const total = __builtin_expect_with_probability(bins[i] < outside, true, 0.5)
                                    ? totals + bins[i] * width
                                    : discarded;
            if (dtype == OPSIFT_INT64) {
                store_integer(total, load_signed(total, 8) + 1, 8);
            } else if (dtype == OPSIFT_FLOAT32) {
                const float weight = load_as_float(weights + i * width, dtype);
                store_float(total, load_as_float(total, dtype) + weight, dtype);
            } else {
                const double sum = load_float64(total) + load_float64(weights + i * width);
                copy_bytes(total, &sum, width);
            }
        }
    }
}

OWN_FRAME void add_batch(const struct histogram *histogram, struct range batch,
                         const uint32_t *bins) {
    if (histogram->total_dtype == OPSIFT_INT64) {
        add_to_totals(histogram, batch, bins, NULL, OPSIFT_INT64);
        return;
    }
    _Alignas(CACHE_LINE) char buffer[HISTOGRAM_BATCH_ELEMENTS * sizeof(double)];
    const char *const weights =
        read_items(&histogram->items, HISTOGRAM_WEIGHTS, histogram->total_dtype, batch, buffer);
    if (histogram->total_dtype == OPSIFT_FLOAT32)
        add_to_totals(histogram, batch, bins, weights, OPSIFT_FLOAT32);
    else
        add_to_totals(histogram, batch, bins, weights, OPSIFT_FLOAT64);
}

static void find_share_of_round(void *argument, int worker) {
    struct counting *const counting = argument;
    const int64_t first = counting->round.begin;
    const struct range part = share_in_units(length_of(counting->round), HISTOGRAM_BATCH_ELEMENTS,
                                             worker, counting->counters);
    const struct range share = {first + part.begin, first + part.end};
    for (int64_t begin = share.begin; begin < share.end; begin += HISTOGRAM_BATCH_ELEMENTS)
        raise_largest(counting, find_bins(&counting->binning, batch_at(begin, share),
                                          counting->round_bins + (begin - first)));
}

static opsift_status add_in_order(struct call *call, struct counting *counting) {
    const struct histogram *const histogram = counting->histogram;
    const int64_t count = histogram->items.count;
    if (histogram->rule == BIN_IS_VALUE || counting->counters < HISTOGRAM_LEAST_FINDERS)
        counting->counters = 1;
    const int64_t round = counting->counters > 1
                              ? (int64_t)counting->counters * HISTOGRAM_ROUND_ELEMENTS
                              : HISTOGRAM_BATCH_ELEMENTS;
    counting->round_bins = call_scratch(call, min64(round, count), sizeof *counting->round_bins);
    if (!counting->round_bins)
        return OPSIFT_ERROR_MEMORY;
    counting->summers = workers_for(call, histogram->bins * dtype_width(histogram->total_dtype));
    run_workers(call, counting->summers, clear_totals, counting);
    for (int64_t first = 0; first < count; first += round) {
        counting->round = (struct range){first, min64(first + round, count)};
        run_workers(call, counting->counters, find_share_of_round, counting);
        if (counting->largest >= (uint64_t)histogram->bins)
            continue;
        for (int64_t begin = first; begin < counting->round.end; begin += HISTOGRAM_BATCH_ELEMENTS)
            add_batch(histogram, batch_at(begin, counting->round),
                      counting->round_bins + (begin - first));
    }
    return OPSIFT_OK;
}

/* ---- The kernels ----------------------------------------------------------------------------- */

static opsift_status fill_totals(struct call *call, const struct histogram *histogram,
                                 uint64_t *largest) {
    const int64_t count = histogram->items.count;
    struct counting counting = {.histogram = histogram, .binning = plan_binning(histogram)};
    counting.counters = workers_for(call, count * counting.binning.element_cost);
    if (histogram->bins == 0)
        run_workers(call, counting.counters, count_share, &counting);
    else if (histogram->total_dtype == OPSIFT_INT64 && count >= HISTOGRAM_TABLE_LEAST_ELEMENTS &&
             histogram->bins <= HISTOGRAM_SLOTS_PER_ELEMENT * count)
        TRY(count_in_tables(call, &counting));
    else
        TRY(add_in_order(call, &counting));
    *largest = counting.largest;
    return OPSIFT_OK;
}

opsift_status cpu_histogram(struct call *call, const struct histogram *histogram) {
    uint64_t unused;
    return fill_totals(call, histogram, &unused);
}

/* A number of bins that is likely to be enough, or 0 if a guess would not pay. */
static int64_t guess_bins(const struct histogram *histogram) {
    const struct loop *const items = &histogram->items;
    if (items->count < BINCOUNT_GUESS_LEAST_ELEMENTS)
        return 0;
    const int width = dtype_width(items->dtypes[HISTOGRAM_INPUT]);
    const int64_t step = (items->count - 1) / (BINCOUNT_SAMPLE_ELEMENTS - 1) *
                         items->dims[0].strides[HISTOGRAM_INPUT];
    int64_t largest = 0;
    for (int64_t i = 0; i < BINCOUNT_SAMPLE_ELEMENTS; i++) {
        const uint64_t value = load_unsigned(items->data[HISTOGRAM_INPUT] + i * step, width);
        largest = max64(largest, value < MOST_BINS ? (int64_t)value : MOST_BINS);
    }
    const int64_t guess = max64(histogram->bins, largest + largest / 4 + BINCOUNT_SPARE_BINS);
    return guess <= min64(items->count / BINCOUNT_GUESS_ELEMENTS_PER_BIN, MOST_BINS) ? guess : 0;
}

opsift_status cpu_survey_bins(struct call *call, struct histogram *histogram, uint64_t *largest) {
    histogram->bins = guess_bins(histogram);
    histogram->totals = NULL;
    if (histogram->bins > 0) {
        histogram->totals =
            call_scratch(call, histogram->bins, dtype_width(histogram->total_dtype));
        if (!histogram->totals)
            return OPSIFT_ERROR_MEMORY;
    }
    TRY(fill_totals(call, histogram, largest));
    if (*largest >= (uint64_t)histogram->bins)
        histogram->totals = NULL;
    return OPSIFT_OK;
}
