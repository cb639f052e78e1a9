/* Finds the nonzero elements of a mask, of any dtype. */
#include "cpu/kernels/bitmap.h"

#include <stdatomic.h>

/* Strided masks are staged in runs long enough to hold many rows of a transposed one. */
#define STAGING_BYTES (256 * KIB)

INLINE uint64_t nonzero_bits(vec v, vec magnitude, int width) {
    return ~mask_bits(vec_equal(v & magnitude, (vec){0}, width), width) &
           low_bits(VEC_BYTES / width);
}

INLINE int64_t scan_elements(uint64_t *words, const char *data, int64_t count, vec magnitude,
                             int width) {
    const int lanes = VEC_BYTES / width;
    int64_t found = 0, done = 0;
    for (; done + WORD_BITS <= count; done += WORD_BITS) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (int bit = 0; bit < WORD_BITS; bit += lanes)
            word |= nonzero_bits(vec_load(data + (done + bit) * width), magnitude, width) << bit;
        *words++ = word;
        found += __builtin_popcountll(word);
    }
    if (done < count) {
        uint64_t word = 0;
        for (int bit = 0; done + bit < count; bit += lanes) {
            const int64_t bytes = min64(lanes, count - done - bit) * width;
            word |=
                nonzero_bits(vec_load_part(data + (done + bit) * width, bytes), magnitude, width)
                << bit;
        }
        *words = word;
        found += __builtin_popcountll(word);
    }
    return found;
}

static int64_t scan_block(uint64_t *words, const char *data, int64_t count, opsift_dtype dtype) {
    const int64_t bits = (int64_t)dtype_magnitude_bits(dtype);
    switch (dtype_width(dtype)) {
    case 1: return scan_elements(words, data, count, vec_splat(-1, 1), 1);
    case 2: return scan_elements(words, data, count, vec_splat(bits, 2), 2);
    case 4: return scan_elements(words, data, count, vec_splat(bits, 4), 4);
    default: return scan_elements(words, data, count, vec_splat(bits, 8), 8);
    }
}

struct scan_job {
    const struct loop *mask;
    struct bitmap *bitmap; /* NULL if only the total is wanted */
    int workers;
    opsift_dtype dtype; /* as scanned */
    char *staging;      /* NULL if the mask is scanned where it lies */
    int64_t run;        /* elements staged at once, in whole blocks */
    _Atomic int64_t total;
};

static void scan_share(void *argument, int worker) {
    struct scan_job *const job = argument;
    const int width = dtype_width(job->dtype);
    const struct range share = share_in_units(job->mask->count, BITMAP_BLOCK, worker, job->workers);
    uint64_t discarded[BLOCK_WORDS];
    int64_t total = 0;
    for (int64_t begin = share.begin; begin < share.end; begin += job->run) {
        const int64_t end = min64(begin + job->run, share.end);
        char *const data = job->staging ? job->staging + worker * job->run * width
                                        : job->mask->data[0] + begin * width;
        if (job->staging)
            read_positions(data, job->dtype, job->mask, 0, (struct range){begin, end});
        for (int64_t at = begin; at < end; at += BITMAP_BLOCK) {
            const int64_t found =
                scan_block(job->bitmap ? job->bitmap->words + at / WORD_BITS : discarded,
                           data + (at - begin) * width, min64(BITMAP_BLOCK, end - at), job->dtype);
            if (job->bitmap)
                job->bitmap->before[at / BITMAP_BLOCK + 1] = found;
            total += found;
        }
    }
    atomic_fetch_add_explicit(&job->total, total, memory_order_relaxed);
}

static opsift_status scan(struct call *call, const struct loop *mask, struct bitmap *bitmap,
                          int64_t *total) {
    const int width = dtype_width(mask->dtypes[0]);
    const bool is_contiguous = mask->dims[0].strides[0] == width && mask->dims[1].size == 1;
    struct scan_job job = {.mask = mask,
                           .bitmap = bitmap,
                           .workers =
                               workers_for(call, mask->count * width * (is_contiguous ? 1 : 4)),
                           .dtype = width == MAX_WIDTH ? OPSIFT_BOOL : mask->dtypes[0],
                           .run = mask->count};
    if (!is_contiguous || job.dtype != mask->dtypes[0]) {
        job.run = min64(STAGING_BYTES / width, mask->count);
        job.staging = call_scratch(call, job.workers * job.run, width);
        if (!job.staging)
            return OPSIFT_ERROR_MEMORY;
    }
    run_workers(call, job.workers, scan_share, &job);
    *total = job.total;
    return OPSIFT_OK;
}

opsift_status cpu_count_nonzero(struct call *call, const struct loop *mask, void *count) {
    int64_t total;
    TRY(scan(call, mask, NULL, &total));
    store_integer(count, total, sizeof total);
    return OPSIFT_OK;
}

opsift_status cpu_scan_mask(struct call *call, const struct loop *mask, struct mask_scan *result) {
    const int64_t blocks = ceil_div(mask->count, BITMAP_BLOCK);
    struct bitmap *const bitmap = call_scratch(call, 1, sizeof *bitmap);
    int64_t *const before = call_scratch(call, blocks + 1, sizeof *before);
    uint64_t *const words = call_scratch(call, ceil_div(mask->count, WORD_BITS), sizeof *words);
    if (!bitmap || !before || !words)
        return OPSIFT_ERROR_MEMORY;
    *bitmap = (struct bitmap){mask->count, blocks, words, before};
    TRY(scan(call, mask, bitmap, &result->count));
    before[0] = 0;
    for (int64_t block = 0; block < blocks; block++)
        before[block + 1] += before[block];
    result->state = bitmap;
    return OPSIFT_OK;
}

/* Three positions are written whether they exist or not, so a sparse word takes no branch. */
static void list_sparse(const uint64_t *words, int64_t word_count, uint16_t *at) {
    const uint64_t top_bit = (uint64_t)1 << (WORD_BITS - 1);
    for (int64_t i = 0; i < word_count; i++) {
        uint64_t word = words[i];
        uint16_t *const end = at + __builtin_popcountll(word);
        do {
#pragma GCC unroll 3
            for (int step = 0; step < 3; step++) {
                *at++ = (uint16_t)(i * WORD_BITS + __builtin_ctzll(word | top_bit));
                word &= word - 1;
            }
        } while (word);
        at = end;
    }
}

static void list_dense(const uint64_t *words, int64_t word_count, uint16_t *at) {
    enum { LANES = VEC_BYTES / 2 };
    vec positions = vec_iota(2);
    for (int64_t i = 0; i < word_count; i++) {
#pragma GCC unroll 8
        for (int bit = 0; bit < WORD_BITS; bit += LANES) {
            at += vec_store_bits(at, positions, words[i] >> bit & low_bits(LANES), 2);
            positions = vec_add(positions, vec_splat(LANES, 2), 2);
        }
    }
}

void list_positions(const struct bitmap *bitmap, int64_t block, struct positions *positions) {
    const uint64_t *const words = bitmap->words + block * BLOCK_WORDS;
    const int64_t word_count =
        min64(BLOCK_WORDS, ceil_div(bitmap->length - block * BITMAP_BLOCK, WORD_BITS));
    positions->count = bitmap->before[block + 1] - bitmap->before[block];
    if (positions->count == 0)
        return;
    if (positions->count * VEC_BYTES < word_count * 64)
        list_sparse(words, word_count, positions->at);
    else
        list_dense(words, word_count, positions->at);
}

/* Listing a block costs about as much as this many of its set elements. */
static int64_t work_before(const struct bitmap *bitmap, int64_t block) {
    return bitmap->before[block] + block * (BITMAP_BLOCK / 8);
}

static int64_t first_block_from(const struct bitmap *bitmap, int64_t work) {
    struct range blocks = {0, bitmap->blocks};
    while (blocks.begin < blocks.end) {
        const int64_t middle = (blocks.begin + blocks.end) / 2;
        if (work_before(bitmap, middle) < work)
            blocks.begin = middle + 1;
        else
            blocks.end = middle;
    }
    return blocks.begin;
}

struct range share_of_blocks(const struct bitmap *bitmap, int worker, int workers) {
    const struct range work = share_of(work_before(bitmap, bitmap->blocks), worker, workers);
    return (struct range){first_block_from(bitmap, work.begin), first_block_from(bitmap, work.end)};
}
