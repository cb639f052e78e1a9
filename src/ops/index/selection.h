/* Elements picked out of a tensor by index tensors: the form that every indexing operator takes. */
#ifndef OPSIFT_OPS_INDEX_SELECTION_H
#define OPSIFT_OPS_INDEX_SELECTION_H

#include "ops/shared/common.h"

struct selection {
    struct view base; /* in the selection's shape, with stride 0 where the indices do the moving */
    int index_count;
    const struct view *indices[MAX_INDICES]; /* each broadcasts to that shape */
    struct axis axes[MAX_INDICES];
    int dims[MAX_INDICES]; /* for messages */
    bool overlaps_itself;  /* even distinct indices may name the same element */
    bool is_checked;
    const struct loop *flattened; /* as in an indexing */
};

enum negative_indices { NEGATIVE_IS_ERROR, NEGATIVE_WRAPS };

opsift_status check_index_dtype(const struct call *call, const struct view *index)
    PRIVATE(check_index_dtype);

/* Fails with the message for an `index` that is out of range. */
opsift_status refuse_index(const struct call *call, int64_t index, int dim, int64_t size)
    PRIVATE(refuse_index);

/* Takes what is to be stored: a number within the range of `dtype`, or a tensor of that dtype. */
opsift_status take_source(struct call *call, const char *name, const opsift_tensor *tensor,
                          opsift_dtype dtype, struct value *source) PRIVATE(take_source);

/* Checks that the device can store `source` through indices that may repeat. */
opsift_status check_scatterable(const struct call *call, const struct view *source)
    PRIVATE(check_scatterable);

/* Starts with all of `tensor` and no indices. */
void selection_start(struct selection *selection, const struct view *tensor)
    PRIVATE(selection_start);

/* Lets `index` choose along `dim` of `tensor`. The caller reshapes `base` to match. */
void selection_add(struct selection *selection, const struct view *index, const struct view *tensor,
                   int dim, enum negative_indices negative) PRIVATE(selection_add);

/* The slices of `tensor` at a 0-d or 1-D `index`, which is reshaped to broadcast along `dim`. */
void select_slices(struct selection *selection, const struct view *tensor, int dim,
                   struct view *index, enum negative_indices negative) PRIVATE(select_slices);

opsift_status check_indices(struct call *call, struct selection *selection) PRIVATE(check_indices);

/* Call it before the output is taken. One that is not given is still hidden from the caller, and
 * the move itself can find a bad index. */
opsift_status check_indices_for(struct call *call, struct selection *selection,
                                const opsift_tensor *output) PRIVATE(check_indices_for);

/* Copies the selection to `out`, which has its shape. Indices that are not checked yet will be. */
opsift_status read_selection(struct call *call, struct selection *selection, const struct view *out)
    PRIVATE(read_selection);

/* Stores `source`, which broadcasts to the selection. The same holds of the indices. */
opsift_status write_selection(struct call *call, struct selection *selection,
                              const struct view *source) PRIVATE(write_selection);

#endif
