/* Fine keys order the elements as keys do, but tell the two zeros apart, and the NaNs. They take
 * half the instructions, so the loops that read a whole line compare these. */
#ifndef OPSIFT_CPU_ORDER_KEYS_FINE_KEYS_H
#define OPSIFT_CPU_ORDER_KEYS_FINE_KEYS_H

#include "cpu/order/keys/keys.h"

enum { PREFETCH_BYTES = 8192 };

/* Puts -inf at KEY_MIN, so that the negative NaNs wrap round to the top. */
INLINE unsigned_key fine_offset(struct codec codec) {
    return (unsigned_key)((unsigned_key)KEY_MIN + (unsigned_key)codec.infinity + 1);
}

INLINE vec reverse_negatives(vec v) {
    return v ^ (vec_signs(v, KEY_BYTES) & splat(KEY_MAX));
}

INLINE vec fine_keys_of(struct codec codec, vec elements) {
    if (!has_nans(codec))
        return keys_of(codec, elements);
    return vec_add(reverse_negatives(elements), splat((key)fine_offset(codec)), KEY_BYTES) ^
           splat(codec.flip);
}

INLINE vec keys_of_fine(struct codec codec, vec fine) {
    if (!has_nans(codec))
        return fine;
    return keys_of(codec,
                   reverse_negatives(vec_subtract(fine ^ splat(codec.flip),
                                                  splat((key)fine_offset(codec)), KEY_BYTES)));
}

/* The fine keys of the elements whose keys are in `range`; perhaps more if its ends are no
 * element's. */
INLINE struct bracket fine_bracket(struct codec codec, struct bracket range) {
    if (!has_nans(codec))
        return range;
    const int64_t infinity = codec.infinity;
    const int64_t low = clamp64(codec.flip ? ~range.high : range.low, -infinity, infinity + 1);
    const int64_t high = max64(codec.flip ? ~range.low : range.high, -infinity);
    const key first = (key)((unsigned_key)(low - (low <= 0)) + fine_offset(codec));
    const key last =
        (key)(high > infinity ? KEY_MAX
                              : (key)((unsigned_key)(high - (high < 0)) + fine_offset(codec)));
    return codec.flip ? (struct bracket){(key)~last, (key)~first} : (struct bracket){first, last};
}

#endif
