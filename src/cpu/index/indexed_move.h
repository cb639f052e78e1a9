/* One gather or scatter through index tensors, as all of its workers see it. */
#ifndef OPSIFT_CPU_INDEX_INDEXED_MOVE_H
#define OPSIFT_CPU_INDEX_INDEXED_MOVE_H

#include "device.h"

#include <stdatomic.h>

struct indexed_move {
    const struct indexing *indexing;
    bool scatters;
    bool shares_elements;    /* workers fill with one value, and may store to the same element */
    struct range index_span; /* the byte offsets that the indices alone can give */
    struct range total_span; /* those, with the loop's own steps through the base added */
    struct workspace owners; /* for workers that each own a range of the target */
    atomic_bool met_bad_index;
};

INLINE void note_bad_index(struct indexed_move *move) {
    atomic_store_explicit(&move->met_bad_index, true, memory_order_relaxed);
}

#endif
