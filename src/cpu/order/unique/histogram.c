#include "cpu/order/unique/unique.h"

/* Neighbours go to different copies of a small table, so equal ones need not wait on each other. */
enum { COPIES = 4, LARGEST_COPIED_TABLE = 1024, ELEMENT_COST_BYTES = 16 };
enum { TABLE_LANES = VEC_BYTES / 4 };

INLINE struct codec codec_of(const struct histogram *histogram) {
    return codec_for(histogram->uniqueness->dtype, false);
}

static uint64_t last_digit(struct survey survey) {
    return digit_of(survey.range.high, survey.range.low, survey.shift);
}

bool suits_histogram(const struct uniqueness *uniqueness, struct survey survey) {
    const bool has_nan =
        has_nans(codec_for(uniqueness->dtype, false)) && survey.range.high == KEY_MAX;
    return !has_nan && uniqueness->rows <= UINT32_MAX && survey.bits < 32 &&
           (int64_t)last_digit(survey) <
               max64(2 * uniqueness->rows, min64(8 * uniqueness->rows, 1 << 16));
}

/* The bound matters only if another thread has changed an element since the survey. */
INLINE void load_digits(const struct histogram *histogram, uint32_t *digits, int64_t begin,
                        int64_t count) {
    _Alignas(CACHE_LINE) key keys[KEY_BLOCK + LANES];
    const struct survey survey = histogram->survey;
    const unsigned_key last = (unsigned_key)(histogram->size - 1);
    load_keys(codec_of(histogram), keys, histogram->uniqueness->data + begin * KEY_BYTES, count);
    for (int64_t i = 0; i < count; i++) {
        const unsigned_key digit = digit_of(keys[i], survey.range.low, survey.shift);
        digits[i] = (uint32_t)(digit < last ? digit : last);
    }
}

/* A large table has no copies. So the first digit, which may well be most of them, is counted
 * apart; this returns how many others there are. */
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
    const struct histogram *const histogram = argument;
    const struct range share = share_of(histogram->uniqueness->rows, worker, histogram->workers);
    const int64_t size = histogram->size, apart = size <= LARGEST_COPIED_TABLE ? size : 0;
    uint32_t *const counts = histogram->counts + worker * histogram->pitch;
    memset(counts, 0, (size_t)histogram->pitch * sizeof *counts);
    for (int64_t begin = share.begin; begin < share.end; begin += KEY_BLOCK) {
        _Alignas(CACHE_LINE) uint32_t digits[KEY_BLOCK];
        int64_t count = min64(KEY_BLOCK, share.end - begin);
        load_digits(histogram, digits, begin, count);
        if (!apart && digits[0] == digits[count - 1])
            count = count_first_digit(counts, digits, count);
        int64_t i = 0;
        for (; i + COPIES <= count; i += COPIES)
#pragma GCC unroll 4
            for (int64_t copy = 0; copy < COPIES; copy++)
                (counts + copy * apart)[digits[i + copy]]++;
        for (; i < count; i++)
            counts[digits[i]]++;
    }
    for (int64_t copy = 1; copy < COPIES; copy++)
        for (int64_t digit = 0; digit < apart; digit++)
            counts[digit] += counts[copy * apart + digit];
}

opsift_status fill_histogram(struct call *call, struct uniqueness *uniqueness, struct survey survey,
                             struct histogram *histogram) {
    const int64_t size = (int64_t)last_digit(survey) + 1, rows = uniqueness->rows;
    *histogram = (struct histogram){
        .uniqueness = uniqueness,
        .survey = survey,
        .size = size,
        .pitch = round_up(size <= LARGEST_COPIED_TABLE ? COPIES * size : size, CACHE_LINE / 2),
        .workers = (int)clamp64(2 * rows / size, 1, workers_for(call, rows * ELEMENT_COST_BYTES))};
    uint32_t *const counts =
        call_scratch(call, histogram->workers * histogram->pitch, sizeof *counts);
    if (!counts)
        return OPSIFT_ERROR_MEMORY;
    histogram->counts = counts;
    run_workers(call, histogram->workers, count_share, histogram);
    for (int worker = 1; worker < histogram->workers; worker++)
        for (int64_t digit = 0; digit < size; digit++)
            counts[digit] += counts[worker * histogram->pitch + digit];
    int64_t distinct = 0;
    for (int64_t digit = 0; digit < size; digit++)
        distinct += counts[digit] != 0;
    uniqueness->count = distinct;
    return OPSIFT_OK;
}

static void look_up_share(void *argument, int worker) {
    const struct histogram *const histogram = argument;
    const struct range share = share_of(histogram->uniqueness->rows, worker, histogram->workers);
    const uint32_t *restrict const places = histogram->counts;
    for (int64_t begin = share.begin; begin < share.end; begin += KEY_BLOCK) {
        _Alignas(CACHE_LINE) uint32_t digits[KEY_BLOCK];
        const int64_t count = min64(KEY_BLOCK, share.end - begin);
        char *restrict const inverse = histogram->inverse + begin * 8;
        load_digits(histogram, digits, begin, count);
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            store_integer(inverse + i * 8, places[digits[i]], 8);
    }
}

/* Lists the digits within a block of the table that occur. */
static int64_t list_digits(const uint32_t *table, struct range block, uint32_t *digits) {
    vec digit = vec_add(vec_iota(4), vec_splat(block.begin, 4), 4);
    int64_t count = 0;
    for (int64_t i = block.begin; i < block.end; i += TABLE_LANES) {
        const uint64_t absent = mask_bits(vec_equal(vec_load(table + i), (vec){0}, 4), 4);
        count += vec_store_bits(digits + count, digit,
                                ~absent & low_bits(min64(TABLE_LANES, block.end - i)), 4);
        digit = vec_add(digit, vec_splat(TABLE_LANES, 4), 4);
    }
    return count;
}

/* Each count gives way to the place of its digit among the values. */
void store_histogram(const struct call *call, struct histogram *histogram,
                     const struct unique_outputs *outputs) {
    const struct uniqueness *const uniqueness = histogram->uniqueness;
    const struct survey survey = histogram->survey;
    const struct codec codec = codec_of(histogram);
    uint32_t *const table = histogram->counts;
    for (int64_t begin = 0, place = 0; begin < histogram->size; begin += KEY_BLOCK) {
        _Alignas(CACHE_LINE) uint32_t digits[KEY_BLOCK + VEC_BYTES];
        _Alignas(CACHE_LINE) key keys[KEY_BLOCK];
        const int64_t count = list_digits(
            table, (struct range){begin, min64(begin + KEY_BLOCK, histogram->size)}, digits);
        for (int64_t i = 0; i < count; i++)
            keys[i] = key_of_digit(digits[i], survey.range.low, survey.shift);
        store_elements(codec, outputs->values + place * KEY_BYTES, keys, count);
        for (int64_t i = 0; has_nans(codec) && i < count; i++)
            if (keys[i] == 0)
                copy_elements_with_key(outputs->values + (place + i) * KEY_BYTES, 1, codec,
                                       uniqueness->data, uniqueness->rows, 0);
        for (int64_t i = 0; (outputs->counts || outputs->inverse) && i < count; i++) {
            if (outputs->counts)
                store_integer(outputs->counts + (place + i) * 8, table[digits[i]], 8);
            table[digits[i]] = (uint32_t)(place + i);
        }
        place += count;
    }
    histogram->inverse = outputs->inverse;
    histogram->workers = workers_for(call, uniqueness->rows * ELEMENT_COST_BYTES);
    if (outputs->inverse)
        run_workers(call, histogram->workers, look_up_share, histogram);
}
