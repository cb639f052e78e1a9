/* unique by hashing, in two phases as in a database's parallel aggregation. Each worker collects
 * the distinct keys of its share in a dictionary of its own. The entries of all dictionaries are
 * few, and sorted_runs.c finds the distinct ones among them:
 *
 *     shares    70 40 70 70 | 50 70 50 50
 *     entries   70 40       | 50 70            values   40 50 70
 *     counts     3  1       |  3  1            counts    1  3  4
 *     places     2  0       |  1  2
 *
 * For the inverse, a worker records the id of each element while it fits 16 bits and no runs have
 * come. It reads the rest of its share again, and looks the keys up a second time. */
#include "cpu/order/unique/hashing.h"

#include "cpu/order/keys/dictionary.h"
#include "cpu/order/unique/sample.h"
#include "cpu/order/unique/sorted_runs.h"
#include "cpu/order/unique/zeros_and_nans.h"

/* One worker's findings. */
struct collection {
    struct dictionary dictionary;
    uint32_t *by_id;      /* first the count of each key, and later its place */
    int64_t first_entry;  /* among those of all workers */
    int64_t recorded_end; /* the position up to which its ids are recorded */
};

struct hashing {
    const struct unique_rows *input;
    int workers;
    int64_t capacity, expected; /* in keys, for each dictionary */
    char *memory;               /* collection_bytes() for each worker */
    struct collection *collections;
    struct sightings *seen;
    uint16_t *recorded_ids; /* by position; may be NULL */
    bool has_failed;

    /* The entries of all dictionaries. */
    struct unique_rows entries;
    uint32_t *entry_counts;
    int64_t *entry_places;
    struct sorted_runs sorted;

    char *inverse;
};

/* A collection's memory holds its dictionary, the extra copies of its counts, and `by_id`. Only the
 * lowest ids have copies, which so lie before `by_id`. */
static int64_t copied_ids(const struct hashing *hashing) {
    return min64(hashing->capacity + 1, UNIQUE_COPIED_TABLE_MOST_SLOTS);
}

static int64_t collection_bytes(const struct hashing *hashing) {
    const int64_t counts = (TALLY_COPIES - 1) * copied_ids(hashing) + hashing->capacity + 1;
    return dictionary_bytes(hashing->capacity) + round_up(counts * 4, CACHE_LINE);
}

/* The size of a dictionary when it had read some of its share. */
struct progress {
    int64_t read, size;
};

/* A sample cannot see a long tail of rare keys. So once a dictionary has far more keys than
 * expected, this supposes that each further doubling of the input multiplies them nearly as the
 * last one did (Heaps' law). */
static bool will_overflow(const struct hashing *hashing, struct progress *last,
                          struct progress now) {
    if (now.read < 2 * last->read)
        return false;
    double gain = (double)now.size / (double)last->size - 1, forecast = (double)now.size;
    *last = now;
    if (now.size <= max64(UNIQUE_TOLERATED_UNDERESTIMATE * hashing->expected,
                          hashing->capacity / UNIQUE_FORECAST_FROM_PART))
        return false;
    const int64_t share = hashing->input->rows / hashing->workers;
    for (int64_t read = now.read; read < share; read *= 2) {
        gain *= UNIQUE_FORECAST_GAIN_PERCENT / 100.0;
        forecast *= 1 + gain * (double)min64(read, share - read) / (double)read;
    }
    return forecast > (double)hashing->capacity;
}

static void record_ids(const struct hashing *hashing, struct collection *own,
                       const struct batch *batch, const uint32_t *ids) {
    if (!hashing->recorded_ids || batch->has_runs || own->dictionary.size > UINT16_MAX ||
        own->recorded_end != batch->covered.begin)
        return;
    uint16_t *const record = hashing->recorded_ids + own->recorded_end;
    for (int64_t i = 0; i < batch->count; i++)
        record[i] = (uint16_t)ids[i];
    own->recorded_end = batch->covered.end;
}

static void collect_share(void *argument, int worker) {
    struct hashing *const hashing = argument;
    const struct range share = share_of(hashing->input->rows, worker, hashing->workers);
    const bool wants_counts = hashing->input->wants_counts;
    char *const memory = hashing->memory + worker * collection_bytes(hashing);
    const int64_t copied = copied_ids(hashing);
    uint32_t *cleared = (void *)(memory + dictionary_bytes(hashing->capacity));
    struct collection own = {.dictionary =
                                 make_dictionary(memory, hashing->capacity, hashing->expected),
                             .by_id = cleared + (TALLY_COPIES - 1) * copied,
                             .recorded_end = share.begin};
    struct progress progress = {0, 1};
    struct sightings seen = {0};
    struct batch batch;
    begin_batches(&batch, hashing->input, share);
    while (read_batch(&batch)) {
        _Alignas(CACHE_LINE) uint32_t ids[UNIQUE_BATCH_KEYS];
        if (__atomic_load_n(&hashing->has_failed, __ATOMIC_RELAXED) ||
            !add_keys(&own.dictionary, batch.keys, batch.count, ids, upcoming_elements(&batch)) ||
            will_overflow(
                hashing, &progress,
                (struct progress){batch.covered.end - share.begin, own.dictionary.size})) {
            __atomic_store_n(&hashing->has_failed, true, __ATOMIC_RELAXED);
            return;
        }
        note_zeros_and_nans(&seen, &batch);
        record_ids(hashing, &own, &batch, ids);
        if (!wants_counts)
            continue;
        for (; cleared <= own.by_id + own.dictionary.size; cleared++)
            *cleared = 0;
        count_batch(&batch, ids, own.by_id, own.dictionary.size < copied ? -copied : 0);
    }
    if (wants_counts)
        sum_copies(own.by_id, min64(own.dictionary.size + 1, copied), -copied);
    hashing->collections[worker] = own;
    hashing->seen[worker] = seen;
}

static void list_entries_share(void *argument, int worker) {
    const struct hashing *const hashing = argument;
    const struct collection *const own = hashing->collections + worker;
    store_elements(codec_for(hashing->entries.dtype, false),
                   (char *)hashing->entries.data + own->first_entry * KEY_BYTES,
                   own->dictionary.keys + 1, own->dictionary.size);
    if (hashing->input->wants_counts)
        copy_bytes(hashing->entry_counts + own->first_entry, own->by_id + 1,
                   own->dictionary.size * 4);
}

static opsift_status sort_entries(struct call *call, struct hashing *hashing) {
    const struct unique_rows *const input = hashing->input;
    int64_t count = 0;
    for (int worker = 0; worker < hashing->workers; worker++) {
        hashing->collections[worker].first_entry = count;
        count += hashing->collections[worker].dictionary.size;
    }
    hashing->entries = *input;
    hashing->entries.rows = count;
    hashing->entries.data = call_scratch(call, count, KEY_BYTES);
    hashing->entry_counts = call_scratch(call, input->wants_counts ? count : 0, 4);
    hashing->entry_places = call_scratch(call, input->wants_inverse ? count : 0, 8);
    if (!hashing->entries.data || !hashing->entry_counts || !hashing->entry_places)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, hashing->workers, list_entries_share, hashing);
    return find_sorted_runs(call, &hashing->entries, false,
                            input->wants_counts ? hashing->entry_counts : NULL, &hashing->sorted);
}

opsift_status try_hashing(struct call *call, struct unique_rows *input, bool expects_runs,
                          struct hashing **result) {
    const int workers = workers_for(call, input->rows * UNIQUE_HASHING_COST_BYTES);
    const int64_t elements_per_key =
        input->wants_inverse ? UNIQUE_ELEMENTS_PER_KEY_WITH_INVERSE : UNIQUE_ELEMENTS_PER_KEY;
    const int64_t capacity = min64(input->rows / workers / elements_per_key, DICTIONARY_MOST_KEYS);
    const int64_t few = capacity / UNIQUE_CAPACITY_PER_EXPECTED_KEY;
    int64_t expected = 0;
    TRY(estimate_distinct(call, input, few, &expected));
    if (expected > few)
        return OPSIFT_OK;
    struct hashing *const hashing = call_scratch(call, 1, sizeof *hashing);
    if (!hashing)
        return OPSIFT_ERROR_MEMORY;
    *hashing =
        (struct hashing){.input = input,
                         .workers = workers,
                         .capacity = capacity,
                         .expected = expected,
                         .collections = call_scratch(call, workers, sizeof(struct collection)),
                         .seen = call_scratch(call, workers, sizeof(struct sightings))};
    hashing->memory = call_scratch(call, workers, collection_bytes(hashing));
    const bool records_ids = input->wants_inverse && !expects_runs && expected <= UINT16_MAX;
    if (records_ids)
        hashing->recorded_ids = call_scratch(call, input->rows, sizeof(uint16_t));
    if (!hashing->collections || !hashing->seen || !hashing->memory ||
        (records_ids && !hashing->recorded_ids))
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, workers, collect_share, hashing);
    if (hashing->has_failed)
        return OPSIFT_OK;
    TRY(sort_entries(call, hashing));
    /* One entry, which was counted as distinct, stands for all the NaNs of a worker. */
    input->count = hashing->entries.count;
    for (int worker = 0; worker < workers; worker++)
        input->count += max64(hashing->seen[worker].nans - 1, 0);
    *result = hashing;
    return OPSIFT_OK;
}

static void look_up_share(void *argument, int worker) {
    const struct hashing *const hashing = argument;
    const struct collection *const own = hashing->collections + worker;
    uint32_t *const places = own->by_id;
    places[NO_ID] = 0; /* for an element that another thread has changed */
    for (int64_t i = 0; i < own->dictionary.size; i++)
        places[i + 1] = (uint32_t)hashing->entry_places[own->first_entry + i];
    const struct range share = share_of(hashing->input->rows, worker, hashing->workers);
    const uint16_t *const recorded_ids = hashing->recorded_ids;
    char *restrict const inverse = hashing->inverse;
#pragma GCC unroll 8
    for (int64_t i = share.begin, end = own->recorded_end; i < end; i++)
        store_integer(inverse + i * 8, places[recorded_ids[i]], 8);
    struct batch batch;
    begin_batches(&batch, hashing->input, (struct range){own->recorded_end, share.end});
    while (read_batch(&batch)) {
        _Alignas(CACHE_LINE) uint32_t ids[UNIQUE_BATCH_KEYS];
        find_keys(&own->dictionary, batch.keys, batch.count, ids, upcoming_elements(&batch));
        store_batch_inverse(&batch, ids, places, inverse);
    }
}

void store_from_hashing(const struct call *call, struct hashing *hashing,
                        const struct unique_outputs *outputs) {
    struct unique_outputs of_entries = *outputs;
    of_entries.inverse = outputs->inverse ? (char *)hashing->entry_places : NULL;
    store_sorted_runs(call, &hashing->sorted, &of_entries);
    hashing->inverse = outputs->inverse;
    if (outputs->inverse)
        run_workers(call, hashing->workers, look_up_share, hashing);
    store_zeros_and_nans(call, hashing->input, hashing->seen, hashing->workers, outputs);
}
