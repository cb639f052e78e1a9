/* What goes between the brackets of x[...], brought into one of two simple forms. */
#ifndef OPSIFT_OPS_INDEX_SUBSCRIPT_H
#define OPSIFT_OPS_INDEX_SUBSCRIPT_H

#include "ops/index/indexed.h"

/* Either one mask, or `count` integer indices, over neighbouring dimensions of `tensor` from `dim`
 * on. To bring it into that form, `tensor` is a view of the caller's tensor whose dimensions may
 * have been moved, merged or dropped. */
struct subscript {
    struct view tensor;
    struct view indices[MAX_INDICES];
    int given_dims[MAX_INDICES]; /* the caller's number for each index's dimension, for messages */
    int dim, count;
    bool is_mask;
};

/* Beside another tensor, a mask always becomes the coordinates of its true elements. */
enum lone_mask { LONE_MASK_STAYS, LONE_MASK_EXPANDS };

/* Takes the arguments of opsift_index(). */
opsift_status take_subscript(struct call *call, struct subscript *subscript, const char *name,
                             const opsift_tensor *tensor, int dim, const opsift_tensor *entries,
                             int count, enum lone_mask lone_mask) PRIVATE(take_subscript);

/* The elements that a subscript of integer indices picks. */
opsift_status index_by_subscript(const struct call *call, struct subscript *subscript,
                                 struct indexed *indexed) PRIVATE(index_by_subscript);

/* Gives `index` trailing dimensions of size 1, so that it broadcasts against what follows it. */
INLINE void align_index(struct view *index, int trailing) {
    for (int i = 0; i < trailing; i++)
        view_append(index, 1, 0);
}

#endif
