/* Reads a mask of any dtype into a bitmap, or only counts its nonzero elements. Each vector is
 * compared with zero, and the results are packed into words: {0, 7, 0, -1} gives the bits 1 and
 * 3. A strided mask is first copied to a contiguous buffer, a run at a time. */
#include "cpu/copy/plane.h"
#include "cpu/mask/bitmap.h"
#include "cpu/mask/kernels.h"
#include "cpu/tuning/mask.h"

#include <stdatomic.h>

/* A bit for each lane that is not zero. `magnitude` leaves out the sign bits of floats, so that
 * -0.0 counts as zero. */
INLINE uint64_t nonzero_bits(vec v, vec magnitude, int width) {
    return ~mask_bits(vec_equal(v & magnitude, (vec){0}, width), width) &
           low_bits(VEC_BYTES / width);
}

/* Stores a bit for each of `count` contiguous elements, and returns how many are set. */
INLINE int64_t pack_elements(uint64_t *words, const char *data, int64_t count, vec magnitude,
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

int64_t pack_nonzero(uint64_t *words, const char *data, int64_t count, opsift_dtype dtype) {
    const int64_t bits = (int64_t)dtype_magnitude_bits(dtype);
    switch (dtype_width(dtype)) {
    case 1: return pack_elements(words, data, count, vec_splat(-1, 1), 1);
    case 2: return pack_elements(words, data, count, vec_splat(bits, 2), 2);
    case 4: return pack_elements(words, data, count, vec_splat(bits, 4), 4);
    default: return pack_elements(words, data, count, vec_splat(bits, 8), 8);
    }
}

struct mask_reader {
    const struct loop *mask;
    struct bitmap *bitmap; /* NULL if only the total is wanted */
    int workers;
    opsift_dtype dtype; /* as tested: complex128 is too wide for a lane, and is cast to bool */
    char *staging;      /* NULL if the mask is read where it lies */
    int64_t run;        /* elements staged at once, in whole blocks */
    _Atomic int64_t total;
};

static void pack_share(void *argument, int worker) {
    struct mask_reader *const reader = argument;
    const int width = dtype_width(reader->dtype);
    const struct range share =
        share_in_units(reader->mask->count, BITMAP_BLOCK, worker, reader->workers);
    uint64_t discarded[BLOCK_WORDS];
    int64_t total = 0;
    for (int64_t begin = share.begin; begin < share.end; begin += reader->run) {
        const int64_t end = min64(begin + reader->run, share.end);
        char *const data = reader->staging ? reader->staging + worker * reader->run * width
                                           : reader->mask->data[0] + begin * width;
        if (reader->staging)
            read_positions(data, reader->dtype, reader->mask, 0, (struct range){begin, end});
        for (int64_t at = begin; at < end; at += BITMAP_BLOCK) {
            const int64_t found = pack_nonzero(
                reader->bitmap ? reader->bitmap->words + at / WORD_BITS : discarded,
                data + (at - begin) * width, min64(BITMAP_BLOCK, end - at), reader->dtype);
            if (reader->bitmap)
                reader->bitmap->before[at / BITMAP_BLOCK + 1] = found;
            total += found;
        }
    }
    atomic_fetch_add_explicit(&reader->total, total, memory_order_relaxed);
}

static opsift_status fill_bitmap(struct call *call, const struct loop *mask, struct bitmap *bitmap,
                                 int64_t *total) {
    const int width = dtype_width(mask->dtypes[0]);
    const bool is_contiguous = mask->dims[0].strides[0] == width && mask->dims[1].size == 1;
    struct mask_reader reader = {
        .mask = mask,
        .bitmap = bitmap,
        .workers =
            workers_for(call, mask->count * width * (is_contiguous ? 1 : MASK_STRIDED_COST_FACTOR)),
        .dtype = width == MAX_WIDTH ? OPSIFT_BOOL : mask->dtypes[0],
        .run = mask->count};
    if (!is_contiguous || reader.dtype != mask->dtypes[0]) {
        reader.run = min64(MASK_STAGING_BYTES / width, mask->count);
        reader.staging = call_scratch(call, reader.workers * reader.run, width);
        if (!reader.staging)
            return OPSIFT_ERROR_MEMORY;
    }
    run_workers(call, reader.workers, pack_share, &reader);
    *total = reader.total;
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
