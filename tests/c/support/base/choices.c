#include "support/base/choices.h"

choices choices_from_seed(uint64_t seed) {
    return (choices){.seeded = true, .state = seed};
}

choices choices_from_bytes(const uint8_t *bytes, size_t count) {
    return (choices){.bytes = bytes, .bytes_left = count};
}

choices choices_for_bulk(choices *source) {
    return choices_from_seed(choose_bits(source, 4));
}

/* A counter, scrambled well enough that neighbouring seeds give unrelated streams. */
static uint64_t generate(choices *source) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t bits = source->state += golden_ratio;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ (bits >> 31)) * golden_ratio;
    return bits ^ (bits >> 32);
}

uint64_t choose_bits(choices *source, size_t bytes) {
    if (source->seeded)
        return generate(source) >> (64 - 8 * bytes);
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes && source->bytes_left > 0; i++, source->bytes_left--)
        bits |= (uint64_t)*source->bytes++ << (8 * i);
    return bits;
}

int64_t choose_below(choices *source, int64_t count) {
    size_t bytes = source->seeded || count > 0x10000 ? 8 : count > 0x100 ? 2 : 1;
    return count > 1 ? (int64_t)(choose_bits(source, bytes) % (uint64_t)count) : 0;
}

int64_t choose_between(choices *source, int64_t low, int64_t high) {
    return low + choose_below(source, high - low + 1);
}

int64_t choose_near_power_of_two(choices *source, int64_t high) {
    int64_t power = (int64_t)1 << choose_below(source, 64 - __builtin_clzll((uint64_t)high));
    int64_t near = power + choose_between(source, -1, 1);
    return near < 1 || near > high ? power : near;
}

bool one_in(choices *source, int64_t odds) {
    return choose_below(source, odds) == odds - 1;
}
