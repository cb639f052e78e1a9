/* Moves between evenly spaced items and items at listed places, in either direction. */
#ifndef OPSIFT_CPU_KERNELS_MOVE_H
#define OPSIFT_CPU_KERNELS_MOVE_H

#include "cpu/kernels/plane.h"

/* What a core's own cache holds, and what its share of the last one may. */
#define NEAR_BYTES (1 * MIB)
#define CACHED_BYTES (16 * MIB)

/* Item i is row i of `dense`, and row 0 of `base` displaced by offsets[i]. */
struct move {
    struct plane dense, base;
    const int64_t *offsets;
    int64_t count;
    int64_t cols;    /* elements in an item */
    int64_t reach;   /* the bytes that the offsets range over; 0 if no prefetch would help */
    bool is_ordered; /* different items may share elements, so each is stored whole in its turn */
};

void gather_items(const struct move *move) PER_ISA(gather_items);

/* Stores in order, and only the items whose offset is within `owned`. */
void scatter_items(const struct move *move, struct range owned) PER_ISA(scatter_items);

#define ALL_OFFSETS ((struct range){INT64_MIN, INT64_MAX})

/* The commonest case needs no offsets: in each row, contiguous int64 indices choose among
 * elements, for a dense row that is contiguous or a single value. */
struct direct_move {
    struct plane dense, base, index;
    int64_t rows, cols;
    struct axis axis;
    bool is_shared; /* other threads store the same value, perhaps to the same aligned element */
};

/* These return false if an index was out of range; it acts as 0. */
bool gather_directly(const struct direct_move *move) PER_ISA(gather_directly);
bool scatter_directly(const struct direct_move *move) PER_ISA(scatter_directly);

/* Elements are read by scalar loads, since gather instructions are no faster on most processors and
 * far slower on some. Storing four as one leaves room for more cache misses at a time. */
INLINE void gather_four(char *to, const char *base, const int64_t *offsets, int64_t width) {
    typedef uint32_t four_words __attribute__((vector_size(16)));
    typedef uint64_t two_words __attribute__((vector_size(16)));
    uint64_t got[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        if (width <= 8)
            got[i] = load_unsigned(base + offsets[i], (int)width);
        else
            copy_bytes(to + i * width, base + offsets[i], width);
    }
    if (width <= 2) {
        const uint64_t word =
            got[0] | got[1] << 8 * width | got[2] << 16 * width | got[3] << 24 * width;
        store_integer(to, (int64_t)word, 4 * (int)width);
    } else if (width == 4) {
        const four_words words = {got[0], got[1], got[2], got[3]};
        memcpy(to, &words, sizeof words);
    } else if (width == 8) {
        const two_words low = {got[0], got[1]}, high = {got[2], got[3]};
        memcpy(to, &low, sizeof low);
        memcpy(to + sizeof low, &high, sizeof high);
    }
}

enum { ELEMENTS_AHEAD = 128 };

#endif
