/* Binary search, for a batch of queries in step. It needs no preparation, and each query may have
 * a row of its own.
 *
 * It probes the boundaries that PyTorch's search does: the middle of those that are left, or the
 * upper of two middles. So it ends where that does even in a row that is not sorted. */
#include "cpu/order/search/bisection.h"

INLINE key boundary_at(const struct boundary_search *search, int64_t row_start, int64_t position,
                       bool has_sorter) {
    return has_sorter ? sorted_boundary(search, row_start, position - row_start)
                      : (key)load_signed(search->boundaries + position * KEY_BYTES, KEY_BYTES);
}

static int64_t bisect_one(const struct boundary_search *search, int64_t row_start, key sought) {
    const struct codec codec = codec_for(search->dtype, false);
    int64_t low = 0;
    for (int64_t high = search->length; low < high;) {
        const int64_t middle = (low + high) >> 1;
        const key element = boundary_at(search, row_start, row_start + middle, search->sorter);
        if (key_of(codec, (const char *)&element) < sought)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The steps are separate loops, so that all but the loads can use vectors. A search that has ended
 * probes on until the others have, and its place may be past the row. */
OWN_FRAME void bisect_in_step(const struct boundary_search *given,
                              const int64_t *restrict row_starts,
                              struct queries *restrict queries) {
    const struct boundary_search search = *given;
    const struct codec codec = codec_for(search.dtype, false);
    const int64_t count = queries->count;
    int64_t *const places = queries->places;
    int64_t lengths[SEARCH_BATCH_KEYS]; /* of the intervals, which begin at the places */
    int64_t probes[SEARCH_BATCH_KEYS];
    _Alignas(CACHE_LINE) key middles[SEARCH_BATCH_KEYS + LANES];
    for (int64_t i = 0; i < count; i++) {
        places[i] = 0;
        lengths[i] = search.length;
        probes[i] = row_starts[i] + search.length / 2;
    }
    for (int64_t longest = search.length; longest > 0; longest /= 2) {
        if (search.sorter) {
            for (int64_t i = 0; i < count; i++)
                middles[i] = boundary_at(&search, row_starts[i], probes[i], true);
        } else {
#pragma GCC unroll 8
            for (int64_t i = 0; i < count; i++)
                middles[i] = boundary_at(&search, 0, probes[i], false);
        }
        load_keys(codec, middles, (const char *)middles, count);
        for (int64_t i = 0; i < count; i++) {
            const int64_t goes_up = (middles[i] < queries->keys[i]) & (lengths[i] > 0);
            places[i] += -goes_up & ((lengths[i] >> 1) + 1);
            lengths[i] = (lengths[i] - goes_up) >> 1;
            probes[i] = row_starts[i] + min64(places[i] + (lengths[i] >> 1), search.length - 1);
        }
    }
}

void bisect(const struct boundary_search *search, int64_t first, struct queries *queries) {
    int64_t row_starts[SEARCH_BATCH_KEYS];
    const int64_t count = queries->count, row_values = search->values->count / search->rows;
    for (int64_t i = 0, row = first / row_values; i < count; row++)
        for (const int64_t end = min64((row + 1) * row_values - first, count); i < end; i++)
            row_starts[i] = row * search->length;
    if (count >= SEARCH_IN_STEP_FEWEST_KEYS) {
        bisect_in_step(search, row_starts, queries);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        queries->places[i] = bisect_one(search, row_starts[i], queries->keys[i]);
}
