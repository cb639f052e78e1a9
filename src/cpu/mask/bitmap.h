/* A mask as one bit for each element, with a prefix sum of the set bits by blocks (a rank
 * directory). The rank of a set bit is the number of set bits before it, which is its place in a
 * compacted output. So threads can work on different blocks independently.
 *
 * A mask is read once into a bitmap, and all later steps read only that. So they cannot be
 * misled if another thread changes the mask. */
#ifndef OPSIFT_CPU_MASK_BITMAP_H
#define OPSIFT_CPU_MASK_BITMAP_H

#include "cpu/copy/plane.h"

/* Positions within a block must fit 16 bits, and split_positions() needs a block of at most
 * 2^12. */
enum { WORD_BITS = 64, BITMAP_BLOCK = 4096, BLOCK_WORDS = BITMAP_BLOCK / WORD_BITS };

struct bitmap {
    int64_t length, blocks;
    uint64_t *words;
    int64_t *before; /* the number of set bits before each block, and then their total */
};

/* The set positions within one block. */
struct positions {
    int64_t count;
    _Alignas(CACHE_LINE) uint16_t at[BITMAP_BLOCK + VEC_BYTES];
};

/* Stores a bit for each of `count` contiguous elements of up to 8 bytes, and returns how many are
 * nonzero. */
int64_t pack_nonzero(uint64_t *words, const char *data, int64_t count, opsift_dtype dtype)
    PER_ISA(pack_nonzero);

/* Room for a bitmap of `length` bits, or NULL. Fill in the words, put the count of each block in
 * before[block + 1], and call finish_bitmap(), which returns the total. */
struct bitmap *make_bitmap(struct call *call, int64_t length) PER_ISA(make_bitmap);
int64_t finish_bitmap(struct bitmap *bitmap) PER_ISA(finish_bitmap);

/* Lists the set bits of up to a block of words, given their number in `positions->count`. */
void list_bits(const uint64_t *words, int64_t word_count, struct positions *positions)
    PER_ISA(list_bits);

/* Lists the set bits of one block of a finished bitmap. */
void list_positions(const struct bitmap *bitmap, int64_t block, struct positions *positions)
    PER_ISA(list_positions);

/* One step in turning flat positions into coordinates, for a dimension of `size`, with `start`
 * below `size`. For each offset within a block it stores the int64 (start + offset) % size, and
 * replaces the offset by the quotient, which carries into the next dimension. With start 3 and
 * size 5, offset 8 gives the coordinate 1 and becomes 2. */
void split_positions(char *coordinates, uint16_t *offsets, int64_t count, int64_t start,
                     int64_t size) PER_ISA(split_positions);

/* A worker's share of the blocks, balanced for work that grows with the number of set bits. */
struct range share_of_blocks(const struct bitmap *bitmap, int worker, int workers)
    PER_ISA(share_of_blocks);

#endif
