/* Whether views share memory. */
#ifndef OPSIFT_CORE_OVERLAP_H
#define OPSIFT_CORE_OVERLAP_H

#include "core/view.h"

opsift_overlap find_overlap(const struct view *a, const struct view *b) PRIVATE(find_overlap);

/* Whether two coordinates may name the same element. */
bool overlaps_itself(const struct view *view) PRIVATE(overlaps_itself);

#endif
