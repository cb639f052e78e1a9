/* A mask is read once, into a bitmap with a count for each tile. What it picks is then written in
 * order, by consecutive threads. */
#include "cuda/kernels/common.h"

INLINE bool lane_is_nonzero(struct unit unit, int lane, uint64_t magnitude, int width) {
    const uint64_t bits =
        width == MAX_WIDTH ? half_of(unit, 0) | half_of(unit, 1) : lane_of(unit, lane, width);
    return (bits & magnitude) != 0;
}

/* Each thread reads the 32 neighbours of its word. */
INLINE void scan_dense(const struct snapshot_job *job, int64_t tile, uint32_t *word, int width) {
    const int lanes = MAX_WIDTH / width;
    const uint64_t magnitude = dtype_magnitude_bits(job->dtype);
    const char *const data = job->space.data[0] + (tile * MASK_TILE + THREAD * 32) * width;
    UNROLL
    for (int bit = 0; bit < 32; bit += lanes) {
        const struct unit unit = load_unit(data + bit * width, MAX_WIDTH);
        UNROLL
        for (int lane = 0; lane < lanes; lane++) {
            *word |= (uint32_t)lane_is_nonzero(unit, lane, magnitude, width) << (bit + lane);
        }
    }
}

/* The warp reads the elements of each of its words together. */
INLINE uint32_t scan_strided(const struct snapshot_job *job, int64_t tile) {
    const int width = dtype_width(job->dtype);
    const uint64_t magnitude = dtype_magnitude_bits(job->dtype);
    const int64_t first = tile * MASK_TILE + (THREAD - LANE) * 32;
    uint32_t word = 0;
    for (int owner = 0; owner < WARP && first + owner * 32 < job->space.count; owner += BATCH) {
        struct unit units[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const int64_t position = first + (owner + i) * 32 + LANE;
            units[i] = position < job->space.count
                           ? load_unit(address_at(&job->space, position), width)
                           : unit_of(0, 0);
        }
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const uint32_t bits = warp_ballot(lane_is_nonzero(units[i], 0, magnitude, MAX_WIDTH));
            word = LANE == owner + i ? bits : word;
        }
    }
    return word;
}

KERNEL(snapshot_mask, snapshot_job, BLOCK) {
    FOR_EACH_OF_BLOCK (tile, job->bitmap.tiles) {
        uint32_t word = 0;
        if (job->is_dense && (tile + 1) * MASK_TILE <= job->space.count) {
            WITH_CONSTANT_WIDTH(dtype_width(job->dtype), scan_dense, job, tile, &word)
        } else {
            word = scan_strided(job, tile);
        }
        GLOBAL(uint32_t, job->bitmap.words + tile * BLOCK + THREAD) = word;
        const uint64_t count = block_sums((uint64_t)count_ones(word)).total;
        if (THREAD == 0)
            GLOBAL(uint64_t, job->bitmap.starts + tile) = count;
    }
}

/* One block turns the counts of the tiles into their starts. */
KERNEL(sum_tiles, sum_job, LARGEST_BLOCK) {
    int64_t *const starts = job->bitmap.starts;
    const int64_t share = ceil_div(job->bitmap.tiles, THREADS);
    const int64_t begin = THREAD * share, end = min64(begin + share, job->bitmap.tiles);
    uint64_t own = 0;
    for (int64_t tile = begin; tile < end; tile++)
        own += GLOBAL(uint64_t, starts + tile);
    struct sums sums = block_sums(own);
    for (int64_t tile = begin; tile < end; tile++) {
        const uint64_t count = GLOBAL(uint64_t, starts + tile);
        GLOBAL(uint64_t, starts + tile) = sums.before;
        sums.before += count;
    }
    if (THREAD == 0)
        GLOBAL(uint64_t, job->total) = sums.total;
}

/* Lists the positions that are set within a tile, and returns how many there are. */
INLINE int list_picks(const struct bitmap *bitmap, int64_t tile, uint16_t *picks) {
    uint32_t word = GLOBAL(const uint32_t, bitmap->words + tile * BLOCK + THREAD);
    const struct sums sums = block_sums((uint64_t)count_ones(word));
    for (int next = (int)sums.before; word; word &= word - 1)
        picks[next++] = (uint16_t)(THREAD * 32 + lowest_one(word));
    sync_block();
    return (int)sums.total;
}

KERNEL(nonzero, nonzero_job, BLOCK) {
    SHARED uint16_t picks[MASK_TILE];
    FOR_EACH_OF_BLOCK (tile, job->bitmap.tiles) {
        const int64_t start = GLOBAL(const int64_t, job->bitmap.starts + tile);
        const int count = list_picks(&job->bitmap, tile, picks);
        for (int pick = THREAD; pick < count; pick += BLOCK) {
            char *const row = job->out + (start + pick) * job->row_stride;
            int64_t position = tile * MASK_TILE + picks[pick];
            ROLLED
            for (int dim = job->ndim - 1; dim > 0; dim--) {
                GLOBAL(int64_t, row + dim * job->col_stride) = divide(&position, job->shape[dim]);
            }
            GLOBAL(int64_t, row) = position;
        }
    }
}

struct picked_tile {
    const uint16_t *picks;
    int64_t first_item, start, count;
};

/* Loads one unit of one picked item, and finds where it goes. */
INLINE struct unit load_picked(const struct masking_job *job, const struct picked_tile *tile,
                               int64_t step, char **to, int width) {
    int64_t pick = step, within = 0, at[2], item_offset;
    if (job->items_are_inner) {
        within = step / tile->count;
        pick = step - within * tile->count;
    } else if (job->rest.count > 1) {
        within = divide(&pick, job->item_size);
    }
    locate(&job->items, tile->first_item + tile->picks[pick], &item_offset, 1);
    locate(&job->rest, within, at, 2);
    char *const base = job->rest.data[BASE] + item_offset + at[BASE];
    const int64_t dense_offset = (tile->start + pick) * job->dense_stride + at[DENSE];
    *to = job->scatters ? base : job->rest.data[DENSE] + dense_offset;
    return job->scatters ? load_source(&job->dense, job->rest.data[DENSE], dense_offset, width)
                         : load_unit(base, width);
}

INLINE void move_picked(const struct masking_job *job, const struct picked_tile *tile, int64_t part,
                        int width) {
    const int64_t steps = tile->count * job->rest.count;
    for (int64_t first = part * TILE + THREAD; first < steps; first += job->parts * TILE) {
        struct unit units[BATCH];
        char *targets[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (first + i * BLOCK < steps)
                units[i] = load_picked(job, tile, first + i * BLOCK, &targets[i], width);
        }
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (first + i * BLOCK < steps)
                store_unit(targets[i], units[i], width);
        }
    }
}

KERNEL(move_masked, masking_job, BLOCK) {
    SHARED uint16_t picks[MASK_TILE];
    FOR_EACH_OF_BLOCK (task, job->bitmap.tiles * job->parts) {
        const int64_t number = task / job->parts;
        const int64_t start = GLOBAL(const int64_t, job->bitmap.starts + number);
        const struct picked_tile tile = {picks, number * MASK_TILE, start,
                                         list_picks(&job->bitmap, number, picks)};
        move_picked(job, &tile, task - number * job->parts, job->width);
    }
}
