/* The steps of scatter and index_copy, for operators that are a scatter in another form. */
#ifndef OPSIFT_OPS_INDEX_SCATTER_H
#define OPSIFT_OPS_INDEX_SCATTER_H

#include "ops/index/indexed.h"

/* Arguments that have been taken, and whose dtypes and shapes suit opsift_scatter(). */
struct scatter {
    struct view input, index;
    struct value source;
    int dim;
};

/* Takes the arguments of opsift_scatter(). `name` is that of the input. */
opsift_status take_scatter(struct call *call, struct scatter *scatter, const char *name,
                           const opsift_tensor *input, int dim, const opsift_tensor *index,
                           const opsift_tensor *source) PRIVATE(take_scatter);

/* A scatter of whole slices, whose index is expanded to the shape of the source. */
struct slice_scatter {
    struct view index; /* as it was given */
    struct scatter scatter;
};

/* Takes the arguments of opsift_index_copy(), but lets the index be int32 too. */
opsift_status take_slice_scatter(struct call *call, struct slice_scatter *slices, const char *name,
                                 const opsift_tensor *input, int dim, const opsift_tensor *index,
                                 const opsift_tensor *source) PRIVATE(take_slice_scatter);

opsift_status check_scatter_indices(struct call *call, const struct scatter *scatter)
    PRIVATE(check_scatter_indices);

/* Gives `view` the shape of an `index` that has at least one dimension. */
void crop_to(struct view *view, const struct view *index) PRIVATE(crop_to);

/* The elements of `tensor` that `index` picks along `dim`. A 0-d view of either becomes 1-D. */
void index_elements(struct indexed *indexed, struct view *tensor, int dim, struct view *index)
    PRIVATE(index_elements);

/* Takes a row-major output, which may be the input, and scatters over a copy of the input there.
 * Like the next, it checks the indices before it writes anything that the caller can see. */
opsift_status scatter_to_output(struct call *call, struct scatter *scatter,
                                opsift_tensor *out_tensor) PRIVATE(scatter_to_output);

/* Scatters over the input itself. */
opsift_status scatter_to_input(struct call *call, struct scatter *scatter)
    PRIVATE(scatter_to_input);

#endif
