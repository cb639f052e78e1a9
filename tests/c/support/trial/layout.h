/* Where in memory the elements of a tensor lie. */
#ifndef TESTS_LAYOUT_H
#define TESTS_LAYOUT_H

#include "support/base/choices.h"
#include "support/reference/shape.h"

typedef struct layout {
    int64_t strides[OPSIFT_MAX_DIMS];
    bool omits_strides;  /* row-major, and passed as NULL */
    bool at_upper_guard; /* the data lies next to the guard page above it, not the one below */
    size_t margin;       /* bytes to the guard page; an odd one misaligns the data */
} layout;

layout row_major_layout(shape of);

/* Row-major, but for dimension 1, which is the fastest. */
layout channels_last_layout(shape of);

/* Row-major, or with dimensions permuted, padded and reversed. No two elements share an address. */
layout choose_layout(choices *source, shape of);

/* Now and then makes elements share addresses: it gives a dimension the stride 0, as expand() does,
 * or 1, which makes a sliding window. */
void maybe_overlap_elements(choices *source, shape of, layout *placement);

#endif
