/* Facts about the keys of a line: their range, how few bits tell them apart, and whether they are
 * in order already. Sort and unique choose their algorithms by them. */
#ifndef OPSIFT_CPU_ORDER_KEYS_KEY_STATS_H
#define OPSIFT_CPU_ORDER_KEYS_KEY_STATS_H

#include "cpu/order/keys/keys.h"

/* Every key is `range.low` plus a digit of `bits` bits shifted left by `shift`, as in
 * frame-of-reference encoding. Digits order as their keys do, and are often far narrower. The keys
 * 100, 108 and 124 have a shift of 3, and the 2-bit digits 0, 1 and 3. */
struct key_stats {
    struct key_range range;
    int shift, bits;
};

/* The extremes of some keys. The lowest set bit of `varying` is the lowest in which any two of them
 * differ. Its other bits do not matter. */
struct partial_stats {
    key low, high, varying;
};

INLINE struct partial_stats combine_stats(struct partial_stats a, struct partial_stats b) {
    return (struct partial_stats){(key)min64(a.low, b.low), (key)max64(a.high, b.high),
                                  (key)(a.varying | b.varying | (a.low ^ b.low))};
}

INLINE struct key_stats finish_stats(struct partial_stats all) {
    const int shift = all.varying ? __builtin_ctzll((unsigned_key)all.varying) : 0;
    const unsigned_key span = (unsigned_key)((unsigned_key)all.high - (unsigned_key)all.low);
    return (struct key_stats){{all.low, all.high}, shift, bit_length((uint64_t)span >> shift)};
}

INLINE unsigned_key digit_of(key value, key lowest, int shift) {
    return (unsigned_key)((unsigned_key)((unsigned_key)value - (unsigned_key)lowest) >> shift);
}

INLINE key key_of_digit(uint64_t digit, key lowest, int shift) {
    return (key)((unsigned_key)lowest + (unsigned_key)((unsigned_key)digit << shift));
}

/* Measures a range of a line together with the line's first key, so the range may be empty. */
struct partial_stats measure_range(struct codec codec, const char *elements, struct range range)
    PER_KEY(measure_range);

struct key_stats measure_keys(const struct call *call, int workers, struct codec codec,
                              const char *elements, int64_t count) PER_KEY(measure_keys);

enum monotonicity { NON_DECREASING, STRICTLY_DECREASING };

/* It stops at the first pair that is out of order, which in most lines comes at once. */
bool is_monotonic(enum monotonicity kind, struct codec codec, const char *elements, int64_t count)
    PER_KEY(is_monotonic);

#endif
