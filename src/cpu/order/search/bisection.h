#ifndef OPSIFT_CPU_ORDER_SEARCH_BISECTION_H
#define OPSIFT_CPU_ORDER_SEARCH_BISECTION_H

#include "cpu/order/search/queries.h"

/* The boundary at `index` in the order of the row that begins at `row_start`. Another thread may
 * have spoiled the sorter since it was checked. */
INLINE key sorted_boundary(const struct boundary_search *search, int64_t row_start, int64_t index) {
    const uint64_t chosen = load_unsigned(search->sorter + (row_start + index) * 8, 8);
    const int64_t place = chosen < (uint64_t)search->length ? (int64_t)chosen : 0;
    return (key)load_signed(search->boundaries + (row_start + place) * KEY_BYTES, KEY_BYTES);
}

/* Sets the places of the queries, which are the search's values from position `first` on. */
void bisect(const struct boundary_search *search, int64_t first, struct queries *queries)
    PER_KEY(bisect);

#endif
