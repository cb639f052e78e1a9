/* Entries, and the answers that are made of them. It is compiled once for each ENTRY_BITS. */
#ifndef OPSIFT_CUDA_KERNELS_ENTRIES_H
#define OPSIFT_CUDA_KERNELS_ENTRIES_H

#include "cuda/kernels/common.h"
#include "cuda/order_jobs.h"

#if ENTRY_BITS == 64
typedef uint64_t entry;
typedef uint32_t key; /* or a position */
#define ORDER_KERNEL(name, most_threads) KERNEL(name##_64, order_job, most_threads)
#else
typedef unsigned __int128 entry;
typedef uint64_t key;
#define ORDER_KERNEL(name, most_threads) KERNEL(name##_128, order_job, most_threads)
#endif

enum { KEY_BITS = ENTRY_BITS / 2, ENTRY_BYTES = ENTRY_BITS / 8 };

/* It ranks after every real entry, since no line has that position. */
#define NO_ENTRY (~(entry)0)

INLINE entry make_entry(key upper, int64_t position) {
    return (entry)upper << KEY_BITS | (key)position;
}

INLINE key key_in(entry item) {
    return (key)(item >> KEY_BITS);
}

INLINE int64_t position_in(entry item) {
    return (int64_t)(key)item;
}

INLINE int entry_bit_length(entry item) {
    return key_in(item) ? KEY_BITS + bit_length(key_in(item)) : bit_length((key)item);
}

INLINE key largest_key(const struct key_codec *codec) {
    return (key)(codec->sign | (codec->sign - 1));
}

/* Both zeros share a key, and all NaNs have the largest. */
INLINE key key_of(const struct key_codec *codec, key bits) {
    const key sign = (key)codec->sign, magnitude = bits & (sign - 1);
    if (codec->infinity) {
        const key number = bits & sign ? sign - magnitude : sign + magnitude;
        bits = magnitude > (key)codec->infinity ? largest_key(codec) : number;
    } else if (codec->is_bool) {
        bits = bits != 0;
    }
    return bits ^ (key)codec->flip;
}

/* Whether the ranks that are wanted depend on the number of NaNs. The order is then ascending. */
INLINE bool counts_nans(const struct order_job *job) {
    return job->rule.nans != NAN_IS_LARGEST && job->codec.infinity;
}

INLINE bool is_nan(const struct order_job *job, entry item) {
    return key_in(item) == largest_key(&job->codec);
}

struct line {
    const char *input;
    char *values, *indices;
};

INLINE struct line line_at(const struct order_job *job, int64_t number) {
    int64_t at[ORDER_OPERANDS];
    locate(&job->starts, number, at, ORDER_OPERANDS);
    char *const *const data = job->starts.data;
    const struct line line = {data[ORDER_INPUT] + at[ORDER_INPUT],
                              data[ORDER_VALUES] + at[ORDER_VALUES],
                              data[ORDER_INDICES] ? data[ORDER_INDICES] + at[ORDER_INDICES] : NULL};
    return line;
}

INLINE key load_element(const struct order_job *job, const char *input, int64_t position) {
    return (key)load_bits(input + position * job->strides[ORDER_INPUT], job->codec.width);
}

INLINE double fraction_of(const struct order_job *job, int answer) {
    const struct rank_rule *const rule = &job->rule;
    if (!rule->device_fractions)
        return job->fractions[answer];
    const uint64_t bits =
        load_bits(rule->device_fractions + (job->first_answer + answer) * rule->fraction_stride,
                  job->codec.width);
    const double fraction = load_as_double(&bits, job->dtype);
    if (fraction >= 0 && fraction <= 1)
        return fraction;
    fail_assertion("q must be within [0, 1]");
    return 0;
}

/* The first and the last rank that an answer needs, in a line of that length. */
INLINE struct ranks ranks_of(const struct order_job *job, int answer, int64_t length,
                             int64_t nans) {
    struct ranks ranks = {job->rule.rank, job->rule.rank, 0};
    if (job->k > 0) {
        ranks.low = 0;
        ranks.high = job->k - 1;
    } else if (job->rule.fractions || job->rule.device_fractions) {
        ranks = ranks_at_fraction(&job->rule, fraction_of(job, answer), length, nans);
    }
    return ranks;
}

/* Stores what lies `weight` of the way between two entries. A position is checked because another
 * stream may have written to the input, and left the search with nothing. */
INLINE void store_answer(const struct order_job *job, struct line line, int64_t place, entry low,
                         entry high, double weight) {
    const key last = (key)(job->length - 1);
    const int64_t position = (int64_t)((key)low < last ? (key)low : last);
    uint64_t value = load_element(job, line.input, position);
    if (job->codec.is_bool && job->k > 0)
        value = value != 0;
    if (rule_interpolates(&job->rule)) {
        const uint64_t from = value;
        const uint64_t to =
            load_element(job, line.input, (int64_t)((key)high < last ? (key)high : last));
        interpolate(&value, &from, &to, weight,
                    job->codec.width == 4 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64);
    }
    if (!job->skips_values)
        store_unit(line.values + place * job->strides[ORDER_VALUES], unit_of(value, 0),
                   job->codec.width);
    if (line.indices)
        GLOBAL(int64_t, line.indices + place * job->strides[ORDER_INDICES]) = position;
}

#endif
