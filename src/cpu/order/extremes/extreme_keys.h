/* Keys for finding an extreme: the largest key is that of the wanted element, in either direction.
 *
 * They differ from the keys of a descending sort in one way. A NaN is both the largest and the
 * smallest element of its line, so it has the largest key in both directions. */
#ifndef OPSIFT_CPU_ORDER_EXTREMES_EXTREME_KEYS_H
#define OPSIFT_CPU_ORDER_EXTREMES_EXTREME_KEYS_H

#include "cpu/order/keys/keys.h"

struct extreme_codec {
    struct codec codec;
    key float_sign; /* the sign bit, if floats are negated first */
};

INLINE struct extreme_codec extreme_codec_for(opsift_dtype dtype, enum extreme extreme) {
    return (struct extreme_codec){codec_for(dtype, extreme == SMALLEST),
                                  extreme == SMALLEST ? KEY_MIN : 0};
}

INLINE vec extreme_keys_of(struct extreme_codec codec, vec elements) {
    if (has_nans(codec.codec))
        return keys_of((struct codec){.infinity = codec.codec.infinity},
                       elements ^ splat(codec.float_sign));
    return keys_of(codec.codec, elements);
}

INLINE key extreme_key_of(struct extreme_codec codec, key element) {
    const vec keys = extreme_keys_of(codec, splat(element));
    return (key)load_signed(&keys, KEY_BYTES);
}

/* Whether several elements have this key, as the zeros, the NaNs and the true bools do. */
INLINE bool is_shared_extreme_key(struct extreme_codec codec, key value) {
    return has_nans(codec.codec) ? value == 0 || value == KEY_MAX : codec.codec.is_bool;
}

/* The inverse of extreme_key_of(), for a key that is not shared. */
INLINE key element_of_extreme_key(struct extreme_codec codec, key value) {
    if (has_nans(codec.codec))
        return (key)((value < 0 ? -value | KEY_MIN : value) ^ codec.float_sign);
    return (key)(value ^ codec.codec.flip);
}

#endif
