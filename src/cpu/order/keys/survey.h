/* What one read of a line tells about its keys. */
#ifndef OPSIFT_CPU_ORDER_KEYS_SURVEY_H
#define OPSIFT_CPU_ORDER_KEYS_SURVEY_H

#include "cpu/order/keys/keys.h"

/* Every key is `range.low` plus a digit of `bits` bits shifted left by `shift`. */
struct survey {
    struct bracket range;
    int shift, bits;
};

/* `varying` has the bits in which some two keys differ. */
INLINE struct survey survey_of(struct bracket range, unsigned_key varying) {
    const int shift = varying ? __builtin_ctzll(varying) : 0;
    const unsigned_key span = (unsigned_key)((unsigned_key)range.high - (unsigned_key)range.low);
    return (struct survey){range, shift, bit_length((uint64_t)span >> shift)};
}

INLINE unsigned_key digit_of(key value, key lowest, int shift) {
    return (unsigned_key)((unsigned_key)((unsigned_key)value - (unsigned_key)lowest) >> shift);
}

INLINE key key_of_digit(uint64_t digit, key lowest, int shift) {
    return (key)((unsigned_key)lowest + (unsigned_key)((unsigned_key)digit << shift));
}

struct survey survey_line(const struct call *call, int workers, struct codec codec,
                          const char *elements, int64_t count) PER_KEY(survey_line);

enum trend { NEVER_FALLS, ALWAYS_FALLS };

/* It stops at the first exception, which in most lines is at once. */
bool has_trend(enum trend trend, struct codec codec, const char *elements, int64_t count)
    PER_KEY(has_trend);

/* Copies the first `most` elements that have a key. */
void copy_elements_with_key(char *to, int64_t most, struct codec codec, const char *elements,
                            int64_t count, key wanted) PER_KEY(copy_elements_with_key);

#endif
