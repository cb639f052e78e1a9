/* Keys: signed integers that order as the elements do, so that one algorithm serves every dtype of
 * a width, in both directions. Everything in cpu/order/ is compiled once for each KEY_BITS, though
 * quicksort/ only for 32 and 64.
 *
 * A float's key is its magnitude, negated if the float is negative. For float16:
 *
 *     element   -inf      -1.0      -0.0   +0.0   1.0      inf      any NaN
 *     key       -0x7c00   -0x3c00   0      0      0x3c00   0x7c00   0x7fff
 *
 * Both zeros share a key and so do all NaNs, so an element with such a key is fetched from the
 * input by its position. An unsigned integer has its top bit inverted. For a descending order all
 * bits are inverted, so the algorithms only ever sort upwards. */
#ifndef OPSIFT_CPU_ORDER_KEYS_KEYS_H
#define OPSIFT_CPU_ORDER_KEYS_KEYS_H

#include "cpu/copy/plane.h"
#include "cpu/tuning/order.h"

#if KEY_BITS == 8
typedef int8_t key;
typedef uint8_t unsigned_key;
#define KEY_DTYPE OPSIFT_INT8
#elif KEY_BITS == 16
typedef int16_t key;
typedef uint16_t unsigned_key;
#define KEY_DTYPE OPSIFT_INT16
#elif KEY_BITS == 32
typedef int32_t key;
typedef uint32_t unsigned_key;
#define KEY_DTYPE OPSIFT_INT32
#else
typedef int64_t key;
typedef uint64_t unsigned_key;
#define KEY_DTYPE OPSIFT_INT64
#endif

/* Follows a declaration, like PER_ISA: each key width's copy gets its own symbol. */
#define PER_KEY(name) SYMBOL(EXPANDED_TEXT_OF(ISA) "_" EXPANDED_TEXT_OF(KEY_BITS) "_" #name)

enum { KEY_BYTES = KEY_BITS / 8, LANES = VEC_BYTES / KEY_BYTES };

#define KEY_MAX ((key)(UINT64_MAX >> (65 - KEY_BITS)))
#define KEY_MIN ((key)(-KEY_MAX - 1))
#define ALL_LANES low_bits(LANES)

/* The vector layer at the width of a key. */
INLINE vec splat(int64_t value) {
    return vec_splat(value, KEY_BYTES);
}

INLINE uint64_t bits_less(vec a, vec b) {
    return mask_bits(vec_less(a, b, KEY_BYTES), KEY_BYTES);
}

INLINE uint64_t bits_equal(vec a, vec b) {
    return mask_bits(vec_equal(a, b, KEY_BYTES), KEY_BYTES);
}

/* Adds 1 to each lane of `counts` in which a < b. */
INLINE vec count_less(vec counts, vec a, vec b) {
    return vec_count_up(counts, vec_less(a, b, KEY_BYTES), KEY_BYTES);
}

INLINE vec count_equal(vec counts, vec a, vec b) {
    return vec_count_up(counts, vec_equal(a, b, KEY_BYTES), KEY_BYTES);
}

INLINE int count_bits(uint64_t bits) {
    return __builtin_popcountll(bits);
}

/* For counts that stay below 2^32 in all. */
INLINE int64_t sum_of_lanes(vec counts) {
    unsigned_key each[LANES];
    vec_store(each, counts);
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += (uint32_t)each[lane];
    return sum;
}

/* A buffer of keys is read and written in whole vectors, so it has room past its last key. */
INLINE int64_t padded_length(int64_t count) {
    return round_up(count + LANES, CACHE_LINE / KEY_BYTES);
}

/* The keys within [low, high]. */
struct key_range {
    key low, high;
};

/* A vector whose lanes can also be reached one by one. */
union lanes {
    vec all;
    key each[LANES];
};

/* How the elements of one dtype turn into keys for one direction, and back. */
struct codec {
    key infinity; /* its bits for a float, else 0 */
    key flip;     /* the bits to invert last of all */
    bool is_bool;
};

INLINE struct codec codec_for(opsift_dtype dtype, bool descending) {
    const key sign = dtype_is_unsigned(dtype) ? KEY_MIN : 0;
    return (struct codec){(key)dtype_infinity_bits(dtype), (key)(descending ? ~sign : sign),
                          dtype == OPSIFT_BOOL};
}

INLINE bool has_nans(struct codec codec) {
    return KEY_BITS > 8 && codec.infinity != 0;
}

INLINE key nan_key(struct codec codec) {
    return (key)(KEY_MAX ^ codec.flip);
}

INLINE vec keys_of(struct codec codec, vec elements) {
    const vec zero = {0};
    if (has_nans(codec)) {
        const vec magnitude = elements & splat(KEY_MAX);
        const vec number =
            vec_select(vec_less(elements, zero, KEY_BYTES),
                       vec_subtract(zero, magnitude, KEY_BYTES), magnitude, KEY_BYTES);
        elements = vec_select(vec_less(splat(codec.infinity), magnitude, KEY_BYTES), splat(KEY_MAX),
                              number, KEY_BYTES);
    } else if (KEY_BITS == 8 && codec.is_bool) {
        elements = vec_select(vec_equal(elements, zero, KEY_BYTES), zero, splat(1), KEY_BYTES);
    }
    return elements ^ splat(codec.flip);
}

INLINE key key_of(struct codec codec, const char *element) {
    const vec keys = keys_of(codec, splat(load_signed(element, KEY_BYTES)));
    return (key)load_signed(&keys, KEY_BYTES);
}

/* How many of some sorted elements have a key below `bound`. */
INLINE int64_t count_sorted_below(struct codec codec, const char *elements, int64_t count,
                                  key bound) {
    struct range range = {0, count};
    while (range.begin < range.end) {
        const int64_t middle = range.begin + length_of(range) / 2;
        if (key_of(codec, elements + middle * KEY_BYTES) < bound)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}

INLINE int64_t count_sorted_up_to(struct codec codec, const char *elements, int64_t count,
                                  key last) {
    return last == KEY_MAX ? count : count_sorted_below(codec, elements, count, (key)(last + 1));
}

/* The inverse of keys_of(), which gives +0 and one of the NaNs. */
INLINE vec elements_of(struct codec codec, vec keys) {
    const vec zero = {0};
    keys ^= splat(codec.flip);
    if (!has_nans(codec))
        return keys;
    return vec_select(vec_less(keys, zero, KEY_BYTES),
                      vec_subtract(zero, keys, KEY_BYTES) | splat(KEY_MIN), keys, KEY_BYTES);
}

/* Whether [low, high] includes the key of the zeros or of the NaNs, from which the exact element
 * cannot be recovered. */
INLINE bool has_shared_key(struct codec codec, key low, key high) {
    return has_nans(codec) && ((low <= codec.flip && codec.flip <= high) || low == nan_key(codec) ||
                               high == nan_key(codec));
}

INLINE uint64_t lanes_with_shared_key(struct codec codec, vec keys) {
    return has_nans(codec)
               ? bits_equal(keys, splat(codec.flip)) | bits_equal(keys, splat(nan_key(codec)))
               : 0;
}

INLINE vec load_keys_at(struct codec codec, const char *elements, int64_t position) {
    return keys_of(codec, vec_load(elements + position * KEY_BYTES));
}

/* The keys of up to a vector of contiguous elements. */
INLINE vec load_keys_part(struct codec codec, const char *elements, int64_t count) {
    return keys_of(codec, vec_load_part(elements, count * KEY_BYTES));
}

/* The same, with `filler` in the lanes past the last. */
INLINE vec load_keys_padded(struct codec codec, const char *elements, int64_t count, vec filler) {
    return vec_select(vec_less(vec_iota(KEY_BYTES), splat(count), KEY_BYTES),
                      load_keys_part(codec, elements, count), filler, KEY_BYTES);
}

/* Fills a padded buffer from contiguous elements, which may be the buffer itself. */
INLINE void load_keys(struct codec codec, key *keys, const char *elements, int64_t count) {
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= count; i += LANES)
        vec_store(keys + i, load_keys_at(codec, elements, i));
    vec_store(keys + i, load_keys_part(codec, elements + i * KEY_BYTES, count - i));
}

/* The inverse, as far as elements_of() is one. It reads whole vectors, and writes `count`. */
INLINE void store_elements(struct codec codec, char *elements, const key *keys, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(elements + i * KEY_BYTES, elements_of(codec, vec_load(keys + i)));
    if (i < count)
        vec_store_part(elements + i * KEY_BYTES, elements_of(codec, vec_load(keys + i)),
                       (count - i) * KEY_BYTES);
}

#endif
