/* Elements picked out of a tensor by index tensors: the form that every indexing operator takes. An
 * operator describes the elements in a `struct indexed`, and then reads or writes them.
 *
 * For x[:, index], with x of shape (5, 7) and strides (7, 1), and an index of shape (3):
 *
 *     base     shape (5, 3), strides (7, 0): the start of each row, three times
 *     axes[0]  size 7, and a stride of one element, by which each index is multiplied
 */
#ifndef OPSIFT_OPS_INDEX_INDEXED_H
#define OPSIFT_OPS_INDEX_INDEXED_H

#include "ops/shared/common.h"

struct indexed {
    /* The tensor in the shape of what is picked. Its stride is 0 along the dimensions that come
     * from the indices, which supply the offsets there. */
    struct view base;
    int index_count;
    const struct view *indices[MAX_INDICES]; /* each broadcasts to that shape */
    struct axis axes[MAX_INDICES];
    int dims[MAX_INDICES]; /* for messages */
    bool overlaps_itself;  /* even distinct indices may name the same element */
    bool is_checked;       /* the indices need no further check of their range */
    /* For these two, see `struct indexing`. */
    const struct loop *flattened;
    const struct combination *combination;
};

enum negative_indices { NEGATIVE_IS_ERROR, NEGATIVE_WRAPS };

opsift_status check_index_dtype(const struct call *call, const struct view *index)
    PRIVATE(check_index_dtype);

/* Checks that an `index` of slices is 0-d or 1-D, and fails with OPSIFT_ERROR_INDEX if not. */
opsift_status check_slice_index(const struct call *call, const struct view *index)
    PRIVATE(check_slice_index);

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
void indexed_start(struct indexed *indexed, const struct view *tensor) PRIVATE(indexed_start);

/* Lets `index` choose along `dim` of `tensor`. The caller reshapes `base` to match. */
void indexed_add(struct indexed *indexed, const struct view *index, const struct view *tensor,
                 int dim, enum negative_indices negative) PRIVATE(indexed_add);

/* The slices of `tensor` at a 0-d or 1-D `index`, which is reshaped to broadcast along `dim`. */
void index_slices(struct indexed *indexed, const struct view *tensor, int dim, struct view *index,
                  enum negative_indices negative) PRIVATE(index_slices);

/* An expanded index need only be read once. In `stored`, each expanded dimension has size 1. */
INLINE void without_expansion(struct view *stored, const struct view *index) {
    view_copy(stored, index);
    for (int dim = 0; dim < index->ndim; dim++)
        if (index->strides[dim] == 0)
            stored->shape[dim] = min64(index->shape[dim], 1);
}

opsift_status check_indices(struct call *call, struct indexed *indexed) PRIVATE(check_indices);

/* Checks the indices now if the caller gave `output`, which a failed call must leave untouched.
 * Call it before the output is taken. An output that we create stays hidden until the call
 * succeeds, so then it is enough that the kernel notices a bad index, and a pass over them is
 * saved. */
opsift_status check_indices_if_given(struct call *call, struct indexed *indexed,
                                     const opsift_tensor *output) PRIVATE(check_indices_if_given);

/* Gathers the elements into `out`, which has the shape of `base`. Unless the indices have been
 * checked already, it fails on a bad one, and may have written to `out` by then. */
opsift_status read_indexed(struct call *call, struct indexed *indexed, const struct view *out)
    PRIVATE(read_indexed);

/* Scatters `source`, which broadcasts to `base`. It treats bad indices as read_indexed() does. */
opsift_status write_indexed(struct call *call, struct indexed *indexed, const struct view *source)
    PRIVATE(write_indexed);

#endif
