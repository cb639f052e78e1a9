/* The strides that PyTorch gives to results. Each `layout_` function sets those of `result`. */
#ifndef OPSIFT_CORE_LAYOUT_H
#define OPSIFT_CORE_LAYOUT_H

#include "core/view.h"

bool is_row_major(const struct view *view) PRIVATE(is_row_major);

/* Whether the strides of a 4-d or 5-d tensor put dimension 1 innermost and the rest in order. */
bool suggests_channels_last(const struct view *view) PRIVATE(suggests_channels_last);

void layout_row_major(struct view *result) PRIVATE(layout_row_major);
void layout_channels_last(struct view *result) PRIVATE(layout_channels_last);

/* Dense, with the dimensions in the order of `like`, which has the same shape. */
void layout_like(struct view *result, const struct view *like) PRIVATE(layout_like);

/* Dense, following the first of the broadcast operands that tells two dimensions apart. */
void layout_following(struct view *result, const struct view *const *operands, int count)
    PRIVATE(layout_following);

#endif
