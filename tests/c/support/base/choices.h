/* The source of every decision in a random case: a seeded generator, or a fuzzer's bytes.
 *
 * Once the bytes have run out every choice is zero, so a loop that draws again until it gets a
 * suitable value might never end. */
#ifndef TESTS_CHOICES_H
#define TESTS_CHOICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct choices {
    bool seeded;
    uint64_t state;
    const uint8_t *bytes;
    size_t bytes_left;
} choices;

choices choices_from_seed(uint64_t seed);
choices choices_from_bytes(const uint8_t *bytes, size_t count);

/* A generator seeded from `source`. Use it to fill large arrays, which would use up a fuzzer's
 * bytes. */
choices choices_for_bulk(choices *source);

/* A random number of `bytes` bytes, from 1 to 8. */
uint64_t choose_bits(choices *source, size_t bytes);

/* Within [0, count). */
int64_t choose_below(choices *source, int64_t count);

/* Within [low, high]. */
int64_t choose_between(choices *source, int64_t low, int64_t high);

/* Within [1, high], and at most one away from a power of two. Kernels switch methods at such
 * sizes. */
int64_t choose_near_power_of_two(choices *source, int64_t high);

/* True one time in `odds`. For odds above 1, false once a fuzzer's bytes have run out. */
bool one_in(choices *source, int64_t odds);

#endif
