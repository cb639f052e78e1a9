/* Lossless keys order floats as ordinary keys do, but keep every bit: -0 comes just before +0, and
 * each NaN has a key of its own above infinity. For other dtypes they are the ordinary keys.
 *
 * They take half the instructions to compute. So a loop that reads a whole line compares lossless
 * keys, against bounds that lossless_range() has translated once. */
#ifndef OPSIFT_CPU_ORDER_KEYS_LOSSLESS_KEYS_H
#define OPSIFT_CPU_ORDER_KEYS_LOSSLESS_KEYS_H

#include "cpu/order/keys/keys.h"

/* Puts -inf at KEY_MIN, so that the negative NaNs wrap round to the top. */
INLINE unsigned_key lossless_offset(struct codec codec) {
    return (unsigned_key)((unsigned_key)KEY_MIN + (unsigned_key)codec.infinity + 1);
}

/* Inverts the magnitude bits of negative floats, which then order correctly as signed integers. */
INLINE vec reverse_negatives(vec v) {
    return v ^ (vec_signs(v, KEY_BYTES) & splat(KEY_MAX));
}

INLINE vec lossless_keys_of(struct codec codec, vec elements) {
    if (!has_nans(codec))
        return keys_of(codec, elements);
    return vec_add(reverse_negatives(elements), splat((key)lossless_offset(codec)), KEY_BYTES) ^
           splat(codec.flip);
}

INLINE vec elements_of_lossless(struct codec codec, vec lossless) {
    if (!has_nans(codec))
        return elements_of(codec, lossless);
    return reverse_negatives(
        vec_subtract(lossless ^ splat(codec.flip), splat((key)lossless_offset(codec)), KEY_BYTES));
}

INLINE vec keys_of_lossless(struct codec codec, vec lossless) {
    return has_nans(codec) ? keys_of(codec, elements_of_lossless(codec, lossless)) : lossless;
}

/* The lossless keys of the elements whose ordinary keys are in `range`. An end at 0 takes in both
 * zeros. If an end is not the key of any element, the result may take in more. */
INLINE struct key_range lossless_range(struct codec codec, struct key_range range) {
    if (!has_nans(codec))
        return range;
    const int64_t infinity = codec.infinity;
    const int64_t low = clamp64(codec.flip ? ~range.high : range.low, -infinity, infinity + 1);
    const int64_t high = max64(codec.flip ? ~range.low : range.high, -infinity);
    const key first = (key)((unsigned_key)(low - (low <= 0)) + lossless_offset(codec));
    const key last =
        (key)(high > infinity ? KEY_MAX
                              : (key)((unsigned_key)(high - (high < 0)) + lossless_offset(codec)));
    return codec.flip ? (struct key_range){(key)~last, (key)~first}
                      : (struct key_range){first, last};
}

#endif
