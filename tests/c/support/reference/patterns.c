#include "support/reference/patterns.h"

#include "support/base/check.h"

const char *pattern_name(pattern kind) {
    static const char *const names[PATTERN_COUNT] = {
        "mixed",         "random bits", "small",     "clustered",   "outliers",
        "ties",          "constant",    "sorted",    "reversed",    "sawtooth",
        "mostly lowest", "mostly zero", "half zero", "runs of zero"};
    return names[kind];
}

static uint64_t sign_bit(opsift_dtype dtype) {
    return (uint64_t)1 << (8 * DTYPES[dtype].width - 1);
}

/* Infinity for a float, and the largest signed value for the rest. */
static uint64_t highest_bits(opsift_dtype dtype) {
    return (sign_bit(dtype) - 1) >> DTYPES[dtype].fraction_bits << DTYPES[dtype].fraction_bits;
}

static uint64_t lowest_bits(opsift_dtype dtype) {
    if (is_kind(dtype, KIND_FLOAT))
        return sign_bit(dtype) | highest_bits(dtype);
    return is_kind(dtype, KIND_SIGNED) ? sign_bit(dtype) : 0;
}

/* With either sign: zero, the least denormal, the greatest finite value, infinity, and signalling
 * and quiet NaNs. The same bits are the extremes of the integers. */
static uint64_t special_bits(choices *source, opsift_dtype dtype) {
    uint64_t highest = highest_bits(dtype);
    uint64_t magnitudes[] = {0, 0, 1, highest - 1, highest, highest + 1, sign_bit(dtype) - 1};
    uint64_t magnitude = magnitudes[choose_below(source, COUNT_OF(magnitudes))];
    return magnitude | (one_in(source, 2) ? sign_bit(dtype) : 0);
}

static uint64_t bits_of(opsift_dtype dtype, long double value) {
    uint8_t element[WIDEST_ELEMENT_BYTES] = {0};
    store_number(is_kind(dtype, KIND_FLOAT8) ? OPSIFT_INT8 : dtype, element,
                 (number){.real = value});
    return load_bits(element, 8);
}

static uint64_t small_bits(choices *source, opsift_dtype dtype) {
    return bits_of(dtype, (long double)choose_between(source, -2400, 2400) / 8);
}

/* Beside a power of two, where casts overflow or start to round. */
static uint64_t boundary_bits(choices *source, opsift_dtype dtype) {
    long double power = (uint64_t)1 << choose_below(source, 64);
    uint64_t bits = bits_of(dtype, one_in(source, 2) ? -power : 2 * power);
    return bits + (uint64_t)choose_between(source, -1, 1);
}

static uint64_t mixed_bits(choices *source, opsift_dtype dtype) {
    switch (choose_below(source, 5)) {
    case 0: return small_bits(source, dtype);
    case 1: return boundary_bits(source, dtype);
    case 2: return choose_bits(source, DTYPES[dtype].width);
    default: return special_bits(source, dtype);
    }
}

/* The bits of value `step` of a rising sequence. Between zero and highest_bits(), larger bits mean
 * a larger value, in floats as in integers. */
static uint64_t ramp_bits(opsift_dtype dtype, int64_t step, int64_t steps) {
    return (uint64_t)((long double)highest_bits(dtype) * step / steps);
}

typedef struct recipe {
    pattern kind;
    opsift_dtype dtype;
    int64_t count;
    int64_t period;
    uint64_t palette[6];
} recipe;

static uint64_t pattern_bits(choices *source, const recipe *plan, int64_t i) {
    opsift_dtype dtype = plan->dtype;
    switch (plan->kind) {
    case PATTERN_RANDOM_BITS: return choose_bits(source, DTYPES[dtype].width);
    case PATTERN_SMALL: return small_bits(source, dtype);
    case PATTERN_CLUSTERED: return plan->palette[0] + (uint64_t)choose_below(source, plan->period);
    case PATTERN_OUTLIERS:
        return one_in(source, 30) ? special_bits(source, dtype)
                                  : plan->palette[0] + (uint64_t)choose_below(source, plan->period);
    case PATTERN_TIES: return plan->palette[choose_below(source, 2 + plan->period % 5)];
    case PATTERN_CONSTANT: return plan->palette[0];
    case PATTERN_SORTED: return ramp_bits(dtype, i, plan->count);
    case PATTERN_REVERSED: return ramp_bits(dtype, plan->count - i, plan->count);
    case PATTERN_SAWTOOTH: return ramp_bits(dtype, i % plan->period, plan->period);
    case PATTERN_MOSTLY_LOWEST:
        return one_in(source, 20) ? small_bits(source, dtype) : lowest_bits(dtype);
    case PATTERN_MOSTLY_ZERO: return one_in(source, plan->period) ? mixed_bits(source, dtype) : 0;
    case PATTERN_HALF_ZERO: return one_in(source, 2) ? special_bits(source, dtype) : 0;
    case PATTERN_RUNS_OF_ZERO: return i / plan->period % 2 ? plan->palette[0] | 1 : 0;
    default: return mixed_bits(source, dtype);
    }
}

void fill_with_pattern(choices *source, array *elements, pattern kind) {
    /* A complex array is filled as twice as many floats. */
    opsift_dtype component = DTYPES[elements->dtype].component;
    recipe plan = {.kind = kind,
                   .dtype = component ? component : elements->dtype,
                   .count = component ? 2 * elements->count : elements->count,
                   .period = choose_near_power_of_two(source, 1025)};
    /* A fuzzer's bytes choose each element of a short array, but only the seed of a long one. */
    choices bulk = choices_for_bulk(source);
    choices *chooser = plan.count <= 16 ? source : &bulk;
    for (int64_t i = 0; i < COUNT_OF(plan.palette); i++)
        plan.palette[i] = mixed_bits(&bulk, plan.dtype);
    size_t width = DTYPES[plan.dtype].width;
    for (int64_t i = 0; i < plan.count; i++)
        store_bits(elements->bytes + (size_t)i * width, width, pattern_bits(chooser, &plan, i));
}
