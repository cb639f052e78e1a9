/* where, and with a constant condition also copy, cast and fill. */
#include "cuda/kernels/common.h"

INLINE struct unit repeated(struct unit element, int width) {
    if (width == MAX_WIDTH)
        return element;
    const uint64_t half = half_of(element, 0) * (UINT64_MAX / low_bits(8L * width));
    return unit_of(half, half);
}

INLINE struct unit load_lanes(const struct source *source, const char *data, int64_t offset,
                              int width, int lanes) {
    if (lanes > 1 && data && source->repeats)
        return repeated(load_unit(data + offset, width), width);
    return load_source(source, data, offset, width * lanes);
}

/* `condition` has a byte for each lane. */
INLINE struct unit blend(struct unit condition, struct unit a, struct unit b, int width) {
    UNROLL
    for (int word = 0; word < 4; word++) {
        uint32_t mask = 0;
        UNROLL
        for (int byte = 0; byte < 4; byte += width) {
            if (lane_of(condition, (4 * word + byte) / width, 1))
                mask |= (uint32_t)low_bits(8L * width) << 8 * byte;
        }
        a.words[word] = (a.words[word] & mask) | (b.words[word] & ~mask);
    }
    return a;
}

INLINE void map_tile(const struct map_job *job, int64_t tile, bool has_lanes, int width) {
    const struct space *const space = &job->space;
    const int lanes = has_lanes ? MAX_WIDTH / width : 1;
    struct unit conditions[BATCH], as[BATCH], bs[BATCH];
    int64_t targets[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        const int64_t position = tile * TILE + i * BLOCK + THREAD;
        if (position >= space->count)
            break;
        int64_t at[MAP_OPERANDS];
        locate(space, position, at, MAP_OPERANDS);
        targets[i] = at[MAP_OUT];
        conditions[i] =
            load_lanes(&job->condition, space->data[MAP_CONDITION], at[MAP_CONDITION], 1, lanes);
        as[i] = load_lanes(&job->if_true, space->data[MAP_TRUE], at[MAP_TRUE], width, lanes);
        bs[i] = load_lanes(&job->if_false, space->data[MAP_FALSE], at[MAP_FALSE], width, lanes);
    }
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        if (tile * TILE + i * BLOCK + THREAD >= space->count)
            break;
        store_unit(space->data[MAP_OUT] + targets[i], blend(conditions[i], as[i], bs[i], width),
                   width * lanes);
    }
}

KERNEL(map_units, map_job, BLOCK) {
    FOR_EACH_OF_BLOCK (tile, ceil_div(job->space.count, TILE)) {
        WITH_CONSTANT_WIDTH(dtype_width(job->dtype), map_tile, job, tile, true)
    }
}

KERNEL(map_elements, map_job, BLOCK) {
    FOR_EACH_OF_BLOCK (tile, ceil_div(job->space.count, TILE)) {
        WITH_CONSTANT_WIDTH(dtype_width(job->dtype), map_tile, job, tile, false)
    }
}

KERNEL(map_casting, map_job, BLOCK) {
    const struct space *const space = &job->space;
    for (int64_t position = BLOCK_INDEX * BLOCK + THREAD; position < space->count;
         position += BLOCKS * BLOCK) {
        int64_t at[MAP_OPERANDS];
        locate(space, position, at, MAP_OPERANDS);
        const bool is_true = lane_of(
            load_source(&job->condition, space->data[MAP_CONDITION], at[MAP_CONDITION], 1), 0, 1);
        const struct source *const chosen = is_true ? &job->if_true : &job->if_false;
        const struct unit value =
            load_source(chosen, space->data[is_true ? MAP_TRUE : MAP_FALSE],
                        is_true ? at[MAP_TRUE] : at[MAP_FALSE], dtype_width(chosen->dtype));
        store_unit(space->data[MAP_OUT] + at[MAP_OUT], cast_unit(value, job->dtype, chosen->dtype),
                   dtype_width(job->dtype));
    }
}
