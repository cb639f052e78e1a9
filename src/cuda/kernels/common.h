/* Loads, stores, positions and sums that all kernels share. */
#ifndef OPSIFT_CUDA_KERNELS_COMMON_H
#define OPSIFT_CUDA_KERNELS_COMMON_H

#include "core/convert.h"
#include "cuda/kernels/gpu.h"

#define LANE (THREAD % WARP)

/* A grid may have fewer blocks than there is work for. */
#define FOR_EACH_OF_BLOCK(item, count)                                                             \
    for (int64_t item = BLOCK_INDEX; (item) < (count); (item) += BLOCKS)

INLINE struct unit unit_of(uint64_t low, uint64_t high) {
    const struct unit unit = {
        {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)}};
    return unit;
}

INLINE uint64_t half_of(struct unit unit, int half) {
    return unit.words[2 * half] | (uint64_t)unit.words[2 * half + 1] << 32;
}

/* Element `lane` of a unit, for widths up to 8. */
INLINE uint64_t lane_of(struct unit unit, int lane, int width) {
    if (width == 8)
        return half_of(unit, lane);
    return unit.words[lane * width / 4] >> (lane * width % 4 * 8) & (uint32_t)low_bits(8L * width);
}

/* Addresses are aligned to the width. */
INLINE uint64_t load_bits(const char *from, int width) {
    if (width == 4)
        return GLOBAL(const uint32_t, from);
    if (width == 2)
        return GLOBAL(const uint16_t, from);
    return width == 1 ? GLOBAL(const uint8_t, from) : GLOBAL(const uint64_t, from);
}

INLINE struct unit load_unit(const char *from, int width) {
    if (width == MAX_WIDTH)
        return GLOBAL(const struct unit, from);
    return unit_of(load_bits(from, width), 0);
}

INLINE void store_unit(char *to, struct unit unit, int width) {
    switch (width) {
    case 1: GLOBAL(uint8_t, to) = (uint8_t)unit.words[0]; break;
    case 2: GLOBAL(uint16_t, to) = (uint16_t)unit.words[0]; break;
    case 4: GLOBAL(uint32_t, to) = unit.words[0]; break;
    case 8: GLOBAL(uint64_t, to) = half_of(unit, 0); break;
    default: GLOBAL(struct unit, to) = unit; break;
    }
}

INLINE struct unit load_source(const struct source *source, const char *data, int64_t offset,
                               int width) {
    return data ? load_unit(data + offset, width) : source->value;
}

/* Calls `function` with its last argument, the width, as a constant. */
#define WITH_CONSTANT_WIDTH(width, function, ...)                                                  \
    switch (width) {                                                                               \
    case 1: function(__VA_ARGS__, 1); break;                                                       \
    case 2: function(__VA_ARGS__, 2); break;                                                       \
    case 4: function(__VA_ARGS__, 4); break;                                                       \
    case 8: function(__VA_ARGS__, 8); break;                                                       \
    default: function(__VA_ARGS__, 16); break;                                                     \
    }

OUT_OF_LINE struct unit cast_by_parts(struct unit value, opsift_dtype to, opsift_dtype from) {
    struct unit result = unit_of(0, 0);
    convert(&result, to, &value, from);
    return result;
}

/* Real numbers stay in registers. */
INLINE struct unit cast_unit(struct unit value, opsift_dtype to, opsift_dtype from) {
    if (to == from)
        return value;
    if (to == OPSIFT_BOOL || dtype_real(to) != to || dtype_real(from) != from)
        return cast_by_parts(value, to, from);
    const uint64_t bits = half_of(value, 0);
    uint64_t result = 0;
    convert_real(&result, to, &bits, from);
    return unit_of(result, 0);
}

/* Divides `*number` and returns the remainder. The estimate is at most 1 too small. */
INLINE int64_t divide(int64_t *number, struct divisor divisor) {
    const uint64_t estimate = multiply_high((uint64_t)*number, divisor.reciprocal);
    const uint64_t rest = (uint64_t)*number - estimate * divisor.value;
    const bool is_short = rest >= divisor.value;
    *number = (int64_t)(estimate + is_short);
    return (int64_t)(is_short ? rest - divisor.value : rest);
}

/* The byte offsets of the first `operands` operands at a position. */
INLINE void locate(const struct space *space, int64_t position, int64_t *offsets, int operands) {
    UNROLL
    for (int i = 0; i < operands; i++)
        offsets[i] = 0;
    const int last = space->ndim - 1;
    ROLLED
    for (int dim = 0; dim < last; dim++) {
        const int64_t coordinate = divide(&position, space->dims[dim].size);
        UNROLL
        for (int i = 0; i < operands; i++) {
            offsets[i] += coordinate * space->dims[dim].strides[i];
        }
    }
    UNROLL
    for (int i = 0; i < operands; i++)
        offsets[i] += position * space->dims[last].strides[i];
}

INLINE const char *address_at(const struct space *space, int64_t position) {
    int64_t offset;
    locate(space, position, &offset, 1);
    return space->data[0] + offset;
}

INLINE uint64_t warp_running_sum(uint64_t value) {
    UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint64_t earlier = warp_read(value, (LANE - distance) & (WARP - 1));
        value += LANE >= distance ? earlier : 0;
    }
    return value;
}

struct sums {
    uint64_t before, total; /* over the threads before this one, and over the block */
};

/* The whole block calls it. It is a barrier too. */
INLINE struct sums block_sums(uint64_t value) {
    SHARED uint64_t of_warps[LARGEST_BLOCK / WARP];
    const uint64_t running = warp_running_sum(value);
    if (LANE == WARP - 1)
        of_warps[THREAD / WARP] = running;
    sync_block();
    struct sums sums = {running - value, 0};
    for (int warp = 0; warp < THREADS / WARP; warp++) {
        sums.before += warp < THREAD / WARP ? of_warps[warp] : 0;
        sums.total += of_warps[warp];
    }
    sync_block();
    return sums;
}

#endif
