/* Whether views share memory. */
#ifndef OPSIFT_CORE_OVERLAP_H
#define OPSIFT_CORE_OVERLAP_H

#include "core/view.h"

/* The addresses from the lowest byte of a view to just past its highest. */
struct span {
    uintptr_t begin, end;
};

struct span span_of(const struct view *view) PRIVATE(span_of);

opsift_overlap find_overlap(const struct view *a, const struct view *b) PRIVATE(find_overlap);

/* Whether two coordinates may name the same element. */
bool overlaps_itself(const struct view *view) PRIVATE(overlaps_itself);

#endif
