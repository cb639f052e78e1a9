/* unique by counting, as in the first half of a counting sort. A table has a slot for each digit
 * (see key_stats.h), and the slots that are not zero give the values in order:
 *
 *     elements   7 4 7 5      table for 4..7   1 1 0 2      values   4 5 7      counts   1 1 2
 *
 * Each count is then replaced by the place of its value, and the inverse (2 0 2 1) is looked up.
 *
 * Each worker counts its share of the input in a table of its own, and then sums its share of the
 * digits over all tables. Where tables are large, a worker's holds only the low byte of each count,
 * and carries into a table that all share. */
#include "cpu/order/unique/count_table.h"

#include "cpu/order/unique/zeros_and_nans.h"

enum { TABLE_LANES = VEC_BYTES / 4 };

struct count_table {
    const struct unique_rows *input;
    struct key_stats stats;
    int64_t size, pitch; /* in slots: of a table, and from one worker's to the next */
    uint32_t *counts;    /* the sums, in the first worker's table unless there are `low_bytes` */
    uint8_t *low_bytes;  /* NULL, or the workers' tables */
    int counters;        /* the workers that count */
    int summers;         /* those that divide the digits among them */
    int readers;         /* those that look up the inverse */
    uint32_t places[MAX_WORKERS + 1]; /* of the first value of each summer, and then their number */
    struct unique_outputs outputs;
    struct sightings seen[]; /* by each counter */
};

static uint64_t last_digit(struct key_stats stats) {
    return digit_of(stats.range.high, stats.range.low, stats.shift);
}

bool suits_count_table(const struct unique_rows *input, struct key_stats stats) {
    const int64_t most_slots =
        max64(UNIQUE_TABLE_SLOTS_PER_ELEMENT * input->rows,
              min64(UNIQUE_SMALL_TABLE_SLOTS_PER_ELEMENT * input->rows, UNIQUE_SMALL_TABLE_SLOTS));
    return stats.bits < 32 && (int64_t)last_digit(stats) < most_slots;
}

static bool has_copies(const struct count_table *table) {
    return table->input->wants_counts && table->size <= UNIQUE_COPIED_TABLE_MOST_SLOTS;
}

/* Digits are clamped to the table, in case another thread has changed an element since the keys
 * were measured. */
INLINE void find_digits(const struct count_table *table, const struct batch *batch,
                        uint32_t *restrict digits) {
    const struct key_stats stats = table->stats;
    const unsigned_key last = (unsigned_key)(table->size - 1);
    if (table->input->rows * KEY_BYTES > processor.l2_bytes)
        prefetch_elements(upcoming_elements(batch), batch->count);
    for (int64_t i = 0; i < batch->count; i++) {
        const unsigned_key digit = digit_of(batch->keys[i], stats.range.low, stats.shift);
        digits[i] = (uint32_t)(digit < last ? digit : last);
    }
}

/* Increments of one slot wait for each other, and a large table has no copies to spread them over.
 * So when a batch starts and ends with one digit, which may well be most of it, vectors take that
 * digit out. This returns how many they took. */
static uint32_t remove_first_digit(struct batch *batch, uint32_t *digits) {
    const uint32_t first = digits[0];
    const int64_t count = batch->count;
    if (batch->has_runs || first != digits[count - 1])
        return 0;
    int64_t others = 0;
    for (int64_t i = 0; i < count; i += TABLE_LANES) {
        const vec some = vec_load(digits + i);
        const uint64_t same = mask_bits(vec_equal(some, vec_splat(first, 4), 4), 4);
        others += vec_store_bits(digits + others, some,
                                 ~same & low_bits(min64(TABLE_LANES, count - i)), 4);
    }
    batch->count = others;
    return (uint32_t)(count - others);
}

INLINE void add_with_carry(const struct count_table *table, uint8_t *low_bytes, uint32_t digit,
                           uint32_t amount) {
    const uint32_t sum = low_bytes[digit] + amount;
    low_bytes[digit] = (uint8_t)sum;
    if (UNLIKELY(sum > UINT8_MAX))
        __atomic_fetch_add(table->counts + digit, sum - (uint8_t)sum, __ATOMIC_RELAXED);
}

static void count_in_bytes(const struct count_table *table, uint8_t *low_bytes, struct batch *batch,
                           uint32_t *digits) {
    const uint32_t first = digits[0];
    add_with_carry(table, low_bytes, first, remove_first_digit(batch, digits));
    const int64_t count = batch->count;
    if (batch->has_runs) {
        for (int64_t i = 0; i < count; i++)
            add_with_carry(table, low_bytes, digits[i], run_length(batch, i));
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        add_with_carry(table, low_bytes, digits[i], 1);
}

static void count_in_words(uint32_t *counts, int64_t copy_stride, struct batch *batch,
                           uint32_t *digits) {
    const uint32_t first = digits[0];
    if (!copy_stride)
        counts[first] += remove_first_digit(batch, digits);
    count_batch(batch, digits, counts, copy_stride);
}

/* Where no counts are wanted, a plain store will do, which waits for no earlier one. */
INLINE void mark_digits(void *slots, const uint32_t *restrict digits, int64_t count, int width) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        store_integer((char *)slots + (int64_t)digits[i] * width, 1, width);
}

static void count_share(void *argument, int worker) {
    struct count_table *const table = argument;
    const int64_t offset = worker * table->pitch;
    const int64_t copy_stride = has_copies(table) ? table->size : 0;
    const bool wants_counts = table->input->wants_counts;
    if (table->low_bytes)
        memset(table->low_bytes + offset, 0, (size_t)table->pitch);
    else
        memset(table->counts + offset, 0, (size_t)table->pitch * sizeof *table->counts);
    struct sightings seen = {0};
    struct batch batch;
    begin_batches(&batch, table->input, share_of(table->input->rows, worker, table->counters));
    while (read_batch(&batch)) {
        _Alignas(CACHE_LINE) uint32_t digits[UNIQUE_BATCH_KEYS];
        note_zeros_and_nans(&seen, &batch);
        find_digits(table, &batch, digits);
        if (!wants_counts && table->low_bytes)
            mark_digits(table->low_bytes + offset, digits, batch.count, 1);
        else if (!wants_counts)
            mark_digits(table->counts + offset, digits, batch.count, 4);
        else if (table->low_bytes)
            count_in_bytes(table, table->low_bytes + offset, &batch, digits);
        else
            count_in_words(table->counts + offset, copy_stride, &batch, digits);
    }
    if (copy_stride)
        sum_copies(table->counts + offset, table->size, copy_stride);
    table->seen[worker] = seen;
}

static struct range share_of_digits(const struct count_table *table, int worker) {
    return share_in_units(table->size, CACHE_LINE, worker, table->summers);
}

static void clear_share(void *argument, int worker) {
    const struct count_table *const table = argument;
    const struct range share = share_of_digits(table, worker);
    memset(table->counts + share.begin, 0, (size_t)length_of(share) * sizeof *table->counts);
}

static void sum_share(void *argument, int worker) {
    struct count_table *const table = argument;
    const struct range share = share_of_digits(table, worker);
    uint32_t distinct = 0;
    for (int64_t begin = share.begin; begin < share.end; begin += UNIQUE_SUMMED_SLOTS) {
        const int64_t count = min64(UNIQUE_SUMMED_SLOTS, share.end - begin);
        uint32_t *restrict const sums = table->counts + begin;
        for (int other = 0; table->low_bytes && other < table->counters; other++) {
            const uint8_t *restrict const part = table->low_bytes + other * table->pitch + begin;
            for (int64_t i = 0; i < count; i++)
                sums[i] += part[i];
        }
        for (int other = 1; !table->low_bytes && other < table->counters; other++) {
            const uint32_t *restrict const part = table->counts + other * table->pitch + begin;
            for (int64_t i = 0; i < count; i++)
                sums[i] += part[i];
        }
        for (int64_t i = 0; i < count; i++)
            distinct += sums[i] != 0;
    }
    table->places[worker + 1] = distinct;
}

/* Sets the other numbers of workers, and returns whether they count in bytes. All tables together
 * may take the memory of UNIQUE_TABLE_SLOTS_PER_ELEMENT words for each element. */
static bool plan_tables(const struct call *call, struct count_table *table) {
    const int64_t size = table->size, rows = table->input->rows;
    const int64_t words = UNIQUE_TABLE_SLOTS_PER_ELEMENT * rows;
    table->counters = table->summers = 1;
    if (table->readers == 1)
        return size > UNIQUE_SMALL_TABLE_SLOTS && words >= UNIQUE_BYTE_TABLE_LEAST_FILL * size;
    const int64_t byte_tables = 4 * (words - size) / size;
    const bool has_bytes = size > UNIQUE_SMALL_TABLE_SLOTS && byte_tables > 1;
    table->counters = (int)clamp64(has_bytes ? byte_tables : words / size, 1, table->readers);
    table->summers = workers_for(call, size * (UNIQUE_SLOT_COST_BYTES + table->counters));
    return has_bytes;
}

static opsift_status make_tables(struct call *call, struct count_table *table) {
    const bool has_bytes = plan_tables(call, table);
    const int64_t copies = has_copies(table) ? TALLY_COPIES : 1;
    table->pitch = round_up(copies * table->size, CACHE_LINE / 2);
    table->counts = call_scratch(call, (has_bytes ? 1 : table->counters) * table->pitch, 4);
    table->low_bytes = has_bytes ? call_scratch(call, table->counters, table->pitch) : NULL;
    return table->counts && (table->low_bytes || !has_bytes) ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

opsift_status fill_count_table(struct call *call, struct unique_rows *input, struct key_stats stats,
                               struct count_table **result) {
    const int readers = workers_for(call, input->rows * UNIQUE_COUNTING_COST_BYTES);
    struct count_table *const table = *result =
        call_scratch(call, 1, (int64_t)(sizeof *table + readers * sizeof *table->seen));
    if (!table)
        return OPSIFT_ERROR_MEMORY;
    table->input = input;
    table->readers = readers;
    table->stats = stats;
    table->size = (int64_t)last_digit(stats) + 1;
    TRY(make_tables(call, table));
    if (table->low_bytes)
        run_workers(call, table->summers, clear_share, table);
    run_workers(call, table->counters, count_share, table);
    run_workers(call, table->summers, sum_share, table);
    table->places[0] = 0;
    for (int worker = 0; worker < table->summers; worker++)
        table->places[worker + 1] += table->places[worker];
    /* All NaNs have one digit. */
    input->count =
        table->places[table->summers] + max64(count_nans(table->seen, table->counters) - 1, 0);
    return OPSIFT_OK;
}

/* Lists the digits within a block of the table that occur. */
static int64_t list_digits(const uint32_t *slots, struct range block, uint32_t *digits) {
    vec digit = vec_add(vec_iota(4), vec_splat(block.begin, 4), 4);
    int64_t count = 0;
    for (int64_t i = block.begin; i < block.end; i += TABLE_LANES) {
        const uint64_t absent = mask_bits(vec_equal(vec_load(slots + i), (vec){0}, 4), 4);
        count += vec_store_bits(digits + count, digit,
                                ~absent & low_bits(min64(TABLE_LANES, block.end - i)), 4);
        digit = vec_add(digit, vec_splat(TABLE_LANES, 4), 4);
    }
    return count;
}

/* Once a count is stored, its slot takes the place of its digit among the values, for the
 * inverse. */
static void store_values_share(void *argument, int worker) {
    const struct count_table *const table = argument;
    const struct unique_outputs outputs = table->outputs;
    const struct key_stats stats = table->stats;
    const struct codec codec = codec_for(table->input->dtype, false);
    const struct range share = share_of_digits(table, worker);
    uint32_t *const slots = table->counts;
    int64_t place = table->places[worker];
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        _Alignas(CACHE_LINE) uint32_t digits[ORDER_BLOCK_KEYS + VEC_BYTES];
        _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
        const int64_t count = list_digits(
            slots, (struct range){begin, min64(begin + ORDER_BLOCK_KEYS, share.end)}, digits);
        for (int64_t i = 0; i < count; i++)
            keys[i] = key_of_digit(digits[i], stats.range.low, stats.shift);
        store_elements(codec, outputs.values + place * KEY_BYTES, keys, count);
        for (int64_t i = 0; (outputs.counts || outputs.inverse) && i < count; i++) {
            if (outputs.counts)
                store_integer(outputs.counts + (place + i) * 8, slots[digits[i]], 8);
            slots[digits[i]] = (uint32_t)(place + i);
        }
        place += count;
    }
}

static void look_up_share(void *argument, int worker) {
    const struct count_table *const table = argument;
    struct batch batch;
    begin_batches(&batch, table->input, share_of(table->input->rows, worker, table->readers));
    while (read_batch(&batch)) {
        _Alignas(CACHE_LINE) uint32_t digits[UNIQUE_BATCH_KEYS];
        find_digits(table, &batch, digits);
        store_batch_inverse(&batch, digits, table->counts, table->outputs.inverse);
    }
}

void store_from_count_table(const struct call *call, struct count_table *table,
                            const struct unique_outputs *outputs) {
    table->outputs = *outputs;
    run_workers(call, table->summers, store_values_share, table);
    if (outputs->inverse)
        run_workers(call, table->readers, look_up_share, table);
    store_zeros_and_nans(call, table->input, table->seen, table->counters, outputs);
}
