/* Makes bitmaps, and lists the positions of their set bits: the word 0x29 gives 0, 3 and 5. */
#include "cpu/mask/bitmap.h"

#include "cpu/tuning/mask.h"

struct bitmap *make_bitmap(struct call *call, int64_t length) {
    const int64_t blocks = ceil_div(length, BITMAP_BLOCK);
    struct bitmap *const bitmap = call_scratch(call, 1, sizeof *bitmap);
    int64_t *const before = call_scratch(call, blocks + 1, sizeof *before);
    uint64_t *const words = call_scratch(call, ceil_div(length, WORD_BITS), sizeof *words);
    if (!bitmap || !before || !words)
        return NULL;
    *bitmap = (struct bitmap){length, blocks, words, before};
    return bitmap;
}

int64_t finish_bitmap(struct bitmap *bitmap) {
    bitmap->before[0] = 0;
    for (int64_t block = 0; block < bitmap->blocks; block++)
        bitmap->before[block + 1] += bitmap->before[block];
    return bitmap->before[bitmap->blocks];
}

/* Takes the lowest set bit again and again. A few positions are written whether they exist or
 * not, so that a sparse word takes no unpredictable branch; the next word overwrites the extra
 * ones. `top_bit` keeps the count of zeros defined for an empty word. */
static void list_sparse(const uint64_t *words, int64_t word_count, uint16_t *at) {
    const uint64_t top_bit = (uint64_t)1 << (WORD_BITS - 1);
    for (int64_t i = 0; i < word_count; i++) {
        uint64_t word = words[i];
        uint16_t *const end = at + __builtin_popcountll(word);
        do {
#pragma GCC unroll MASK_SPARSE_STEP_POSITIONS
            for (int step = 0; step < MASK_SPARSE_STEP_POSITIONS; step++) {
                *at++ = (uint16_t)(i * WORD_BITS + __builtin_ctzll(word | top_bit));
                word &= word - 1;
            }
        } while (word);
        at = end;
    }
}

/* Compresses a vector of consecutive positions by the bits of the mask. */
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

void list_bits(const uint64_t *words, int64_t word_count, struct positions *positions) {
    if (positions->count == 0)
        return;
    if (positions->count * VEC_BYTES < word_count * WORD_BITS)
        list_sparse(words, word_count, positions->at);
    else
        list_dense(words, word_count, positions->at);
}

void list_positions(const struct bitmap *bitmap, int64_t block, struct positions *positions) {
    positions->count = bitmap->before[block + 1] - bitmap->before[block];
    list_bits(bitmap->words + block * BLOCK_WORDS,
              min64(BLOCK_WORDS, ceil_div(bitmap->length - block * BITMAP_BLOCK, WORD_BITS)),
              positions);
}

/* Positions within a block are small, so no integer division is needed. In a dimension longer
 * than a block the quotient is 0 or 1, and in a shorter one a float can find it. */
void split_positions(char *restrict coordinates, uint16_t *restrict offsets, int64_t count,
                     int64_t start, int64_t size) {
    if (size > BITMAP_BLOCK) {
        const uint16_t until_carry = (uint16_t)min64(size - start, BITMAP_BLOCK);
        for (int64_t i = 0; i < count; i++) {
            const bool carries = offsets[i] >= until_carry;
            store_integer(coordinates + i * 8, start + offsets[i] - (carries ? size : 0), 8);
            offsets[i] = carries;
        }
        return;
    }
    /* This is exact: the dividend is below 2^13, and adding 0.5 keeps the true quotient further
     * from a whole number than rounding can move it. */
    const float reciprocal = 1.0F / (float)size;
    for (int64_t i = 0; i < count; i++) {
        const int32_t position = (int32_t)start + offsets[i];
        const int32_t quotient = (int32_t)(((float)position + 0.5F) * reciprocal);
        store_integer(coordinates + i * 8, position - quotient * (int32_t)size, 8);
        offsets[i] = (uint16_t)quotient;
    }
}

/* The work in all blocks before `block`, counted in set elements. */
static int64_t work_before(const struct bitmap *bitmap, int64_t block) {
    return bitmap->before[block] + block * MASK_BLOCK_COST_ELEMENTS;
}

/* A binary search for the first block that has at least `work` before it. */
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
