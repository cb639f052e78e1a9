#include "cpu/order/keys/survey.h"

struct findings {
    key low, high, varying;
};

INLINE struct findings survey_range(struct codec codec, const char *elements, struct range range) {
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
    /* Only the lowest varying bit matters; the largest of the negated lowest bits has it. */
    const vec negated = varying | vec_subtract((vec){0}, varying, KEY_BYTES);
    return (struct findings){(key)vec_smallest(low, KEY_BYTES), (key)vec_largest(high, KEY_BYTES),
                             (key)(vec_largest(negated ^ splat(KEY_MIN), KEY_BYTES) ^ KEY_MIN)};
}

struct job {
    struct codec codec;
    const char *elements;
    int64_t count;
    int workers;
    struct findings findings[MAX_WORKERS];
};

static void survey_share(void *argument, int worker) {
    struct job *const job = argument;
    job->findings[worker] =
        survey_range(job->codec, job->elements, share_of(job->count, worker, job->workers));
}

struct survey survey_line(const struct call *call, int workers, struct codec codec,
                          const char *elements, int64_t count) {
    struct job job;
    job.codec = codec;
    job.elements = elements;
    job.count = count;
    job.workers = workers;
    run_workers(call, workers, survey_share, &job);
    struct findings all = job.findings[0];
    for (int worker = 1; worker < workers; worker++)
        all = (struct findings){(key)min64(all.low, job.findings[worker].low),
                                (key)max64(all.high, job.findings[worker].high),
                                (key)(all.varying | job.findings[worker].varying)};
    return survey_of((struct bracket){all.low, all.high}, (unsigned_key)all.varying);
}

bool has_trend(enum trend trend, struct codec codec, const char *elements, int64_t count) {
    const uint64_t expected = trend == ALWAYS_FALLS ? ALL_LANES : 0;
    int64_t i = 1;
    for (; i + LANES <= count; i += LANES)
        if (bits_less(load_keys_at(codec, elements, i), load_keys_at(codec, elements, i - 1)) !=
            expected)
            return false;
    return bits_less(load_keys_part(codec, elements + i * KEY_BYTES, count - i),
                     load_keys_part(codec, elements + (i - 1) * KEY_BYTES, count - i)) ==
           (expected & low_bits(count - i));
}

void copy_elements_with_key(char *to, int64_t most, struct codec codec, const char *elements,
                            int64_t count, key wanted) {
    int64_t found = 0, i = 0;
    for (; i + LANES <= count && found + LANES <= most; i += LANES) {
        const vec v = vec_load(elements + i * KEY_BYTES);
        found += vec_store_bits(to + found * KEY_BYTES, v,
                                bits_equal(keys_of(codec, v), splat(wanted)), KEY_BYTES);
    }
    for (; i < count && found < most; i += LANES) {
        const int64_t lanes = min64(LANES, count - i);
        uint64_t matches =
            low_bits(lanes) &
            bits_equal(splat(wanted), lanes == LANES
                                          ? load_keys_at(codec, elements, i)
                                          : load_keys_part(codec, elements + i * KEY_BYTES, lanes));
        for (; matches && found < most; matches &= matches - 1)
            copy_bytes(to + found++ * KEY_BYTES,
                       elements + (i + __builtin_ctzll(matches)) * KEY_BYTES, KEY_BYTES);
    }
}
