/* A scanned mask: one bit per element, and the number of set bits before each block. What follows
 * the scan reads only this, so it cannot be misled by a mask that changes meanwhile. */
#ifndef OPSIFT_CPU_MASK_BITMAP_H
#define OPSIFT_CPU_MASK_BITMAP_H

#include "cpu/copy/plane.h"

enum { WORD_BITS = 64, BITMAP_BLOCK = 4096, BLOCK_WORDS = BITMAP_BLOCK / WORD_BITS };

struct bitmap {
    int64_t length, blocks;
    uint64_t *words;
    int64_t *before; /* blocks + 1 entries */
};

/* The set positions within one block. */
struct positions {
    int64_t count;
    _Alignas(CACHE_LINE) uint16_t at[BITMAP_BLOCK + VEC_BYTES];
};

/* Room for a bitmap of `length` bits, or NULL. Fill in the words, put the count of each block in
 * before[block + 1], and call finish_bitmap(), which returns the total. */
struct bitmap *make_bitmap(struct call *call, int64_t length) PER_ISA(make_bitmap);
int64_t finish_bitmap(struct bitmap *bitmap) PER_ISA(finish_bitmap);

/* Lists the set bits of up to a block of words, given their number in `positions->count`. */
void list_bits(const uint64_t *words, int64_t word_count, struct positions *positions)
    PER_ISA(list_bits);

void list_positions(const struct bitmap *bitmap, int64_t block, struct positions *positions)
    PER_ISA(list_positions);

/* How many positions to split at a time, so that their coordinates take little room. */
enum { SPLIT_BATCH = 256 };

/* Stores the int64 (start + offset) % size for each offset within a block, and leaves the quotient
 * in its place: one dimension's coordinates, and the carry into the next. */
void split_positions(char *coordinates, uint16_t *offsets, int64_t count, int64_t start,
                     int64_t size) PER_ISA(split_positions);

/* A worker's share of the blocks, balanced for work that grows with the number of set bits. */
struct range share_of_blocks(const struct bitmap *bitmap, int worker, int workers)
    PER_ISA(share_of_blocks);

#endif
