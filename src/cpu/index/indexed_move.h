/* One gather or scatter through index tensors, as all of its workers see it. */
#ifndef OPSIFT_CPU_INDEX_INDEXED_MOVE_H
#define OPSIFT_CPU_INDEX_INDEXED_MOVE_H

#include "cpu/index/combine.h"
#include "device.h"

#include <stdatomic.h>

struct indexed_move {
    struct indexing *indexing;
    bool scatters;
    bool shares_elements;       /* workers fill with one value, and may store to the same element */
    struct range index_span;    /* the byte offsets that the indices alone can give */
    struct range total_span;    /* those, with the loop's own steps through the base added */
    int64_t cost_bytes;         /* the size of a plain copy that would take as long as the move */
    struct combining combining; /* zeroed, unless it is a scatter that accumulates */
    atomic_bool met_bad_index;
};

/* Widens a range of offsets by those of `size` steps of `stride`. */
INLINE void extend_span(struct range *span, int64_t size, int64_t stride) {
    span->begin += min64((size - 1) * stride, 0);
    span->end += max64((size - 1) * stride, 0);
}

INLINE void note_bad_index(struct indexed_move *move) {
    atomic_store_explicit(&move->met_bad_index, true, memory_order_relaxed);
}

#endif
