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

/* The lowest set bit of `varying` is the lowest in which any two keys differ. Its other bits do not
 * matter. */
INLINE struct key_stats key_stats_of(struct key_range range, unsigned_key varying) {
    const int shift = varying ? __builtin_ctzll(varying) : 0;
    const unsigned_key span = (unsigned_key)((unsigned_key)range.high - (unsigned_key)range.low);
    return (struct key_stats){range, shift, bit_length((uint64_t)span >> shift)};
}

INLINE unsigned_key digit_of(key value, key lowest, int shift) {
    return (unsigned_key)((unsigned_key)((unsigned_key)value - (unsigned_key)lowest) >> shift);
}

INLINE key key_of_digit(uint64_t digit, key lowest, int shift) {
    return (key)((unsigned_key)lowest + (unsigned_key)((unsigned_key)digit << shift));
}

struct key_stats measure_keys(const struct call *call, int workers, struct codec codec,
                              const char *elements, int64_t count) PER_KEY(measure_keys);

enum monotonicity { NON_DECREASING, STRICTLY_DECREASING };

/* It stops at the first pair that is out of order, which in most lines comes at once. */
bool is_monotonic(enum monotonicity kind, struct codec codec, const char *elements, int64_t count)
    PER_KEY(is_monotonic);

#endif
