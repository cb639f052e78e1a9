/* A batch of keys to search for. Every method takes all of a batch through one step before the
 * next, so that their loads overlap and no branch depends on a comparison. */
#ifndef OPSIFT_CPU_ORDER_SEARCH_QUERIES_H
#define OPSIFT_CPU_ORDER_SEARCH_QUERIES_H

#include "cpu/order/keys/keys.h"
#include "cpu/tuning/search.h"

enum { COMPARED_KEYS = SEARCH_COMPARED_VECTORS * LANES };

struct queries {
    int64_t count;
    _Alignas(CACHE_LINE) key keys[SEARCH_BATCH_KEYS + LANES];
    int64_t places[SEARCH_BATCH_KEYS]; /* the answers: how many boundaries are less than each key */
};

/* The elements at a range of a loop's positions as contiguous `dtype`: in place, or in `buffer`. */
INLINE const char *contiguous_elements(const struct loop *loop, opsift_dtype dtype,
                                       struct range range, void *buffer) {
    const int width = dtype_width(dtype);
    if (loop->dtypes[0] == dtype && loop->dims[0].size == loop->count &&
        loop->dims[0].strides[0] == width)
        return loop->data[0] + range.begin * width;
    read_positions(buffer, dtype, loop, 0, range);
    return buffer;
}

/* Makes a batch of the elements at a range of a loop's positions, cast to `dtype`. */
INLINE void load_queries(struct queries *queries, const struct loop *loop, opsift_dtype dtype,
                         struct range range) {
    queries->count = length_of(range);
    load_keys(codec_for(dtype, false), queries->keys,
              contiguous_elements(loop, dtype, range, queries->keys), queries->count);
}

/* Compares each query with each of a list of keys, and counts for it the keys that are less. With
 * `seeks_equal`, it stores instead whether one is equal. `results` has room for a full batch. */
INLINE void compare_all_pairs(const struct queries *queries, const key *keys, int64_t count,
                              bool seeks_equal, unsigned_key *results) {
    for (int64_t first = 0; first < queries->count; first += COMPARED_KEYS) {
        vec sought[SEARCH_COMPARED_VECTORS], found[SEARCH_COMPARED_VECTORS] = {{0}};
#pragma GCC unroll 4
        for (int64_t v = 0; v < SEARCH_COMPARED_VECTORS; v++)
            sought[v] = vec_load(queries->keys + first + v * LANES);
        for (int64_t i = 0; i < count; i++) {
            const vec listed = splat(keys[i]);
#pragma GCC unroll 4
            for (int v = 0; v < SEARCH_COMPARED_VECTORS; v++)
                found[v] = seeks_equal ? vec_select(vec_equal(listed, sought[v], KEY_BYTES),
                                                    splat(1), found[v], KEY_BYTES)
                                       : count_less(found[v], listed, sought[v]);
        }
#pragma GCC unroll 4
        for (int64_t v = 0; v < SEARCH_COMPARED_VECTORS; v++)
            vec_store(results + first + v * LANES, found[v]);
    }
}

#endif
