/* The last step of a scatter that accumulates, in place of the stores of a plain one. Each cell
 * takes its values in the order in which they are given. */
#ifndef OPSIFT_CPU_INDEX_COMBINE_H
#define OPSIFT_CPU_INDEX_COMBINE_H

#include "cpu/copy/by_offsets.h"
#include "cpu/index/by_index.h"

struct combining {
    const struct combination *combination;
    bool is_crowded; /* on average, each cell gets many values */
};

/* The counterparts of scatter_by_offsets() and scatter_by_index(). */
void combine_by_offsets(const struct listed_items *items, struct combining combining)
    PER_ISA(combine_by_offsets);
bool combine_by_index(const struct indexed_elements *elements, struct combining combining)
    PER_ISA(combine_by_index);

#endif
