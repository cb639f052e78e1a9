/* Run-length decoding, and one-hot encoding.
 *
 * A survey of the counts leaves the place in the output at which each block of them begins. So the
 * output can be divided evenly among workers, however uneven the counts. Another thread may change
 * the counts after the survey, so a worker trusts only the bounds of its own share. */
#include "cpu/index/repeat.h"

#include "cpu/copy/rows.h"
#include "cpu/runtime/parallel.h"
#include "cpu/tuning/repeat.h"

/* ---- The survey ------------------------------------------------------------------------------ */

struct block {
    int64_t lowest, highest;
    int64_t start; /* the sum of the counts before it; at first, of its own */
};

static int64_t block_count(const struct survey *survey) {
    return ceil_div(survey->length, SURVEY_BLOCK_COUNTS);
}

INLINE struct block survey_block(const char *data, int width, int64_t count) {
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t value = load_signed(data + i * width, width);
        lowest = min64(lowest, value);
        highest = max64(highest, value);
        sum += (uint64_t)value;
    }
    const bool may_have_wrapped = lowest < 0 || highest >= TOO_LARGE_TOTAL;
    return (struct block){lowest, highest, may_have_wrapped ? TOO_LARGE_TOTAL : (int64_t)sum};
}

struct surveying {
    const struct survey *survey;
    int workers;
};

static void survey_share(void *argument, int worker) {
    const struct surveying *const surveying = argument;
    const struct survey *const survey = surveying->survey;
    struct block *const blocks = survey->state;
    const struct range share = share_of(block_count(survey), worker, surveying->workers);
    for (int64_t block = share.begin; block < share.end; block++) {
        const int64_t first = block * SURVEY_BLOCK_COUNTS;
        const int64_t count = min64(SURVEY_BLOCK_COUNTS, survey->length - first);
        blocks[block] = survey->width == 8 ? survey_block(survey->data + first * 8, 8, count)
                                           : survey_block(survey->data + first * 4, 4, count);
    }
}

opsift_status cpu_survey(struct call *call, struct survey *survey) {
    struct block *const blocks = call_scratch(call, block_count(survey), sizeof *blocks);
    if (!blocks)
        return OPSIFT_ERROR_MEMORY;
    survey->state = blocks;
    struct surveying surveying = {survey, workers_for(call, survey->length * survey->width)};
    run_workers(call, surveying.workers, survey_share, &surveying);
    survey->lowest = INT64_MAX;
    survey->highest = INT64_MIN;
    survey->total = 0;
    for (struct block *block = blocks; block < blocks + block_count(survey); block++) {
        const int64_t sum = block->start;
        block->start = survey->total;
        survey->lowest = min64(survey->lowest, block->lowest);
        survey->highest = max64(survey->highest, block->highest);
        survey->total = min64(survey->total + sum, TOO_LARGE_TOTAL);
    }
    return OPSIFT_OK;
}

/* ---- Repeating ------------------------------------------------------------------------------- */

INLINE int64_t count_at(const struct survey *counts, int64_t i) {
    const int64_t count = counts->width == 8 ? load_signed(counts->data + i * 8, 8)
                                             : load_signed(counts->data + i * 4, 4);
    return clamp64(count, 0, counts->total);
}

/* A place in a row of the output: within the run of item `index`, after `done` of its copies. */
struct cursor {
    int64_t index, done;
};

static struct cursor cursor_at(const struct survey *counts, int64_t place) {
    const struct block *const blocks = counts->state;
    int64_t low = 0;
    for (int64_t high = block_count(counts); high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(blocks[middle].start <= place ? &low : &high) = middle;
    }
    struct cursor at = {low * SURVEY_BLOCK_COUNTS, place - blocks[low].start};
    for (; at.index < counts->length - 1; at.index++) {
        const int64_t count = count_at(counts, at.index);
        if (count > at.done)
            break;
        at.done -= count;
    }
    return at;
}

/* How much to store at the start of each run, whatever its length: enough for most runs. Stores
 * that the next run overwrites cost less than a mispredicted branch. */
static int64_t blind_bytes_for(const struct survey *counts, int64_t item_bytes) {
    const int64_t mean = ceil_div(counts->total, counts->length);
    const int64_t bytes = min64(counts->highest, REPEAT_BLIND_MEAN_RUNS * mean) * item_bytes;
    return bytes <= MAX_WIDTH ? MAX_WIDTH : bytes <= VEC_BYTES ? VEC_BYTES : 2 * VEC_BYTES;
}

/* Fills `bytes`, and perhaps some more, but no more than `room`. */
INLINE void fill_generously(char *to, vec pattern, int64_t bytes, int64_t blind_bytes,
                            int64_t room) {
    if (UNLIKELY(bytes > blind_bytes || room < blind_bytes)) {
        fill_run(to, pattern, bytes);
    } else if (blind_bytes == MAX_WIDTH) {
        memcpy(to, &pattern, MAX_WIDTH);
    } else {
        vec_store(to, pattern);
        if (blind_bytes > VEC_BYTES)
            vec_store(to + VEC_BYTES, pattern);
    }
}

/* The same for `copies` of an item that is no element, with room for `most` of them. */
INLINE void copy_generously(char *to, const char *item, int64_t bytes, int64_t copies,
                            int64_t most) {
    if (bytes > VEC_BYTES || (most - copies - REPEAT_BLIND_COPIES) * bytes < VEC_BYTES) {
        for (int64_t copy = 0; copy < copies; copy++)
            copy_run(to + copy * bytes, item, bytes);
        return;
    }
    const vec loaded = vec_load_part(item, bytes);
    int64_t done = 0;
    do {
#pragma GCC unroll 8
        for (int64_t copy = done; copy < done + REPEAT_BLIND_COPIES; copy++)
            if (bytes <= MAX_WIDTH)
                memcpy(to + copy * bytes, &loaded, MAX_WIDTH);
            else
                vec_store(to + copy * bytes, loaded);
        done += REPEAT_BLIND_COPIES;
    } while (done < copies);
}

/* Stores a range of the output's items. `width` is that of an item, or 0 if no element has it. */
INLINE void repeat_items(const struct repetition *repetition, struct range range, int width) {
    const struct survey counts = *repetition->counts;
    const char *const items = repetition->items;
    const int64_t bytes = width ? width : repetition->item_bytes;
    const int64_t item_count = repetition->rows * counts.length;
    const int64_t blind_bytes = blind_bytes_for(&counts, bytes);
    struct cursor at = cursor_at(&counts, range.begin % counts.total);
    char *to = repetition->out + range.begin * bytes;
    int64_t wanted = length_of(range);
    for (int64_t item = range.begin / counts.total * counts.length + at.index;
         item < item_count && wanted > 0; item++) {
        const int64_t copies = clamp64(count_at(&counts, at.index) - at.done, 0, wanted);
        if (width) {
            const vec pattern =
                items ? vec_repeat(items + item * bytes, width) : vec_splat(item, width);
            fill_generously(to, pattern, copies * bytes, blind_bytes, wanted * bytes);
        } else {
            copy_generously(to, items + item * bytes, bytes, copies, wanted);
        }
        to += copies * bytes;
        wanted -= copies;
        at = (struct cursor){at.index + 1 < counts.length ? at.index + 1 : 0, 0};
    }
}

struct repeating {
    const struct repetition *repetition;
    int workers;
};

static void repeat_share(void *argument, int worker) {
    const struct repeating *const repeating = argument;
    const struct repetition *const repetition = repeating->repetition;
    const struct range share =
        share_of(repetition->rows * repetition->counts->total, worker, repeating->workers);
    switch (repetition->item_bytes) {
    case 1: repeat_items(repetition, share, 1); break;
    case 2: repeat_items(repetition, share, 2); break;
    case 4: repeat_items(repetition, share, 4); break;
    case 8: repeat_items(repetition, share, 8); break;
    case 16: repeat_items(repetition, share, 16); break;
    default: repeat_items(repetition, share, 0); break;
    }
}

opsift_status cpu_repeat(struct call *call, const struct repetition *repetition) {
    const struct survey *const counts = repetition->counts;
    const int64_t row_cost =
        counts->total * repetition->item_bytes + counts->length * REPEAT_RUN_COST_BYTES;
    struct repeating repeating = {repetition, workers_for(call, repetition->rows * row_cost)};
    run_workers(call, repeating.workers, repeat_share, &repeating);
    return OPSIFT_OK;
}

/* ---- One-hot --------------------------------------------------------------------------------- */

struct encoding {
    const struct survey *labels;
    int64_t classes;
    char *out;
    int workers;
};

/* A share may begin and end within a row, since a few rows can be the whole of a large output. */
static void encode_share(void *argument, int worker) {
    const struct encoding encoding = *(const struct encoding *)argument;
    const char *const labels = encoding.labels->data;
    const int64_t classes = encoding.classes;
    const struct range share =
        share_of(encoding.labels->length * classes, worker, encoding.workers);
    for (int64_t begin = share.begin; begin < share.end; begin += ONE_HOT_BLOCK_BYTES / 8) {
        const int64_t end = min64(begin + ONE_HOT_BLOCK_BYTES / 8, share.end);
        memset(encoding.out + begin * 8, 0, (size_t)(end - begin) * 8);
        for (int64_t row = begin / classes; row * classes < end; row++) {
            const uint64_t hot = (uint64_t)(row * classes) + load_unsigned(labels + row * 8, 8);
            if (hot - (uint64_t)begin < (uint64_t)(end - begin))
                store_integer(encoding.out + hot * 8, 1, 8);
        }
    }
}

opsift_status cpu_one_hot(struct call *call, const struct survey *labels, int64_t classes,
                          char *out) {
    struct encoding encoding = {labels, classes, out,
                                workers_for(call, labels->length * classes * 8)};
    run_workers(call, encoding.workers, encode_share, &encoding);
    return OPSIFT_OK;
}
