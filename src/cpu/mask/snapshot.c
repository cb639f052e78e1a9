/* Finds the nonzero elements of a mask, of any dtype. */
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"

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

static opsift_status fill_bitmap(struct call *call, const struct loop *mask, struct bitmap *bitmap,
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
    TRY(fill_bitmap(call, mask, NULL, &total));
    store_integer(count, total, sizeof total);
    return OPSIFT_OK;
}

opsift_status cpu_snapshot_mask(struct call *call, const struct loop *mask,
                                struct mask_snapshot *result) {
    struct bitmap *const bitmap = make_bitmap(call, mask->count);
    if (!bitmap)
        return OPSIFT_ERROR_MEMORY;
    TRY(fill_bitmap(call, mask, bitmap, &result->count));
    finish_bitmap(bitmap);
    result->state = bitmap;
    return OPSIFT_OK;
}
