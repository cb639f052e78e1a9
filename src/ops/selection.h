/* Elements picked out of a tensor by index tensors: the form that every indexing operator takes. */
#ifndef OPSIFT_OPS_SELECTION_H
#define OPSIFT_OPS_SELECTION_H

#include "ops/common.h"

struct selection {
    struct view base; /* in the selection's shape, with stride 0 where the indices do the moving */
    int index_count;
    const struct view *indices[MAX_INDICES]; /* each broadcasts to that shape */
    struct axis axes[MAX_INDICES];
    int dims[MAX_INDICES]; /* for messages */
    bool overlaps_itself;  /* even distinct indices may name the same element */
};

enum negative_indices { NEGATIVE_IS_ERROR, NEGATIVE_WRAPS };

/* Starts with all of `tensor` and no indices. */
void selection_start(struct selection *selection, const struct view *tensor)
    PRIVATE(selection_start);

/* Lets `index` choose along `dim` of `tensor`. The caller reshapes `base` to match. */
void selection_add(struct selection *selection, const struct view *index, const struct view *tensor,
                   int dim, enum negative_indices negative) PRIVATE(selection_add);

/* The slices of `tensor` at a 0-d or 1-D `index`, which is reshaped to broadcast along `dim`. */
void select_slices(struct selection *selection, const struct view *tensor, int dim,
                   struct view *index, enum negative_indices negative) PRIVATE(select_slices);

opsift_status check_indices(struct call *call, const struct selection *selection)
    PRIVATE(check_indices);

/* Stores `source`, which broadcasts to the selection. The indices have been checked. */
opsift_status write_selection(struct call *call, const struct selection *selection,
                              const struct view *source) PRIVATE(write_selection);

#endif
