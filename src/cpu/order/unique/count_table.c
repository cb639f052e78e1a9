/* unique by counting, as in the first half of a counting sort. A table has a slot for each digit
 * (see key_stats.h), and the slots that are not zero give the values in order:
 *
 *     elements   7 4 7 5      table for 4..7   1 1 0 2      values   4 5 7      counts   1 1 2
 *
 * Each count is then replaced by the place of its value, and the inverse (2 0 2 1) is looked up. */
#include "cpu/order/unique/count_table.h"

#include "cpu/order/keys/key_filter.h"
#include "cpu/tuning/unique.h"

enum { TABLE_LANES = VEC_BYTES / 4 };

INLINE struct codec codec_of(const struct count_table *table) {
    return codec_for(table->unique_rows->dtype, false);
}

static uint64_t last_digit(struct key_stats stats) {
    return digit_of(stats.range.high, stats.range.low, stats.shift);
}

bool suits_count_table(const struct unique_rows *unique_rows, struct key_stats stats) {
    const bool has_nan =
        has_nans(codec_for(unique_rows->dtype, false)) && stats.range.high == KEY_MAX;
    const int64_t rows = unique_rows->rows;
    const int64_t most_slots =
        max64(UNIQUE_TABLE_SLOTS_PER_ELEMENT * rows,
              min64(UNIQUE_SMALL_TABLE_SLOTS_PER_ELEMENT * rows, UNIQUE_SMALL_TABLE_SLOTS));
    return !has_nan && rows <= UINT32_MAX && stats.bits < 32 &&
           (int64_t)last_digit(stats) < most_slots;
}

/* Digits are clamped to the table, in case another thread has changed an element since the keys
 * were measured. */
INLINE void load_digits(const struct count_table *table, uint32_t *digits, int64_t begin,
                        int64_t count) {
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    const struct key_stats stats = table->stats;
    const unsigned_key last = (unsigned_key)(table->size - 1);
    load_keys(codec_of(table), keys, table->unique_rows->data + begin * KEY_BYTES, count);
    for (int64_t i = 0; i < count; i++) {
        const unsigned_key digit = digit_of(keys[i], stats.range.low, stats.shift);
        digits[i] = (uint32_t)(digit < last ? digit : last);
    }
}

/* Increments of one slot wait for each other, and a large table has no copies to spread them over.
 * So when a block starts and ends with one digit, which may well be most of it, that digit is
 * counted with vectors. This moves the others to the front and returns their number. */
static int64_t count_first_digit(uint32_t *counts, uint32_t *digits, int64_t count) {
    const uint32_t first = digits[0];
    int64_t others = 0;
    for (int64_t i = 0; i < count; i += TABLE_LANES) {
        const vec some = vec_load(digits + i);
        const uint64_t same = mask_bits(vec_equal(some, vec_splat(first, 4), 4), 4);
        others += vec_store_bits(digits + others, some,
                                 ~same & low_bits(min64(TABLE_LANES, count - i)), 4);
    }
    counts[first] += (uint32_t)(count - others);
    return others;
}

static void count_share(void *argument, int worker) {
    const struct count_table *const table = argument;
    const struct range share = share_of(table->unique_rows->rows, worker, table->workers);
    const int64_t size = table->size,
                  copy_stride = size <= UNIQUE_COPIED_TABLE_MOST_SLOTS ? size : 0;
    uint32_t *const counts = table->counts + worker * table->pitch;
    memset(counts, 0, (size_t)table->pitch * sizeof *counts);
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        _Alignas(CACHE_LINE) uint32_t digits[ORDER_BLOCK_KEYS];
        int64_t count = min64(ORDER_BLOCK_KEYS, share.end - begin);
        load_digits(table, digits, begin, count);
        if (!copy_stride && digits[0] == digits[count - 1])
            count = count_first_digit(counts, digits, count);
        int64_t i = 0;
        for (; i + UNIQUE_TABLE_COPIES <= count; i += UNIQUE_TABLE_COPIES)
#pragma GCC unroll 4
            for (int64_t copy = 0; copy < UNIQUE_TABLE_COPIES; copy++)
                (counts + copy * copy_stride)[digits[i + copy]]++;
        for (; i < count; i++)
            counts[digits[i]]++;
    }
    for (int64_t copy = 1; copy < UNIQUE_TABLE_COPIES; copy++)
        for (int64_t digit = 0; digit < copy_stride; digit++)
            counts[digit] += counts[copy * copy_stride + digit];
}

opsift_status fill_count_table(struct call *call, struct unique_rows *unique_rows,
                               struct key_stats stats, struct count_table *table) {
    const int64_t size = (int64_t)last_digit(stats) + 1, rows = unique_rows->rows;
    *table = (struct count_table){
        .unique_rows = unique_rows,
        .stats = stats,
        .size = size,
        .pitch =
            round_up(size <= UNIQUE_COPIED_TABLE_MOST_SLOTS ? UNIQUE_TABLE_COPIES * size : size,
                     CACHE_LINE / 2),
        .workers = (int)clamp64(UNIQUE_TABLE_SLOTS_PER_ELEMENT * rows / size, 1,
                                workers_for(call, rows * UNIQUE_COUNTING_COST_BYTES))};
    uint32_t *const counts = call_scratch(call, table->workers * table->pitch, sizeof *counts);
    if (!counts)
        return OPSIFT_ERROR_MEMORY;
    table->counts = counts;
    run_workers(call, table->workers, count_share, table);
    for (int worker = 1; worker < table->workers; worker++)
        for (int64_t digit = 0; digit < size; digit++)
            counts[digit] += counts[worker * table->pitch + digit];
    int64_t distinct = 0;
    for (int64_t digit = 0; digit < size; digit++)
        distinct += counts[digit] != 0;
    unique_rows->count = distinct;
    return OPSIFT_OK;
}

static void look_up_share(void *argument, int worker) {
    const struct count_table *const table = argument;
    const struct range share = share_of(table->unique_rows->rows, worker, table->workers);
    const uint32_t *restrict const places = table->counts;
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        _Alignas(CACHE_LINE) uint32_t digits[ORDER_BLOCK_KEYS];
        const int64_t count = min64(ORDER_BLOCK_KEYS, share.end - begin);
        char *restrict const inverse = table->inverse + begin * 8;
        load_digits(table, digits, begin, count);
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            store_integer(inverse + i * 8, places[digits[i]], 8);
    }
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
void store_from_count_table(const struct call *call, struct count_table *table,
                            const struct unique_outputs *outputs) {
    const struct unique_rows *const unique_rows = table->unique_rows;
    const struct key_stats stats = table->stats;
    const struct codec codec = codec_of(table);
    uint32_t *const slots = table->counts;
    for (int64_t begin = 0, place = 0; begin < table->size; begin += ORDER_BLOCK_KEYS) {
        _Alignas(CACHE_LINE) uint32_t digits[ORDER_BLOCK_KEYS + VEC_BYTES];
        _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
        const int64_t count = list_digits(
            slots, (struct range){begin, min64(begin + ORDER_BLOCK_KEYS, table->size)}, digits);
        for (int64_t i = 0; i < count; i++)
            keys[i] = key_of_digit(digits[i], stats.range.low, stats.shift);
        store_elements(codec, outputs->values + place * KEY_BYTES, keys, count);
        /* Both zeros have the key 0, and the first in the input stands for them. */
        for (int64_t i = 0; has_nans(codec) && i < count; i++)
            if (keys[i] == 0)
                copy_elements_with_key(outputs->values + (place + i) * KEY_BYTES, 1, codec,
                                       unique_rows->data, unique_rows->rows, 0);
        for (int64_t i = 0; (outputs->counts || outputs->inverse) && i < count; i++) {
            if (outputs->counts)
                store_integer(outputs->counts + (place + i) * 8, slots[digits[i]], 8);
            slots[digits[i]] = (uint32_t)(place + i);
        }
        place += count;
    }
    table->inverse = outputs->inverse;
    table->workers = workers_for(call, unique_rows->rows * UNIQUE_COUNTING_COST_BYTES);
    if (outputs->inverse)
        run_workers(call, table->workers, look_up_share, table);
}
