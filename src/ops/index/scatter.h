/* The steps of scatter that follow the check of its arguments, for operators that are a scatter in
 * another form. Both check the range of the indices before they write anything that the caller can
 * see. */
#ifndef OPSIFT_OPS_INDEX_SCATTER_H
#define OPSIFT_OPS_INDEX_SCATTER_H

#include "ops/index/indexed.h"

/* Arguments that have been taken, and whose dtypes and shapes suit opsift_scatter(). */
struct scatter {
    struct view input, index;
    struct value source;
    int dim;
};

/* Takes a row-major output, which may be the input, and scatters over a copy of the input there. */
opsift_status scatter_to_output(struct call *call, struct scatter *scatter,
                                opsift_tensor *out_tensor) PRIVATE(scatter_to_output);

/* Scatters over the input itself. */
opsift_status scatter_to_input(struct call *call, struct scatter *scatter)
    PRIVATE(scatter_to_input);

#endif
