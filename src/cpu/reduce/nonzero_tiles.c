/* count_nonzero, any and all over any set of dimensions. All three count "hits": nonzero elements,
 * or for `all` zeros. `any` and `all` need only know whether there is one, and stop when they do.
 *
 * A tile is some neighbouring results, whose counts stay in the cache while their elements are
 * read. Workers take tiles. Where there are too few, as when there is one result, the elements of
 * each are cut into parts too, and a second step sums the parts. */
#include "cpu/reduce/counting.h"
#include "cpu/reduce/nonzero_planes.h"
#include "cpu/tuning/count.h"
#include "cpu/tuning/mask.h"

enum { SUMMED_RESULTS = 256 };

struct tiling {
    const struct nonzero_reduction *reduction;
    int dim;             /* of the results, along which a tile lies */
    int64_t size, count; /* the results in a whole tile, and the number of tiles */
    int64_t parts;
    int64_t stretch; /* the elements of each result that are taken at a time */
    int workers, summers;
    uint32_t *hits; /* for each worker, or with several parts for each part of each tile */
    int64_t pitch;  /* from one of those to the next */
    struct workspace staging;
};

struct tile {
    char *input, *out;
    int64_t size;
};

static struct tile tile_at(const struct tiling *tiling, int64_t number) {
    const struct loop *const results = &tiling->reduction->results;
    struct tile tile = {results->data[NONZERO_INPUT], results->data[NONZERO_OUT], tiling->size};
    for (int dim = 0; number > 0; dim++) {
        const struct loop_dim *const along = &results->dims[dim];
        const int64_t step = dim == tiling->dim ? tiling->size : 1;
        const int64_t steps = ceil_div(along->size, step), first = number % steps * step;
        tile.input += first * along->strides[NONZERO_INPUT];
        tile.out += first * along->strides[NONZERO_OUT];
        if (dim == tiling->dim)
            tile.size = min64(step, along->size - first);
        number /= steps;
    }
    return tile;
}

static bool all_have_hits(const uint32_t *hits, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (hits[i] == 0)
            return false;
    return true;
}

/* Counts the hits within `range` of the elements of each result. */
static void count_tile(const struct tiling *tiling, struct tile tile, struct range range,
                       uint32_t *hits, struct room staging) {
    const struct nonzero_reduction *const reduction = tiling->reduction;
    const struct loop *const elements = &reduction->elements;
    const int64_t result_stride = reduction->results.dims[tiling->dim].strides[NONZERO_INPUT];
    memset(hits, 0, (size_t)tile.size * sizeof *hits);
    for (int64_t begin = range.begin; begin < range.end; begin += tiling->stretch) {
        if (reduction->question != COUNT_NONZERO && all_have_hits(hits, tile.size))
            return;
        struct walk walk;
        walk_start(&walk, elements,
                   (struct range){begin, min64(begin + tiling->stretch, range.end)});
        while (walk_next(&walk)) {
            struct plane runs = walk_plane(&walk, 0);
            runs.data = tile.input + (runs.data - elements->data[0]);
            const bool swaps =
                walk.rows > walk.cols && tile.size * walk.cols < COUNT_SMALL_TILE_ELEMENTS;
            if (swaps)
                runs = plane_transposed(runs);
            for (int64_t run = 0; run < (swaps ? walk.cols : walk.rows); run++) {
                const struct plane lines = {plane_at(runs, run, 0).data, result_stride,
                                            runs.col_stride, runs.dtype};
                count_hits(hits, reduction->question, &lines, tile.size,
                           swaps ? walk.rows : walk.cols, staging);
            }
        }
    }
}

/* `width` is that of an entry of `hits`. */
INLINE void store_answers_at(char *restrict out, int64_t stride, const char *restrict hits,
                             int64_t count, bool is_count, bool is_all, int width) {
    for (int64_t i = 0; i < count; i++) {
        const int64_t found = (int64_t)load_unsigned(hits + i * width, width);
        if (is_count)
            store_integer(out + i * stride, found, 8);
        else
            store_integer(out + i * stride, (found != 0) != is_all, 1);
    }
}

INLINE void store_answers(const struct tiling *tiling, char *out, const void *hits, int64_t count,
                          int width) {
    const enum nonzero_question question = tiling->reduction->question;
    const int64_t stride = tiling->reduction->results.dims[tiling->dim].strides[NONZERO_OUT];
    const bool is_count = question == COUNT_NONZERO, is_all = question == ALL_NONZERO;
    if (is_count && stride == 8)
        store_answers_at(out, 8, hits, count, true, false, width);
    else if (!is_count && stride == 1)
        store_answers_at(out, 1, hits, count, false, is_all, width);
    else
        store_answers_at(out, stride, hits, count, is_count, is_all, width);
}

static void count_share(void *argument, int worker) {
    const struct tiling *const tiling = argument;
    const struct range share = share_of(tiling->count * tiling->parts, worker, tiling->workers);
    const int64_t length = tiling->reduction->elements.count;
    const int64_t part_length = ceil_div(length, tiling->parts);
    const struct room staging = room_of(&tiling->staging, worker);
    for (int64_t item = share.begin; item < share.end; item++) {
        const struct tile tile = tile_at(tiling, item % tiling->count);
        const int64_t begin = item / tiling->count * part_length;
        uint32_t *const hits = tiling->hits + (tiling->parts > 1 ? item : worker) * tiling->pitch;
        count_tile(tiling, tile, (struct range){begin, min64(begin + part_length, length)}, hits,
                   staging);
        if (tiling->parts == 1)
            store_answers(tiling, tile.out, hits, tile.size, sizeof *hits);
    }
}

static void sum_share(void *argument, int worker) {
    const struct tiling *const tiling = argument;
    const int64_t stride = tiling->reduction->results.dims[tiling->dim].strides[NONZERO_OUT];
    const int64_t blocks = ceil_div(tiling->size, SUMMED_RESULTS);
    const struct range share = share_of(tiling->count * blocks, worker, tiling->summers);
    for (int64_t item = share.begin; item < share.end; item++) {
        const int64_t number = item / blocks, first = item % blocks * SUMMED_RESULTS;
        const struct tile tile = tile_at(tiling, number);
        const int64_t count = min64(SUMMED_RESULTS, tile.size - first);
        int64_t sums[SUMMED_RESULTS] = {0};
        for (int64_t part = 0; part < tiling->parts; part++) {
            const uint32_t *const hits =
                tiling->hits + (part * tiling->count + number) * tiling->pitch;
            for (int64_t i = 0; i < count; i++)
                sums[i] += hits[first + i];
        }
        if (count > 0)
            store_answers(tiling, tile.out + first * stride, sums, count, sizeof *sums);
    }
}

static void set_tile_size(struct tiling *tiling, int64_t most) {
    const struct loop *const results = &tiling->reduction->results;
    const int64_t along = results->dims[tiling->dim].size;
    tiling->size = min64(along, most);
    tiling->count = results->count / along * ceil_div(along, tiling->size);
}

static void plan_tiles(const struct call *call, struct tiling *tiling) {
    const struct loop *const results = &tiling->reduction->results;
    const struct loop *const elements = &tiling->reduction->elements;
    const int width = dtype_width(elements->dtypes[0]);
    for (int dim = 1; dim < results->ndim; dim++) {
        const int64_t size = results->dims[tiling->dim].size;
        if (size * elements->count < COUNT_SMALL_TILE_ELEMENTS &&
            results->dims[dim].size > COUNT_LONGER_DIM_FACTOR * size)
            tiling->dim = dim;
    }
    set_tile_size(tiling, tiling->dim == 0
                              ? COUNT_TILE_BYTES / width
                              : min64(COUNT_TILE_BYTES / width, COUNT_OUTER_TILE_RESULTS));
    const int64_t stride = results->dims[tiling->dim].strides[NONZERO_INPUT];
    const bool is_strided = stride != width && elements->dims[0].strides[0] != width;
    const int64_t bytes = elements->count * width * (is_strided ? MASK_STRIDED_COST_FACTOR : 1);
    const int workers = workers_for(call, results->count * (bytes + COUNT_RESULT_COST_BYTES));
    const int64_t enough_tiles = (int64_t)THREAD_BALANCED_SHARE_ITEMS * workers;
    /* Each part's counts must fit 32 bits. */
    tiling->parts = ceil_div(elements->count, UINT32_MAX);
    if (tiling->count < enough_tiles && workers > 1) {
        /* Either cut should leave each worker long stretches of memory. */
        const bool has_many_lines =
            results->count >= enough_tiles && abs64(stride) > abs64(elements->dims[0].strides[0]);
        if (!has_many_lines && elements->count >= (int64_t)COUNT_PART_LEAST_ELEMENTS * workers)
            tiling->parts = max64(tiling->parts, workers);
        else
            set_tile_size(tiling, ceil_div(tiling->size, ceil_div(enough_tiles, tiling->count)));
    }
    tiling->workers = (int)min64(workers, tiling->count * tiling->parts);
    const bool is_wide = stride == width && tiling->size * width > COUNT_FOLDED_ROW_BYTES / 2;
    tiling->stretch = is_wide ? COUNT_COLUMN_STRETCH_ELEMENTS : COUNT_ROW_STRETCH_ELEMENTS;
}

opsift_status cpu_reduce_nonzero(struct call *call, const struct nonzero_reduction *reduction) {
    struct tiling tiling = {.reduction = reduction};
    plan_tiles(call, &tiling);
    tiling.pitch = round_up(tiling.size, CACHE_LINE / sizeof *tiling.hits);
    const int64_t tables = tiling.parts > 1 ? tiling.count * tiling.parts : tiling.workers;
    const int64_t tile_bytes =
        tiling.size * reduction->elements.count * dtype_width(reduction->elements.dtypes[0]);
    tiling.staging.bytes = round_up(min64(tile_bytes, COUNT_STAGING_BYTES), CACHE_LINE);
    tiling.staging.memory = call_scratch(call, tiling.workers, tiling.staging.bytes);
    tiling.hits = call_scratch(call, tables * tiling.pitch, sizeof *tiling.hits);
    if (!tiling.staging.memory || !tiling.hits)
        return OPSIFT_ERROR_MEMORY;
    run_workers(call, tiling.workers, count_share, &tiling);
    if (tiling.parts > 1) {
        tiling.summers = workers_for(call, tables * tiling.pitch * (int64_t)sizeof *tiling.hits);
        run_workers(call, tiling.summers, sum_share, &tiling);
    }
    return OPSIFT_OK;
}
