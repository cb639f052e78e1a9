/* Measures the keys of a line in one vector pass, which threads may share. */
#include "cpu/order/keys/key_stats.h"

struct partial_stats measure_range(struct codec codec, const char *elements, struct range range) {
    const vec first = splat(key_of(codec, elements));
    const int64_t whole_end = range.end - (range.end - range.begin) % LANES;
    const vec last =
        load_keys_padded(codec, elements + whole_end * KEY_BYTES, range.end - whole_end, first);
    vec low = last, high = last, varying = last ^ first;
#pragma GCC unroll 2
    for (int64_t i = range.begin; i < whole_end; i += LANES) {
        const vec keys = load_keys_at(codec, elements, i);
        low = vec_min(low, keys, KEY_BYTES);
        high = vec_max(high, keys, KEY_BYTES);
        varying |= keys ^ first;
    }
    /* Only the lowest varying bit of all lanes matters. x | -x sets every bit from the lowest of x
     * upwards, so the lane that has it is the largest as an unsigned number. */
    const vec from_lowest = varying | vec_subtract((vec){0}, varying, KEY_BYTES);
    return (struct partial_stats){
        (key)vec_smallest(low, KEY_BYTES), (key)vec_largest(high, KEY_BYTES),
        (key)(vec_largest(from_lowest ^ splat(KEY_MIN), KEY_BYTES) ^ KEY_MIN)};
}

struct measurement {
    struct codec codec;
    const char *elements;
    int64_t count;
    int workers;
    struct partial_stats partials[MAX_WORKERS];
};

static void measure_share(void *argument, int worker) {
    struct measurement *const measurement = argument;
    measurement->partials[worker] =
        measure_range(measurement->codec, measurement->elements,
                      share_of(measurement->count, worker, measurement->workers));
}

struct key_stats measure_keys(const struct call *call, int workers, struct codec codec,
                              const char *elements, int64_t count) {
    struct measurement measurement;
    measurement.codec = codec;
    measurement.elements = elements;
    measurement.count = count;
    measurement.workers = workers;
    run_workers(call, workers, measure_share, &measurement);
    struct partial_stats all = measurement.partials[0];
    for (int worker = 1; worker < workers; worker++)
        all = combine_stats(all, measurement.partials[worker]);
    return finish_stats(all);
}

bool is_monotonic(enum monotonicity kind, struct codec codec, const char *elements, int64_t count) {
    const uint64_t expected = kind == STRICTLY_DECREASING ? ALL_LANES : 0;
    int64_t i = 1;
    for (; i + LANES <= count; i += LANES)
        if (bits_less(load_keys_at(codec, elements, i), load_keys_at(codec, elements, i - 1)) !=
            expected)
            return false;
    return bits_less(load_keys_part(codec, elements + i * KEY_BYTES, count - i),
                     load_keys_part(codec, elements + (i - 1) * KEY_BYTES, count - i)) ==
           (expected & low_bits(count - i));
}
