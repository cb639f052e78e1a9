#include "ops/index/subscript.h"

#include "ops/mask/mask.h"

/* Which dimension of the tensor the next entry of the subscript applies to. */
struct cursor {
    const opsift_tensor *given; /* the tensor as the caller has it */
    int given_dim;              /* that dimension, as the caller numbers it */
    int dim; /* the same in `subscript->tensor`, whose dimensions get rearranged */
};

/* A zeroed entry stands for `:`. */
static bool is_colon(const opsift_tensor *entry) {
    return !entry->dtype && !entry->data && entry->ndim == 0;
}

/* The dimension of the result at which those of the indices start. As in NumPy and PyTorch, they
 * replace the indexed dimensions, as in x[:, i, j]. But if a colon separates two indices, as in
 * x[:, i, :, j], they come first. */
static int place_of_indices(int dim, const opsift_tensor *entries, int count) {
    int first = 0, end = count;
    while (first < end && is_colon(&entries[first]))
        first++;
    while (first < end && is_colon(&entries[end - 1]))
        end--;
    for (int i = first; i < end; i++)
        if (is_colon(&entries[i]))
            return 0;
    return dim + first;
}

/* Whether entry `i` is the only one that is neither a colon nor a number. */
static bool stands_alone(const opsift_tensor *entries, int count, int i) {
    for (int other = 0; other < count; other++)
        if (other != i && !is_colon(&entries[other]) && !entries[other].is_number)
            return false;
    return true;
}

static opsift_status check_dims_remain(const struct call *call, const struct subscript *subscript,
                                       const struct cursor *cursor, int wanted) {
    if (cursor->given_dim + wanted > cursor->given->ndim)
        return FAIL(call, INDEX, "%d dimensions are indexed, but %s has shape %s",
                    cursor->given_dim + wanted, subscript->tensor.name, SHAPE_OF(cursor->given));
    return OPSIFT_OK;
}

static opsift_status check_room(const struct call *call, const struct subscript *subscript,
                                int more_indices) {
    if (subscript->count + more_indices > MAX_INDICES)
        return FAIL(call, UNSUPPORTED, "more than %d indices", MAX_INDICES);
    return OPSIFT_OK;
}

/* Moves the next `count` dimensions to just behind those that are indexed already. */
static void bring_forward(struct subscript *subscript, struct cursor *cursor, int count) {
    for (int i = 0; i < count; i++, cursor->given_dim++)
        view_move_dim(&subscript->tensor, cursor->dim++, subscript->dim + subscript->count + i);
}

/* A number needs no kernel: it picks one slice, and that is a view. */
OWN_FRAME opsift_status take_number(const struct call *call, struct subscript *subscript,
                                    struct cursor *cursor, const opsift_tensor *entry) {
    struct view number;
    TRY(call_view(call, "index", entry, &number));
    TRY(check_index_dtype(call, &number));
    if (!is_host(number.device))
        return FAIL(call, DEVICE, "an index that is a number must be on the CPU");
    TRY(check_dims_remain(call, subscript, cursor, 1));
    const int64_t index = load_signed(number.data, view_width(&number));
    const int64_t size = subscript->tensor.shape[cursor->dim];
    if (index < -size || index >= size)
        return refuse_index(call, index, cursor->given_dim, size);
    view_narrow(&subscript->tensor, cursor->dim, index < 0 ? index + size : index, 1);
    view_remove(&subscript->tensor, cursor->dim);
    cursor->given_dim++;
    return OPSIFT_OK;
}

/* Merges the dimensions that `mask` covers from `dim` on into one, if a single stride can walk
 * them. Then the mask expands to one index vector, and not to one for each dimension. */
static void merge_masked_dims(struct view *tensor, int dim, struct view *mask) {
    int64_t stride;
    if (!view_flat_stride(tensor, dim, dim + mask->ndim, &stride))
        return;
    tensor->shape[dim] = mask->shape[0] = view_count(mask);
    tensor->strides[dim] = stride;
    for (; mask->ndim > 1; mask->ndim--)
        view_remove(tensor, dim + 1);
}

/* Replaces the mask that is next among the indices by the coordinates of its true elements. */
OWN_FRAME opsift_status expand_mask(struct call *call, struct subscript *subscript,
                                    struct cursor *cursor) {
    struct view *const mask = &subscript->indices[subscript->count];
    const int first_given_dim = cursor->given_dim - mask->ndim;
    struct mask_snapshot snapshot;
    TRY(snapshot_mask_view(call, mask, &snapshot));
    cursor->dim -= mask->ndim;
    merge_masked_dims(&subscript->tensor, subscript->dim + subscript->count, mask);
    cursor->dim += mask->ndim;

    const int columns = mask->ndim;
    TRY(check_room(call, subscript, columns));
    int64_t *const coordinates =
        call_scratch(call, snapshot.count, columns * (int64_t)sizeof(int64_t));
    if (!coordinates)
        return OPSIFT_ERROR_MEMORY;
    const struct plane matrix = {(char *)coordinates, sizeof(int64_t),
                                 snapshot.count * (int64_t)sizeof(int64_t), OPSIFT_INT64};
    if (snapshot.count > 0)
        TRY(kernels_for(call)->nonzero(call, &snapshot, mask, &matrix));
    for (int i = 0; i < columns; i++) {
        struct view *const column = &subscript->indices[subscript->count];
        view_start(column, "index", coordinates + i * snapshot.count, OPSIFT_INT64);
        view_append(column, snapshot.count, 1);
        column->device = call->device;
        subscript->given_dims[subscript->count++] = first_given_dim + i;
    }
    return OPSIFT_OK;
}

static opsift_status take_mask(struct call *call, struct subscript *subscript,
                               struct cursor *cursor, bool stays) {
    const struct view *const mask = &subscript->indices[subscript->count];
    if (mask->ndim == 0)
        return FAIL(call, UNSUPPORTED, "a 0-d mask");
    TRY(check_dims_remain(call, subscript, cursor, mask->ndim));
    if (!view_has_shape(mask, mask->ndim, subscript->tensor.shape + cursor->dim))
        return FAIL(call, INDEX, "the mask has shape %s, which does not match %s from dim %d",
                    SHAPE_OF(mask), SHAPE_OF(cursor->given), cursor->given_dim);
    bring_forward(subscript, cursor, mask->ndim);
    if (!stays)
        return expand_mask(call, subscript, cursor);
    subscript->is_mask = true;
    subscript->count = 1;
    return OPSIFT_OK;
}

static opsift_status take_integers(const struct call *call, struct subscript *subscript,
                                   struct cursor *cursor) {
    TRY(check_index_dtype(call, &subscript->indices[subscript->count]));
    TRY(check_dims_remain(call, subscript, cursor, 1));
    subscript->given_dims[subscript->count] = cursor->given_dim;
    bring_forward(subscript, cursor, 1);
    subscript->count++;
    return OPSIFT_OK;
}

opsift_status take_subscript(struct call *call, struct subscript *subscript, const char *name,
                             const opsift_tensor *tensor, int dim, const opsift_tensor *entries,
                             int count, enum lone_mask lone_mask) {
    TRY(call_input(call, name, tensor, &subscript->tensor));
    TRY(check_list(call, entries, count, 1));
    TRY(wrap_dim(call, subscript->tensor.ndim, &dim));
    subscript->dim = place_of_indices(dim, entries, count);
    subscript->count = 0;
    subscript->is_mask = false;
    struct cursor cursor = {.given = tensor, .given_dim = dim, .dim = dim};
    for (int i = 0; i < count; i++) {
        const opsift_tensor *const entry = &entries[i];
        if (is_colon(entry)) {
            TRY(check_dims_remain(call, subscript, &cursor, 1));
            cursor.given_dim++;
            cursor.dim++;
        } else if (entry->is_number) {
            TRY(take_number(call, subscript, &cursor, entry));
        } else {
            TRY(check_room(call, subscript, 1));
            TRY(call_input(call, "index", entry, &subscript->indices[subscript->count]));
            TRY(entry->dtype == OPSIFT_BOOL
                    ? take_mask(call, subscript, &cursor,
                                lone_mask == LONE_MASK_STAYS && stands_alone(entries, count, i))
                    : take_integers(call, subscript, &cursor));
        }
    }
    return OPSIFT_OK;
}

opsift_status index_by_subscript(const struct call *call, struct subscript *subscript,
                                 struct indexed *indexed) {
    const struct view *const tensor = &subscript->tensor;
    const int after = subscript->dim + subscript->count;
    struct view common;
    view_start(&common, "index", NULL, OPSIFT_INT64);
    for (int i = 0; i < subscript->count; i++)
        if (!view_broadcast_with(&common, &subscript->indices[i]))
            return FAIL(call, INDEX, "index %d has shape %s, which does not broadcast with %s", i,
                        SHAPE_OF(&subscript->indices[i]), SHAPE_OF(&common));
    if (tensor->ndim - subscript->count + common.ndim > OPSIFT_MAX_DIMS)
        return FAIL(call, VALUE, "the result would have more than %d dimensions", OPSIFT_MAX_DIMS);
    indexed_start(indexed, tensor);
    indexed->base.ndim = subscript->dim;
    view_append_dims(&indexed->base, &common, 0, common.ndim);
    view_append_dims(&indexed->base, tensor, after, tensor->ndim);
    for (int i = 0; i < subscript->count; i++) {
        align_index(&subscript->indices[i], tensor->ndim - after);
        indexed_add(indexed, &subscript->indices[i], tensor, subscript->dim + i, NEGATIVE_WRAPS);
        indexed->dims[i] = subscript->given_dims[i];
    }
    return call_check_size(call, &indexed->base);
}
